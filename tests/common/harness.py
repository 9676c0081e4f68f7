"""What the test scripts share: running the commands, and finding the reference data."""

import collections
import fcntl
import json
import os
import random
import re
import resource
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

BUILD = Path(os.environ.get("CORTEX_BUILD", ".")).resolve()
SOURCE = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("CORTEX_DATA", SOURCE.parent / "shared" / "data"))
SEED = int(os.environ.get("CORTEX_SEED", "1"))
ONE_IN = int(os.environ.get("CORTEX_ONE_IN", "1"))
SANITIZED = "-fsanitize=" in os.environ.get("CFLAGS", "")
CC, CXX = (f"{os.environ.get(name, usual)} {os.environ.get('CFLAGS', '')} -Wall -Werror"
           for name, usual in (("CC", "cc"), ("CXX", "c++")))

COLLECTIVES = ["MPI_" + name for name in """Barrier Bcast Gather Gatherv Scatter Scatterv Allgather
    Allgatherv Alltoall Alltoallv Alltoallw Reduce Allreduce Reduce_scatter Scan Exscan""".split()]
CONSTRUCTORS = ["MPI_" + name for name in """Comm_dup Comm_create Comm_split Intercomm_create
    Intercomm_merge Cart_create Cart_sub Graph_create""".split()]

Row = collections.namedtuple("Row", "rank index time op peer bytes tag comm call algorithm step")


def lacking(reason):
    """Skips for want of something that CI must have."""
    if os.environ.get("CI"):
        raise AssertionError(reason)
    raise unittest.SkipTest(reason)


def data(*parts):
    if not DATA.is_dir():
        lacking(f"the reference data is not at {DATA}; set CORTEX_DATA")
    return DATA.joinpath(*parts)


def folders(kind):
    return [path for path in sorted(data(kind).iterdir()) if any(path.glob("*.bin"))]


def some(cases, chance=random.Random(SEED)):
    """One in CORTEX_ONE_IN of a long list, and other ones for each test that asks."""
    cases = list(cases)
    return cases[chance.randrange(max(1, min(ONE_IN, len(cases))))::ONE_IN]


def run(program, *arguments, status=0, env=None, **options):
    """Runs one of our programs, and insists on its exit status unless that is None."""
    options = {"stdout": subprocess.PIPE, "text": True, "timeout": 120, **options}
    environment = {**os.environ, "TZ": "UTC", **(env or {})}
    result = subprocess.run([BUILD / program, *map(str, arguments)], stderr=subprocess.PIPE,
                            env=environment, check=False, **options)
    assert result.returncode == status or (status is None and result.returncode in (0, 1)), (
        f"{program} {arguments} ended with {result.returncode}: {result.stderr}")
    # The sanitizers exit with 1, as a refusal does.
    finding = "(ERROR|WARNING): .*Sanitizer|: runtime error: "
    assert not re.search(finding, str(result.stderr)), result.stderr
    return result


def limit_resources():
    """5 s of CPU time and 2 GB. The sanitizers are slower, and reserve terabytes."""
    resource.setrlimit(resource.RLIMIT_CPU, (50 if SANITIZED else 5,) * 2)
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)


def shell(command):
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert result.returncode == 0, f"{command}: {result.stderr}"
    return result


def peak_bytes(program, *arguments):
    """A child of this process would count Python's memory as its own, so GNU time asks."""
    if SANITIZED:
        raise unittest.SkipTest("the sanitizers keep memory of their own")
    said = shell(shlex.join(map(str, ["env", "time", "-f%M", BUILD / program, *arguments]))).stderr
    return 1024 * int(said.split()[-1])


def install(root, build=BUILD, targets="install"):
    """Installs under `root`. `flags` gives a shell word that asks pkg-config about a package."""
    if not all((BUILD / f".libs/libcortex.{kind}").exists() for kind in ("a", "so")):
        lacking("tests of an installation need both static and shared libraries")
    with open(build / "Makefile", "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Libtool relinks in the build tree as it installs
        shell(f"MAKEFLAGS= make -C {shlex.quote(str(build))} {targets} DESTDIR={root}")
    lib = next(root.rglob("cortex.pc")).parents[1]
    return SimpleNamespace(
        lib=lib, include=next(root.rglob("cortex.h")).parents[1],
        flags=lambda package: f"$(PKG_CONFIG_SYSROOT_DIR={root} PKG_CONFIG_PATH={lib}/pkgconfig "
                              f"pkg-config --cflags --libs {package})")


def replay(*arguments, **options):
    return run("cortex-replay", *arguments, **options)


def parse_rows(text):
    header, *lines = text.splitlines()
    assert header.split("\t") == list(Row._fields)
    return [Row(*(int(cell) if cell.isdigit() else cell for cell in line.split("\t")))
            for line in lines]


def rows(*arguments, **options):
    return parse_rows(replay("--format", "tsv", *arguments, **options).stdout)


def own_messages(table, op="send"):
    """The program's own messages, as (sender, receiver, bytes)."""
    return [(row.rank, row.peer, row.bytes) if op == "send" else (row.peer, row.rank, row.bytes)
            for row in table if row.op == op and row.algorithm == "-"]


def events(translation, trace, *more, how="read", **options):
    """What the library delivers, by rank."""
    by_rank = collections.defaultdict(list)
    for line in run("tests/common/events", translation, how, trace, *more,
                    **options).stdout.splitlines():
        event = SimpleNamespace(**json.loads(line))
        by_rank[event.on].append(event)
    return by_rank


def steps_of_log(entries):
    """Turns MPICH's (op, dest, bytes, source, bytes) entries into (op, peer, bytes, step)."""
    messages, step = [], 0
    for op, dest, sent, source, received in entries:
        messages += [(way, int(peer), int(size), step)
                     for way, peer, size in (("send", dest, sent), ("recv", source, received))
                     if peer != "-"]
        if op not in ("isend", "irecv") and messages and messages[-1][3] == step:
            step += 1
    return messages


def steps_by_record(table):
    records = collections.defaultdict(list)
    for row in table:
        records[row.rank, row.index].append((row.op, row.peer, row.bytes, row.step))
    return records


class TestCase(unittest.TestCase):
    maxDiff = 2000

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def synth(self, pattern, *options, name="made"):
        run("cortex-synth", pattern, *options, "-o", self.folder / name)
        return self.folder / name


def main():
    """Exits with Automake's code for a skipped test if nothing could run."""
    result = unittest.main(exit=False, verbosity=2).result
    nothing_ran = len(result.skipped) >= result.testsRun
    raise SystemExit(1 if not result.wasSuccessful() else 77 if nothing_ran else 0)
