#!/usr/bin/env python3
"""Times the summary of a generated 100 MB bl_prof folder against cat. Run by `make bench`."""

import struct
import tempfile
from pathlib import Path

from run import measure

RANKS, STEPS, KERNELS = 8, 7700, 40
CALL = struct.Struct("=iiqddd")  # depth, function, count, inclusive, exclusive, start


def write_folder(folder: Path) -> None:
    """Each step calls every kernel once. All ranks have the same times."""
    records = bytearray()
    for step in range(STEPS):
        start = step * 1e-3
        records += CALL.pack(0, 0, 1, 9e-4, 9e-4 - KERNELS * 1e-5, start)
        for kernel in range(1, KERNELS + 1):
            records += CALL.pack(1, kernel, 1, 1e-5, 1e-5, start + kernel * 2e-5)
    names = "".join(f'fName "function {number}" {number}\n' for number in range(KERNELS + 1))
    top = f"CallStatsProfVersion 1\nNProcs {RANKS}\nNOutFiles {RANKS}\n"
    for rank in range(RANKS):
        header, data = (f"bl_call_stats_{kind}_{rank:05}" for kind in "HD")
        top += f"HeaderFile {header}\n"
        (folder / data).write_bytes(records)
        (folder / header).write_text(
            f"CallStatsProc {rank} nRSS 0 nTraceStats {len(records) // CALL.size} "
            f"datafile {data} seekpos 0\n{names}")
    (folder / "bl_call_stats_H").write_text(top)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_folder(Path(name))
        files = list(Path(name).iterdir())
        size = sum(file.stat().st_size for file in files) / 1e6
        cat = measure([["cat", *map(str, files)]], 10).seconds
        ours = measure([["./cortex-profile", "flat", name]], 10)
    print(f"\nbl_prof, {size:.0f} MB: flat takes {ours.seconds:.3f} s and {ours.megabytes:.1f} MB, "
          f"{ours.seconds / cat:.1f} times as long as cat")


if __name__ == "__main__":
    main()
