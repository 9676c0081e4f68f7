"""Writes HPCToolkit's databases of version 4."""

import struct
from collections.abc import Sequence
from pathlib import Path

from encoders import hpcdb_samples
from trees import Tree

LINE, HAS_SOURCE = 2, 2


def meta_db(tree: Tree) -> bytes:
    """The root is the entry point, and the other nodes are source lines."""
    meta = hpcdb_samples.File(b"meta")
    name = meta.text("cycles")
    meta.section(0, "QQ", name, name)
    meta.section(1, "QB", meta.pack("Q", meta.text("RANK")), 1)
    instance = meta.pack("QH", meta.pack("QB", meta.text("execution"), 2), 0)
    meta.section(2, "QIBBB", meta.pack("QQQHH", name, instance, 0, 1, 0), 1, 28, 10, 20)
    meta.section(5, "QIH", 0, 0, 16)  # no modules
    file = meta.pack("8xQ", meta.text("/src/a.c"))
    children: list[list[bytes]] = [[] for _ in tree.parents]
    for node in range(len(children) - 1, 0, -1):
        children[tree.parents[node]].append(hpcdb_samples.context(
            meta, node + 1, LINE, HAS_SOURCE, [file, 1 + tree.regions[node]],
            b"".join(reversed(children[node]))))
    top = b"".join(reversed(children[0]))
    meta.section(3, "QHB", meta.pack("QQI4xQ", len(top), meta.put(top), 1, name), 1, 32)
    return bytes(meta.end(b"_meta.db"))


def profile_db(tree: Tree) -> bytes:
    def encode(nodes: Sequence[int]) -> tuple[int, bytes, bytes]:
        sums = dict.fromkeys(nodes, 1.0)
        for node in reversed(nodes[1:]):
            sums[tree.parents[node]] += sums[node]
        return (len(nodes), b"".join(struct.pack("<Hd", 0, value) for value in sums.values()),
                b"".join(struct.pack("<IQ", node + 1, i) for i, node in enumerate(nodes)))

    file, summary = hpcdb_samples.File(b"prof"), struct.pack("<40xI4x", 1)
    threads = [struct.pack("<QQI4xQQ8x", count, file.put(values), count, file.put(contexts),
                           file.pack("H6xBxHIQ", 1, 0, 0, rank, 0))
               for rank, (count, values, contexts) in enumerate(tree.each_location(encode))]
    file.section(0, "QIB", file.put(summary + b"".join(threads)), 1 + len(threads), 48)
    return bytes(file.end(b"_prof.db"))


def write(folder: Path, tree: Tree) -> None:
    (folder / "meta.db").write_bytes(meta_db(tree))
    (folder / "profile.db").write_bytes(profile_db(tree))
