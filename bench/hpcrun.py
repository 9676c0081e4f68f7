"""Writes HPCToolkit's measurements, with a file for each location."""

import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from trees import Tree


def text(string: str) -> bytes:
    return struct.pack(">I", len(string)) + string.encode()


METRICS = (struct.pack(">I", 1) + text("cycles") + text("") + bytes([1, 0, 1, 0, 0, 0, 1, 1]) +
           struct.pack(">QQ", 0, 1000) + text("") + text("") + bytes(20))
LOAD_MAP = struct.pack(">IH", 1, 1) + text("/app") + bytes(8)

Encoder = Callable[[list[tuple[int, bytes, int]]], bytes]


def records(tree: Tree) -> Iterator[tuple[int, bytes, int]]:
    """Each node's id, record and samples. Only leaves have any."""
    calls = set(tree.parents)
    for node, (parent, region) in enumerate(zip(tree.parents, tree.regions)):
        number, is_call = 2 * node + 2, node in calls
        place = (1, 0x400000 + 8 * region) if node else (0, 0)
        yield (number, struct.pack(">iiHQ", number if is_call else -number, 2 * parent + 2, *place),
               0 if is_call else 1 + node % 99)


def dense(nodes: list[tuple[int, bytes, int]]) -> bytes:
    return (b"HPCRUN-profile____03.00b" + bytes(4) + b"EPOCH___" + bytes(24) + METRICS + LOAD_MAP +
            struct.pack(">Q", len(nodes)) +
            b"".join(record + samples.to_bytes(8, "big") for _, record, samples in nodes))


def sparse(nodes: list[tuple[int, bytes, int]]) -> bytes:
    leaves = [node for node in nodes if node[2]]
    values = b"".join([struct.pack(">H18xQI", 1, len(leaves), len(leaves)),
                       *(struct.pack(">QH", leaf[2], 0) for leaf in leaves),
                       *(struct.pack(">IQ", leaf[0], i) for i, leaf in enumerate(leaves)),
                       struct.pack(">IQ", 0, len(leaves))])
    sections = [b"HPCRUN-profile____04.00b" + bytes(4), LOAD_MAP,
                struct.pack(">Q", len(nodes)) + b"".join(node[1] + b"\0" for node in nodes),
                METRICS, b"", values]
    ends = list(itertools.accumulate(map(len, sections), initial=0))
    footer = b"".join(struct.pack(">QQ", *pair) for pair in zip(ends, ends[1:]))
    return b"".join(sections) + footer + bytes(8) + b"HPCRUNsm"


def write(folder: Path, tree: Tree, encode: Encoder = sparse) -> None:
    every = list(records(tree))

    def profile(nodes: Sequence[int]) -> bytes:
        return encode([every[node] for node in nodes])

    for rank, content in enumerate(tree.each_location(profile)):
        (folder / f"app-{rank:06}-000-a8c0-{rank}-0.hpcrun").write_bytes(content)


def write_dense(folder: Path, tree: Tree) -> None:
    write(folder, tree, dense)
