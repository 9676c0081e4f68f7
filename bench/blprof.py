#!/usr/bin/env python3
"""Times the summary of generated 100 MB bl_prof folders against cat. Run by `make bench`."""

import os
import random
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path

from run import measure

CALL = struct.Struct("=iiqddd")  # depth, function, count, inclusive, exclusive, start
CALLS, FUNCTIONS, MOST_FILES = 2_500_000, 40, 256

# Gives the functions that a call makes, from its own function and its depth.
Pattern = Callable[[int, int], list[int]]
chance = random.Random(1)


def flat(_: int, depth: int) -> list[int]:
    """Each step calls every kernel once."""
    return [] if depth else list(range(1, FUNCTIONS))


def deep(function: int, depth: int) -> list[int]:
    """Each step walks the same 254 call paths, down to depth 13."""
    return [(3 * function + i) % FUNCTIONS for i in range(0 if depth == 13 else 1 + depth % 2)]


def irregular(function: int, depth: int) -> list[int]:
    """Each call makes up to five others, drawn anew each time."""
    count = chance.randrange(6) if depth < 5 else 0
    return [(3 * function + chance.randrange(3)) % FUNCTIONS for _ in range(count)]


SHAPES = [(flat, 8), (deep, 8), (irregular, 8), (flat, 1), (deep, 1), (flat, 256), (flat, 1024)]


def add_call(records: list[bytes], pattern: Pattern, function: int, depth: int,
             start: float) -> float:
    """Gives the time at which the call ends."""
    place, exclusive = len(records), chance.uniform(1e-6, 1e-4)
    records.append(b"")
    now = start + exclusive
    for child in pattern(function, depth):
        now = add_call(records, pattern, child, depth + 1, now)
    records[place] = CALL.pack(depth, function, 1, now - start, exclusive, start)
    return now


def write_folder(folder: Path, pattern: Pattern, ranks: int) -> None:
    """All ranks have the same calls. They share files as they do by default in AMReX."""
    records: list[bytes] = []
    now = 0.0
    while len(records) < CALLS // ranks:
        now = add_call(records, pattern, 0, 0, now)
    names = "".join(f'fName "function {number}" {number}\n' for number in range(FUNCTIONS))
    files = min(ranks, MOST_FILES)
    top, block = f"CallStatsProfVersion 1\nNProcs {ranks}\nNOutFiles {files}\n", b"".join(records)
    for file in range(files):
        header, data = (f"bl_call_stats_{kind}_{file:05}" for kind in "HD")
        top += f"HeaderFile {header}\n"
        (folder / data).write_bytes(block * (ranks // files))
        (folder / header).write_text("".join(
            f"CallStatsProc {file * (ranks // files) + i} nRSS 0 nTraceStats {len(records)} "
            f"datafile {data} seekpos {i * len(block)}\n{names}" for i in range(ranks // files)))
    (folder / "bl_call_stats_H").write_text(top)


def report(folder: Path, title: str) -> None:
    """cat reads the same cached files into /dev/null. Both times include starting the program."""
    cat = measure([["cat", *map(str, folder.iterdir())]], 20).seconds
    cores, ratios = os.sched_getaffinity(0), ""
    for allowed in {min(cores)}, cores:
        os.sched_setaffinity(0, allowed)
        for command in "flat", "stats":
            ours = measure([["./cortex-profile", command, str(folder)]], 20)
            ratios += f"{ours.seconds / cat:8.1f}"
    print(f"{title:24}{cat:8.4f}{ratios}{ours.megabytes:9.1f}", flush=True)


def main() -> None:
    print(f"\n{'bl_prof, 100 MB':24}{'seconds':>8}{'x cat, 1 core':>16}{'all cores':>16}\n"
          f"{'':24}{'of cat':>8}{'    flat   stats' * 2}{'peak MB':>9}")
    for pattern, ranks in SHAPES:
        with tempfile.TemporaryDirectory() as name:
            write_folder(Path(name), pattern, ranks)
            os.sync()  # so that writing it back does not run beside the timings
            report(Path(name), f"{pattern.__name__}, {ranks} ranks")


if __name__ == "__main__":
    main()
