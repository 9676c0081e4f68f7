"""What a benchmark is made of, and how it is timed and printed."""

import math
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

Command = list[str]


@dataclass
class Job:
    """Commands that run in turn, with their standard output dropped."""
    name: str
    commands: list[Command]
    threaded: bool = False  # they take -j
    peer: str = ""
    peer_commands: list[Command] = field(default_factory=list)
    output: Path | None = None  # what they write, which is removed before each run


@dataclass
class Input:
    files: list[Path]
    jobs: list[Job]
    yields: int = 0  # messages or rows that come out, where that does not follow the size


@dataclass
class Shape:
    """`make` gets an empty folder and 1, 10 or 100."""
    name: str
    description: str
    make: Callable[[Path, int], Input]


@dataclass
class Settings:
    repeats: int
    scales: list[int]
    jobs: list[str]  # parts of names; all jobs if there is none


def remove(path: Path | None) -> None:
    if path and path.is_dir():
        shutil.rmtree(path)
    elif path:
        path.unlink(missing_ok=True)


def best_time(commands: list[Command], repeats: int, output: Path | None = None) -> float:
    """Short runs are repeated more often, and long ones less."""
    times: list[float] = []
    while len(times) < (5 * repeats if sum(times) < 0.3 else repeats if sum(times) < 4 else 2):
        remove(output)
        start = time.perf_counter()
        for command in commands:
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                           check=True)
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes(command: Command, output: Path | None) -> float:
    """A child of this process would count Python's memory as its own, so GNU time asks."""
    remove(output)
    said = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, check=True).stderr
    return int(said.split()[-1]) / 1000


def size_of(path: Path) -> int:
    files = path.rglob("*") if path.is_dir() else [path]
    return sum(file.stat().st_size for file in files if file.is_file())


def cat(files: list[Path]) -> list[Command]:
    at_once = 5000
    return [["cat", *map(str, files[first:first + at_once])]
            for first in range(0, len(files), at_once)]


class Table:
    """The figures of one shape, from size to size."""

    HEADING = (f"{'':22}{'seconds':>8}{'MB/s':>7}{'x cat':>7}{'growth':>8}{'all cores':>10}"
               f"{'peak MB':>8}{'wrote MB':>9}")

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.earlier: dict[str, float] = {}
        self.work = 0

    def add(self, title: str, made: Input) -> None:
        size = sum(map(size_of, made.files))
        work = size + 32 * made.yields  # about the bytes of a record
        grown = work / self.work if self.work else 0
        allowed = grown * math.log(work) / math.log(self.work) if grown else 0
        self.work = work
        baseline = best_time(cat(made.files), self.settings.repeats)
        print(f"\n{title}: {size / 1e6:.1f} MB in {len(made.files)} files, cat {baseline:.3f} s"
              + (f"; input and output grew {grown:.1f}x" if grown else "") + f"\n{self.HEADING}")
        peers: dict[str, float] = {}
        for job in made.jobs:
            if any(part in job.name for part in self.settings.jobs or [""]):
                print(self.row(job, size, baseline, allowed, peers), flush=True)

    def row(self, job: Job, size: int, baseline: float, allowed: float,
            peers: dict[str, float]) -> str:
        repeats = self.settings.repeats
        alone = [[*command, "-j1"] for command in job.commands] if job.threaded else job.commands
        seconds = best_time(alone, repeats, job.output)
        growth = seconds / self.earlier.get(job.name, math.inf)
        self.earlier[job.name] = seconds
        gain = seconds / best_time(job.commands, repeats, job.output) if job.threaded else 0
        text = (f"{job.name:22}{seconds:8.3f}{size / seconds / 1e6:7.0f}{seconds / baseline:7.1f}"
                + (f"{growth:7.1f}{'!' if growth > allowed else ' '}" if growth else " " * 8)
                + (f"{gain:9.2f}x" if gain else " " * 10)
                + f"{peak_megabytes(job.commands[0], job.output):8.0f}"
                + (f"{size_of(job.output) / 1e6:9.0f}" if job.output else " " * 9))
        remove(job.output)
        if job.peer_commands:
            key = str(job.peer_commands)
            peers[key] = peers.get(key) or best_time(job.peer_commands, min(repeats, 2))
            text += f"  {peers[key] / seconds:.1f}x as fast as {job.peer}"
        return text.rstrip()


def time_shape(shape: Shape, folder: Path, settings: Settings) -> None:
    table = Table(settings)
    for scale in settings.scales:
        folder.mkdir()
        made = shape.make(folder, scale)
        os.sync()  # so that writing it back does not run beside the timings
        table.add(f"{shape.name} x{scale} ({shape.description})", made)
        remove(folder)
