"""DUMPI traces from cortex-synth, through the library, each command and each writer."""

import math
import os
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from shapes import Command, Input, Job, Shape

STREAMS = ["tsv", "jsonl", "text", "summary", "matrix", "html"]
WRITTEN = ["tsv", "goal", "perfetto", "dumpi", "simgrid", "otf2"]

# By default MPICH runs a large MPI_Comm_split as a ring, whose messages grow with the square of
# the ranks. The last shape keeps that, for the writers that only count.
BRUCKS = "MPIR_CVAR_ALLGATHER_INTRA_ALGORITHM=brucks"
MOST_FILES_DUMPED = 64


@dataclass
class Trace:
    name: str
    description: str
    pattern: str
    ranks: Callable[[int], int]
    steps: Callable[[int], int]
    settings: str = ""
    only: tuple[str, ...] = ()


TRACES = [
    Trace("stencil", "64 ranks", "stencil", lambda _: 64, lambda scale: 32 * scale),
    Trace("long", "8 long ranks", "stencil", lambda _: 8, lambda scale: 260 * scale),
    Trace("box", "null peers without statuses", "box", lambda _: 64, lambda scale: 32 * scale),
    Trace("anyone", "wildcards without statuses", "anyone", lambda _: 64, lambda scale: 32 * scale),
    Trace("eager", "sends that need buffering", "eager", lambda _: 64, lambda scale: 32 * scale),
    Trace("workers", "the wildcards of one server", "workers", lambda _: 64,
          lambda scale: 100 * scale),
    Trace("shuffle", "wide MPI_Alltoallv", "shuffle", lambda scale: round(160 * math.sqrt(scale)),
          lambda _: 2),
    Trace("splits", "a split in each step", "splits", lambda _: 64, lambda scale: 50 * scale),
    Trace("sweep", "all collectives", "sweep", lambda _: 64, lambda scale: 3 * scale),
    Trace("many", "up to 102,400 short ranks, split", "splits", lambda scale: 1024 * scale,
          lambda _: 1, BRUCKS),
    Trace("ring", "the same with MPICH's defaults", "splits", lambda scale: 1024 * scale,
          lambda _: 1, only=("summary", "matrix", "html")),
]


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


def list_jobs(prefix: str, files: list[Path], peers: dict[str, str | None]) -> list[Job]:
    out, meta = files[0].parent.with_name("out"), f"{prefix}.meta"
    few = len(files) <= MOST_FILES_DUMPED
    formats = subprocess.run(["./cortex-replay", "-f?"], capture_output=True, text=True).stderr

    def client(name: str, mode: str, peer: str) -> Job:
        arguments, program = [prefix, str(len(files)), mode], peers.get(peer)
        return Job(name, [["bench/client", *arguments]], False, peer,
                   [[program, *arguments]] if program and (few or peer == "libundumpi") else [])

    def each_file(program: str | None) -> list[Command]:
        return [[program, str(file)] for file in files] if program and few else []

    def replay(name: str, *options: str) -> Job:
        return Job(name, [["./cortex-replay", *options, meta]], True, "dumpi2ascii",
                   each_file(peers.get("dumpi2ascii")) if name == "tsv" else [],
                   out if "-o" in options else None)

    jobs = [client("callbacks", "decode", "libundumpi"),
            client("translated", "translate", "dumpi-cortex"),
            client("a call at a time", "step", "dumpi-cortex"),
            client("all ranks open", "hold", ""),
            Job("cortex-dump", each_file("./cortex-dump"), True, "dumpi2ascii",
                each_file(peers.get("dumpi2ascii"))),
            replay("check", "--check"),
            *(replay(name, "-f", name) for name in STREAMS),
            *(replay(f"{name} -o", "-f", name, "-o", str(out)) for name in WRITTEN
              if name in formats),
            Job("cortex-profile tree", [["./cortex-profile", "tree", meta]], True)]
    return [job for job in jobs if job.commands]


def count_messages(meta: str) -> int:
    summary = subprocess.run(["./cortex-replay", "-f", "summary", meta], capture_output=True,
                             text=True, check=True).stdout
    return next(int(line.split()[1]) for line in summary.splitlines() if line.startswith("total"))


def shapes(peers: dict[str, str | None]) -> list[Shape]:
    def shape(trace: Trace) -> Shape:
        def make(folder: Path, scale: int) -> Input:
            os.environ["CORTEX_MPICH"] = trace.settings
            subprocess.run(["./cortex-synth", trace.pattern, f"--ranks={trace.ranks(scale)}",
                            f"--steps={trace.steps(scale)}", "-o", folder / "in"], check=True)
            files, prefix = sorted(folder.glob("in/*.bin")), f"{folder}/in/trace"
            jobs = [job for job in list_jobs(prefix, files, peers)
                    if job.name in trace.only or not trace.only]
            return Input(files, jobs, 0 if trace.only else count_messages(f"{prefix}.meta"))
        return Shape(trace.name, trace.description, make)
    return list(map(shape, TRACES))
