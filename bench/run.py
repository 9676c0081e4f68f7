#!/usr/bin/env python3
"""Times Cortex on generated traces, against its peers or else against cat. Run by `make bench`."""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

RANKS = 64
# Steps that give each pattern over 100 MB.
PATTERNS = {"stencil": 3200, "box": 3200, "fft": 14000, "sweep": 450, "workers": 10000}
WRITERS = ["tsv", "dumpi", "simgrid", "goal", "perfetto"]

Command = list[str]


@dataclass
class Timing:
    seconds: float
    megabytes: float


def measure(commands: list[Command], repeats: int) -> Timing:
    """The best time for running all commands in turn, and the peak memory of any."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        for command in commands:
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                           check=True)
        best = min(best, time.perf_counter() - start)
    # A child of this process would count Python's memory as its own.
    peak = subprocess.run(["time", "-f", "%M", *commands[0]], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, check=True).stderr.split()[-1]
    return Timing(best, int(peak) / 1000)


def build_client(program: Path, prefix: Path, flags: list[str], libraries: list[str]) -> str | None:
    archives = [prefix / "lib" / f"lib{name}.a" for name in libraries]
    if not all(archive.exists() for archive in archives):
        return None
    subprocess.run([*shlex.split(os.environ.get("CC", "cc")), "-O2", *flags, f"-I{prefix}/include",
                    Path(__file__).with_name("client.c"), *archives, "-o", program], check=True)
    return str(program)


def find_peers(prefix: Path | None, folder: Path) -> dict[str, str | None]:
    if not prefix:
        return {}
    dump = prefix / "bin" / "dumpi2ascii"
    return {"libundumpi": build_client(folder / "a", prefix, ["-DLIBUNDUMPI"], ["undumpi"]),
            "dumpi-cortex": build_client(folder / "b", prefix, [],
                                         ["cortex-mpich", "cortex", "undumpi"]),
            "dumpi2ascii": str(dump) if dump.exists() else None}


def report(title: str, trace: Path, peers: dict[str, str | None], repeats: int) -> None:
    files = sorted(map(str, trace.glob("*.bin")))
    size = sum(map(os.path.getsize, files)) / 1e6

    def client(program: str, mode: str) -> list[Command]:
        return [[program, f"{trace}/trace", str(RANKS), mode]]

    def each_file(program: str) -> list[Command]:
        return [[program, file] for file in files]

    def replay(*options: str) -> list[Command]:
        return [["./cortex-replay", "-j1", *options, str(trace)]]

    jobs = [("callbacks", "libundumpi", client("bench/client", "decode"), "decode"),
            ("translated", "dumpi-cortex", client("bench/client", "translate"), "translate"),
            ("translated, singly", "dumpi-cortex", client("bench/client", "step"), "step"),
            ("cortex-dump", "dumpi2ascii", each_file("./cortex-dump"), ""),
            *((f"cortex-replay {name}", "dumpi2ascii", replay("--format", name), "")
              for name in ("tsv", "text", "summary")),
            ("cortex-replay --check", "", replay("--check"), ""),
            ("cortex-replay html", "", replay("--format", "html"), ""),
            ("cortex-profile tree", "", [["./cortex-profile", "tree", str(trace)]], "")]
    cat = measure([["cat", *files]], repeats).seconds
    theirs: dict[tuple[str, str], float] = {}
    print(f"\n{title}: {size:.1f} MB\n{'':24}{'seconds':>9}{'MB/s':>7}{'peak MB':>9}{'x cat':>7}")
    for name, peer, commands, mode in jobs:
        ours, program, versus = measure(commands, repeats), peers.get(peer), ""
        if program:
            if (peer, mode) not in theirs:
                rival = client(program, mode) if mode else each_file(program)
                theirs[peer, mode] = measure(rival, min(repeats, 2)).seconds
            versus = f"  {theirs[peer, mode] / ours.seconds:.1f}x as fast as {peer}"
        print(f"{name:24}{ours.seconds:9.3f}{size / ours.seconds:7.0f}{ours.megabytes:9.1f}"
              f"{ours.seconds / cat:7.1f}{versus}", flush=True)


def report_writers(trace: Path, repeats: int) -> None:
    """Each format's time per byte that it writes to a file, with the default threads."""
    out, per_byte = trace.with_name("out"), {}
    for name in WRITERS:
        best = float("inf")
        for _ in range(repeats):
            subprocess.run(["rm", "-rf", out], check=True)
            start = time.perf_counter()
            subprocess.run(["./cortex-replay", "--format", name, "-o", out, trace], check=True)
            best = min(best, time.perf_counter() - start)
        size = sum(file.stat().st_size for file in (out.iterdir() if out.is_dir() else [out]))
        per_byte[name] = best / size
        print(f"{name + ' -o':24}{best:9.3f}{size / 1e6:7.0f} MB, "
              f"{per_byte[name] / per_byte['tsv']:.1f}x the time of tsv per byte", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="where sst-dumpi and dumpi-cortex are installed")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("patterns", nargs="*", default=list(PATTERNS))
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        peers = find_peers(options.peers, folder)
        for pattern in options.patterns:
            for steps in (PATTERNS[pattern] // 100, PATTERNS[pattern]):
                subprocess.run(["./cortex-synth", pattern, f"--ranks={RANKS}", f"--steps={steps}",
                                "-o", folder / "trace"], check=True)
                os.sync()  # so that writing it back does not run beside the timings
                report(f"{pattern}, {RANKS} ranks, {steps} steps", folder / "trace", peers,
                       options.repeats)
            report_writers(folder / "trace", min(options.repeats, 3))


if __name__ == "__main__":
    main()
