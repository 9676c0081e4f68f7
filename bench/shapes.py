"""What a benchmark is made of, and how it is timed and printed."""

import math
import os
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

Command = list[str]

CORES = len(os.sched_getaffinity(0))


@dataclass
class Job:
    """Commands that run in turn, with their standard output dropped."""
    name: str
    commands: list[Command]
    threaded: bool = False  # they take -j
    peer: str = ""
    peer_commands: list[Command] = field(default_factory=list)
    output: Path | None = None  # what they write, which is removed after each run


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


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_copies(command: Command, count: int) -> None:
    copies = [subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
              for _ in range(count)]
    if failure := max((copy.wait() for copy in copies), key=abs):
        raise subprocess.CalledProcessError(failure, command)


@dataclass
class Timing:
    commands: list[Command]
    output: Path | None = None
    copies: int = 1  # of each command, which run at once
    times: list[float] = field(default_factory=list)
    busy_cores: list[float] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        """Not the best time: on a shared machine, a short run on one core gets lucky more often
        than a long one, or one on all cores."""
        return statistics.median_low(self.times)

    def take_round(self) -> None:
        """At least two runs, as the first may have to get its memory from a hypervisor. Long ones
        take part in fewer rounds."""
        if not self.commands or sum(self.times) > 8:
            return
        end, fewest = time.perf_counter() + 0.05, len(self.times) + 2
        while (start := time.perf_counter()) < end or len(self.times) < fewest:
            cpu = children_cpu_seconds()
            for command in self.commands:
                run_copies(command, self.copies)
            self.times.append(time.perf_counter() - start)
            self.busy_cores.append((children_cpu_seconds() - cpu) / self.times[-1])
            remove(self.output)


class Timings:
    """Those of one job. Jobs with the same peer share its timing."""

    def __init__(self, job: Job, peers: dict[str, Timing]) -> None:
        self.job = job
        self.alone = Timing([command + ["-j1"] * job.threaded for command in job.commands],
                            job.output)
        self.together = Timing(job.commands if job.threaded else [], job.output)
        self.copies = Timing([] if job.output or not job.threaded else self.alone.commands,
                             copies=CORES)
        self.peer = peers.setdefault(str(job.peer_commands), Timing(job.peer_commands))


def peak_megabytes(command: Command) -> float:
    """A child of this process would count Python's memory as its own, so GNU time asks."""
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
               f"{'busy':>6}{'copies':>8}{'peak MB':>8}{'wrote MB':>9}")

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
        baseline, peers = Timing(cat(made.files)), dict[str, Timing]()
        jobs = [Timings(job, peers) for job in made.jobs
                if any(part in job.name for part in self.settings.jobs or [""])]

        # A machine is slow for seconds at a time, so all runs take turns.
        for _ in range(self.settings.repeats):
            for timing in (baseline, *peers.values(),
                           *(one for job in jobs for one in (job.alone, job.together, job.copies))):
                timing.take_round()
        print(f"\n{title}: {size / 1e6:.1f} MB in {len(made.files)} files, "
              f"cat {baseline.seconds:.3f} s"
              + (f"; input and output grew {grown:.1f}x" if grown else "") + f"\n{self.HEADING}")
        for job in jobs:
            print(self.row(job, size, baseline.seconds, allowed), flush=True)

    def row(self, timings: Timings, size: int, baseline: float, allowed: float) -> str:
        job, seconds, together = timings.job, timings.alone.seconds, timings.together
        growth = seconds / self.earlier.get(job.name, math.inf)
        self.earlier[job.name] = seconds
        text = (f"{job.name:22}{seconds:8.3f}{size / seconds / 1e6:7.0f}{seconds / baseline:7.1f}"
                + (f"{growth:7.1f}{'!' if growth > allowed else ' '}" if growth else " " * 8)
                + (f"{seconds / together.seconds:9.2f}x"
                   f"{statistics.median(together.busy_cores):6.2f}"
                   if job.threaded else " " * 16)
                + (f"{CORES * seconds / timings.copies.seconds:7.2f}x"
                   if timings.copies.times else " " * 8)
                + f"{peak_megabytes(job.commands[0]):8.0f}"
                + (f"{size_of(job.output) / 1e6:9.0f}" if job.output else " " * 9))
        remove(job.output)
        if job.peer_commands:
            text += f"  {timings.peer.seconds / seconds:.1f}x as fast as {job.peer}"
        return text.rstrip()


def time_shape(shape: Shape, folder: Path, settings: Settings) -> None:
    table = Table(settings)
    for scale in settings.scales:
        folder.mkdir()
        made = shape.make(folder, scale)
        os.sync()  # so that writing it back does not run beside the timings
        table.add(f"{shape.name} x{scale} ({shape.description})", made)
        remove(folder)
