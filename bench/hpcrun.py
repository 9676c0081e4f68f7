#!/usr/bin/env python3
"""Times merging hpcrun profiles into a table, on generated threads or on given folders."""

import random
import struct
import sys
import tempfile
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


def report(title: str, folder: Path) -> float:
    files = sorted(folder.glob("*.hpcrun"))
    cat = measure([["cat", *map(str, files)]], REPEATS).seconds
    ours = measure([["./cortex-profile", "table", "--format=tsv", str(folder)]], REPEATS)
    print(f"{title}: {sum(file.stat().st_size for file in files) / 1e6:.1f} MB in "
          f"{ours.seconds:.3f} s and {ours.megabytes:.0f} MB, {ours.seconds / cat:.1f}x cat")
    return ours.seconds


def generated(nodes: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for thread in range(THREADS):
            Path(folder, f"{thread}.hpcrun").write_bytes(thread_profile(thread, nodes // THREADS))
        return report(f"{nodes} hpcrun nodes", Path(folder))


if __name__ == "__main__":
    for given in sys.argv[1:]:
        report(given, Path(given))
    if not sys.argv[1:]:
        print(f"Ten times the nodes take {generated(10**6) / generated(10**5):.1f} times as long")
