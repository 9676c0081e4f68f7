"""Writes the call trace of a bl_prof folder."""

import random
import struct
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from trees import Tree

CALL = struct.Struct("=iiqddd")  # depth, function, count, inclusive, exclusive, start
FUNCTIONS, MOST_FILES = 40, 256

# Gives the functions that a call makes, from its own function and its depth.
Pattern = Callable[[int, int], list[int]]
chance = random.Random(1)


def flat(_: int, depth: int) -> list[int]:
    """Each step calls every kernel once."""
    return [] if depth else list(range(1, FUNCTIONS))


def nested(function: int, depth: int) -> list[int]:
    """Each step walks the same 254 call paths, down to depth 13."""
    return [(3 * function + i) % FUNCTIONS for i in range(0 if depth == 13 else 1 + depth % 2)]


def irregular(function: int, depth: int) -> list[int]:
    """Each call makes up to five others, drawn anew each time."""
    count = chance.randrange(6) if depth < 5 else 0
    return [(3 * function + chance.randrange(3)) % FUNCTIONS for _ in range(count)]


def encode(calls: Iterable[tuple[int, int]]) -> tuple[str, bytes]:
    """A rank's names and records, from the depth and the function of each call."""
    numbers: dict[int, int] = {}
    records: list[bytes] = []
    path: list[tuple[int, int, float, float]] = []
    now = 0.0
    for depth, function in [*calls, (0, -1)]:
        while len(path) > depth:
            place, number, exclusive, start = path.pop()
            records[place] = CALL.pack(len(path), number, 1, now - start, exclusive, start)
        if function >= 0:
            exclusive = 1e-6 + 1e-4 * chance.random()
            path.append((len(records), numbers.setdefault(function, len(numbers)), exclusive, now))
            records.append(b"")
            now += exclusive
    return ("".join(f'fName "function {function}" {number}\n'
                    for function, number in numbers.items()), b"".join(records))


def write_ranks(folder: Path, ranks: list[tuple[str, bytes]]) -> None:
    """They share files as they do by default in AMReX."""
    files = min(len(ranks), MOST_FILES)
    top = f"CallStatsProfVersion 1\nNProcs {len(ranks)}\nNOutFiles {files}\n"
    for file in range(files):
        header, data = (f"bl_call_stats_{kind}_{file:05}" for kind in "HD")
        top += f"HeaderFile {header}\n"
        with (folder / header).open("w") as lines, (folder / data).open("wb") as blocks:
            for rank in range(file, len(ranks), files):
                names, records = ranks[rank]
                lines.write(f"CallStatsProc {rank} nRSS 0 nTraceStats {len(records) // CALL.size} "
                            f"datafile {data} seekpos {blocks.tell()}\n{names}")
                blocks.write(records)
    (folder / "bl_call_stats_H").write_text(top)


def write(folder: Path, tree: Tree) -> None:
    depths = tree.depths()

    def walk(nodes: Sequence[int]) -> tuple[str, bytes]:
        return encode((depths[node], tree.regions[node]) for node in nodes)

    write_ranks(folder, list(tree.each_location(walk)))


def write_steps(folder: Path, pattern: Pattern, ranks: int, size: int) -> None:
    """All ranks have the same calls, which take about `size` bytes in all."""
    calls: list[tuple[int, int]] = []
    while len(calls) * CALL.size * ranks < size:
        waiting = [(0, 0)]
        while waiting:
            depth, function = waiting.pop()
            calls.append((depth, function))
            waiting += [(depth + 1, child) for child in reversed(pattern(function, depth))]
    write_ranks(folder, [encode(calls)] * ranks)
