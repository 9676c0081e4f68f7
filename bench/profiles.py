"""Profiles of each format, through the callbacks and the commands of cortex-profile."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import blprof
import caliper
import cube
import hpcdb
import hpcrun
import trees
from shapes import Input, Job, Shape

# A job's name is its arguments.
TABLE = "table -f tsv"
SUMMARIES = ["flat", "stats"]
VALUES = ["tree", "flat", TABLE, "diff", "report"]
LARGE = ["tree", "flat", TABLE]
CONVERSIONS = [f"convert --to {name}" for name in ("cubex", "hpcrun", "hatchet")]
EVENTS = ["stats", "events -f tsv", "calls"]

Writer = Callable[[Path, trees.Tree], None]


@dataclass
class Profile:
    name: str
    description: str
    write: Callable[[Path, int], None]
    jobs: list[str]
    rival: tuple[str, ...] = ()  # a job, and the command that does the same but for its files


def cali_query(column: str) -> tuple[str, ...]:
    return ("tree", "cali-query", "-q",
            f"select sum({column}),inclusive_sum({column}) group by path format tree")


def steps(pattern: blprof.Pattern, ranks: int) -> Callable[[Path, int], None]:
    return lambda folder, scale: blprof.write_steps(folder, pattern, ranks, scale * 10**6)


def job_of(write: Writer) -> Callable[[Path, int], None]:
    return lambda folder, scale: write(folder, trees.sampled(100_000, 3 * scale))


CUBE_DUMP = (TABLE, *"cube_dump -m all -c all -t aggr -z excl -s csv2".split())

USUAL = [
    Profile("cube", "six metrics on 1,024 ranks",
            lambda folder, scale: cube.write(folder, trees.bushy(20 * scale, 1024)),
            [*VALUES, *CONVERSIONS, "convert --to folded"], CUBE_DUMP),
    Profile("cube-packed", "the same, compressed",
            lambda folder, scale: cube.write_packed(folder, trees.bushy(20 * scale, 1024)),
            ["tree", TABLE], CUBE_DUMP),
    Profile("caliper", "a profile of 1,000 regions",
            lambda folder, scale: caliper.write_profile(folder, trees.bushy(1000, 10 * scale)),
            [*VALUES, "records"], cali_query("sum#time.duration.ns")),
    Profile("caliper-trace", "eight event traces",
            lambda folder, scale: caliper.write_trace(folder, trees.bushy(500, 8), scale),
            ["tree", "report", *EVENTS], cali_query("time.duration.ns")),
    Profile("hpcrun", "version 04.00, up to a million nodes in ten files",
            lambda folder, scale: hpcrun.write(folder, trees.sampled(1000 * scale, 10)), VALUES),
    Profile("hpcrun-3", "the same in version 03.00",
            lambda folder, scale: hpcrun.write_dense(folder, trees.sampled(1000 * scale, 10)),
            [TABLE, f"{TABLE} --merge id", f"{TABLE} --merge new"]),
    Profile("hpcdb", "the same as a database",
            lambda folder, scale: hpcdb.write(folder, trees.sampled(1000 * scale, 10)), VALUES),
    Profile("hpcrun-job", "up to 300 files of 100,000 nodes", job_of(hpcrun.write), LARGE),
    Profile("hpcrun-3-job", "the same in version 03.00", job_of(hpcrun.write_dense), LARGE),
    Profile("hpcdb-job", "the same as a database", job_of(hpcdb.write), LARGE),
    Profile("blprof", "8 ranks that walk 254 paths", steps(blprof.nested, 8),
            [*VALUES, *EVENTS]),
    Profile("blprof-flat", "256 ranks that call 39 kernels", steps(blprof.flat, 256), SUMMARIES),
    Profile("blprof-random", "8 ranks with calls in random order", steps(blprof.irregular, 8),
            SUMMARIES),
    Profile("blprof-one", "a single rank", steps(blprof.nested, 1), SUMMARIES),
]

# The commands see the same tree whatever the format, so one format takes all of them.
EXTREME: list[tuple[str, Writer, list[str]]] = [
    ("cube", cube.write, ["tree"]), ("caliper", caliper.write_profile, ["tree"]),
    ("hpcrun", hpcrun.write, ["tree"]), ("hpcdb", hpcdb.write, ["tree"]),
    ("blprof", blprof.write, [*VALUES, *EVENTS, "convert --to hatchet"])]


def extreme(kind: str, write: Writer, jobs: list[str], form: str) -> Profile:
    description, grow = trees.FORMS[form]
    return Profile(f"{kind}-{form}", description, lambda folder, scale: write(folder, grow(scale)),
                   jobs)


def shapes(peers: Path | None) -> list[Shape]:
    places = os.pathsep.join([*([str(peers / "bin")] if peers else []), *os.get_exec_path()])

    def job(name: str, profile: Profile, folder: Path) -> Job:
        made = Job(name, [["./cortex-profile", *name.split(),
                           *[str(folder)] * (2 if name == "diff" else 1)]], True)
        if profile.rival[:1] == (name,) and (peer := shutil.which(profile.rival[1], path=places)):
            made.peer = profile.rival[1]
            made.peer_commands = [[peer, *profile.rival[2:], *map(str, folder.iterdir())]]
        return made

    def shape(profile: Profile) -> Shape:
        def make(folder: Path, scale: int) -> Input:
            profile.write(folder, scale)
            return Input(sorted(folder.iterdir()),
                         [Job("callbacks", [["bench/profile-client", str(folder)]]),
                          *(job(name, profile, folder) for name in profile.jobs)])
        return Shape(profile.name, profile.description, make)

    # CUBE stores every location of a node, so paths of their own would fill a disk.
    return list(map(shape, USUAL + [extreme(*kind, form) for kind in EXTREME for form in trees.FORMS
                                    if (kind[0], form) != ("cube", "apart")]))
