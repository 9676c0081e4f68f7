#!/usr/bin/env python3
"""Times merging HPCToolkit's profiles and databases into a table, generated or in given folders."""

import random
import struct
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from run import measure

THREADS, REPEATS = 10, 7


def text(string: str) -> bytes:
    return struct.pack(">I", len(string)) + string.encode()


def thread_profile(thread: int, count: int) -> bytes:
    """Version 03.00, in preorder. Threads share their calls, and some of their samples."""
    shape, samples = random.Random(0), random.Random(thread)
    nodes, path = [struct.pack(">iiHQQ", 2, 0, 0, 0, 0)], [2]
    for node in range(4, 2 * count + 2, 2):
        address = 0x400000 + 16 * shape.randrange(5000)
        if shape.random() < 0.3:
            nodes.append(struct.pack(">iiHQQ", node, path[-1], 1, address, 0))
            path.append(node)
        else:
            nodes.append(struct.pack(">iiHQQ", -node, path[-1], 1, address + samples.randrange(2),
                                     samples.randrange(1, 100)))
            if len(path) > 1 and shape.random() < len(path) / 50:
                path.pop()
    metric = (text("cycles") + text("") + bytes([1, 0, 1, 0, 0, 0, 1, 1]) +
              struct.pack(">QQ", 0, 1000) + text("") + text("") + bytes(20))
    return (b"HPCRUN-profile____03.00b" + bytes(4) + b"EPOCH___" + bytes(24) +
            struct.pack(">I", 1) + metric + struct.pack(">IH", 1, 1) + text("/app") +
            struct.pack(">QQ", 0, count) + b"".join(nodes))


def database_file(kind: bytes, footer: bytes, sections: int, body: bytearray,
                  starts: list[int]) -> bytes:
    body[:16 + 16 * sections] = b"HPCTOOLKIT" + kind + bytes([4, 0]) + b"".join(
        struct.pack("<QQ", len(body) - start, start) for start in starts)
    return bytes(body) + footer


def write_database(folder: Path, count: int) -> None:
    """Version 4: a tree of source lines with four children each, which all threads have reached."""
    meta = bytearray(256)

    def put(content: bytearray, piece: bytes) -> int:
        content += piece
        return len(content) - len(piece)

    name, empty = put(meta, b"cycles\0\0"), put(meta, bytes(32))
    file = put(meta, struct.pack("<QQ", 0, name))
    instance = put(meta, struct.pack("<QH6x", put(meta, struct.pack("<QB7x", name, 2)), 0))
    metric = put(meta, struct.pack("<QQQHH4x", name, instance, 0, 1, 0))
    metrics = put(meta, struct.pack("<QIBBB17x", metric, 1, 32, 16, 24))
    first = len(meta)
    for node in range(count):
        children = max(0, min(4, count - 4 * node - 1))
        put(meta, struct.pack("<QQIBBBB8xQQ", 48 * children, first + 48 * (4 * node + 1), node + 2,
                              2, 0, 2, 2, file, 1 + node % 5000))
    entry = put(meta, struct.pack("<QQI4xQ", 48, first, 1, name))
    tree = put(meta, struct.pack("<QHB5x", entry, 1, 32))
    general = put(meta, struct.pack("<QQ", name, name))
    (folder / "meta.db").write_bytes(database_file(
        b"meta", b"_meta.db", 8, meta, [general, empty, metrics, tree, *[empty] * 4]))

    sums = [1] * count
    for node in range(count - 1, 0, -1):
        sums[(node - 1) // 4] += sums[node]
    values = b"".join(struct.pack("<Hd", 0, value) for value in [count, *sums])
    contexts = b"".join(struct.pack("<IQ", i + 1, i) for i in range(count + 1))
    profile = bytearray(64)
    threads = b"".join(struct.pack("<QQI4xQ16x", count + 1, put(profile, values), count + 1,
                                   put(profile, contexts)) for _ in range(THREADS))
    header = put(profile, struct.pack("<QIB3x", put(profile, bytes(48) + threads), THREADS + 1, 48))
    (folder / "profile.db").write_bytes(
        database_file(b"prof", b"_prof.db", 2, profile, [header] * 2))


def report(title: str, folder: Path) -> float:
    files = sorted(folder.glob("*.hpcrun")) or [folder / "meta.db", folder / "profile.db"]
    cat = measure([["cat", *map(str, files)]], REPEATS).seconds
    ours = measure([["./cortex-profile", "table", "--format=tsv", str(folder)]], REPEATS)
    print(f"{title}: {sum(file.stat().st_size for file in files) / 1e6:.1f} MB in "
          f"{ours.seconds:.3f} s and {ours.megabytes:.0f} MB, {ours.seconds / cat:.1f}x cat")
    return ours.seconds


def write_profiles(folder: Path, count: int) -> None:
    for thread in range(THREADS):
        (folder / f"{thread}.hpcrun").write_bytes(thread_profile(thread, count))


def generated(nodes: int, title: str, write: Callable[[Path, int], None]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), nodes // THREADS)
        return report(f"{nodes} {title}", Path(folder))


if __name__ == "__main__":
    for given in sys.argv[1:]:
        report(given, Path(given))
    for kind in [] if sys.argv[1:] else [("hpcrun nodes", write_profiles),
                                         ("database values", write_database)]:
        ratio = generated(10**6, *kind) / generated(10**5, *kind)
        print(f"Ten times as many take {ratio:.1f} times as long")
