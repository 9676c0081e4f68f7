"""Threads and MPI processes give what one thread gives: output, messages and exit status."""

import hashlib
import os
import random
import re
import shutil
import subprocess
import time

from harness import BUILD, SANITIZED, SEED, TestCase, folders, lacking, main, replay, run, some
from test_pairing import one_receive_too_early, racing, random_phases
from tracefile import ANY, SUM, trace

FILES = ["text", "tsv", "jsonl", "summary", "matrix", "goal", "perfetto", "html"]
FOLDERS = ["dumpi", "simgrid"]
CHOICES = [("--ranks", "1-2,5"), ("--from", "0.0002", "--until", "0.0005"), ("--ppn", "3"),
           ("--min-bytes", "9"), ("--nodes", "trace")]


def contents(path):
    """An OTF2 archive's anchor holds a random number."""
    if not path.is_dir():
        return path.read_bytes() if path.exists() else None
    return {str(file.relative_to(path)): file.is_file() and file.suffix != ".otf2" and
            file.read_bytes() for file in path.rglob("*")}


def ring_of_sends(rank):
    """Only buffering lets this run, and each receive has more room than it needs."""
    for step in range(300):
        rank.Send(count=1 + (rank.rank + step) % 7, dest=(rank.rank + 1) % rank.size)
        rank.Recv(count=8, source=(rank.rank - 1) % rank.size)


def flawed(flaw):
    def program(rank):
        last = rank.rank == rank.size - 1
        rank.Allreduce(count=1, op=SUM)
        if flaw == "root":
            rank.Bcast(count=0, root=int(last))
        elif flaw == "absence" and not last:
            rank.Bcast(count=0)
        elif flaw == "oversized" and (last or rank.rank == 0):
            rank.Send(count=9) if last else rank.Recv(count=8, source=rank.size - 1)
        elif flaw == "unmatched" and last:
            rank.Isend(count=1, request=2)
            rank.Request_free(request=2)
        elif flaw == "deadlock" and (last or rank.rank == 0):
            rank.Recv(source=rank.size - 1 - rank.rank)
            rank.Send(dest=rank.size - 1 - rank.rank)
        elif flaw == "wildcard" and last:
            rank.Recv(source=0, tag=ANY)
    return program


class Comparisons:
    """`others` gives ways to run the command, which take its arguments."""

    def outcome(self, command, arguments):
        out = self.folder / "out"
        shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)
        result = command(*arguments, status=None, text=False)
        self.assertEqual([path.name for path in self.folder.glob("*.part-*")], [])
        return (result.returncode, result.stderr.replace(b"-mpi:", b":"), result.stdout,
                contents(out))

    def compare(self, *arguments, status=0):
        expected = self.outcome(replay, ("-j1", *arguments))
        self.assertIn(expected[0], (0, 1) if status is None else (status,), expected[1])
        for name, command in self.others():
            with self.subTest(name, arguments=arguments):
                got = self.outcome(command, arguments)
                self.assertEqual(got[:2], expected[:2])
                self.assertTrue(got[2:] == expected[2:], "the output differs")

    def compare_format(self, name, *arguments, **options):
        to_path = name not in FILES or self.random.random() < 0.5
        self.compare("--format", name, *(("-o", self.folder / "out") if to_path else ()),
                     *arguments, **options)

    def setUp(self):
        super().setUp()
        self.random = random.Random(SEED)
        known = replay("--format", "?", status=2).stderr
        self.formats = FILES + FOLDERS + ["otf2"] * ("otf2" in known)

    def test_every_format(self):
        made = [self.synth(pattern, "-n", 12, "-s", 7, "--ppn", 5, name=pattern)
                for pattern in ("box", "workers", "fft", "splits", "sweep")]
        for name in some(self.formats):
            self.compare_format(name, self.random.choice(made))
            self.compare_format(name, *self.random.choice(CHOICES), self.random.choice(made))
        self.compare("--format", "matrix", "--per-node", "--ppn", 5, made[-1])
        self.compare("--format", "summary", "--no-translate", made[-1])

    def test_communicators_and_wildcards_of_long_traces(self):
        for pattern in some(("splits", "workers", "box", "anyone", "eager")):
            made = self.synth(pattern, "-n", 18, "-s", 280, name=pattern)
            self.compare("--format", "tsv", made)
            self.compare("--check", made)

    def test_choices_that_are_taken_back(self):
        for size in some(range(3, 7)):
            program = racing(random_phases(self.random, size) * 3, blocking=False)
            self.compare("--format", "tsv", trace(self.folder / str(size), size, program))

    def test_choices_that_lead_nowhere(self):
        made = trace(self.folder / "made", 3, one_receive_too_early)
        self.compare("--format", "tsv", made, status=1)
        self.compare("--format", "tsv", "--partial", made)

    def test_buffered_sends_keep_their_sizes(self):
        self.compare("--format", "goal", trace(self.folder / "ring", 9, ring_of_sends))

    def test_flaws_are_found_across_borders(self):
        for flaw in ("root", "absence", "oversized", "unmatched", "deadlock", "wildcard"):
            self.compare("--check", trace(self.folder / flaw, 9, flawed(flaw)), status=1)

    def test_failures_come_in_the_order_of_the_ranks(self):
        made = self.synth("stencil", "-n", 24, "-s", 3)
        for file in sorted(made.glob("*.bin"))[9:]:
            os.truncate(file, 500)
        (made / "trace-0010.bin").unlink()
        self.compare("--format", "tsv", made, status=1)
        self.compare("--format", "tsv", "--partial", made)
        self.compare_format("dumpi", made, status=1)

    def test_recorded_traces(self):
        everything = folders("dumpi") + folders("everyday") + folders("mpich")
        linked = [path for path in everything if "inter" in path.name]
        for path in some(linked + self.random.sample(everything, self.recorded)):
            self.compare("--format", "tsv", path, status=None)
            self.compare("--check", path, status=None)


class Threads(Comparisons, TestCase):
    recorded = 40

    def others(self):
        counts = (3,) if SANITIZED else (2, 5)
        return [(f"-j{count}", lambda *arguments, count=count, **options:
                 replay(f"-j{count}", *arguments, **options)) for count in counts]

    def test_ranks_longer_than_the_memory_for_them(self):
        """The reader is slow at first, so that threads fill their memory and then their file."""
        made = self.synth("stencil", "-n", 4, "-s", 15000)
        digests = set()
        for threads, folder in ((1, self.folder), (2, self.folder), (3, self.folder / "absent")):
            with subprocess.Popen([BUILD / "cortex-replay", f"-j{threads}", "--format=jsonl", made],
                                  stdout=subprocess.PIPE,
                                  env={**os.environ, "TMPDIR": str(folder)}) as command:
                time.sleep(0.3)
                text = command.stdout.read()
            self.assertEqual(command.returncode, 0)
            self.assertGreater(len(text), 4 * (25 << 20))
            digests.add(hashlib.sha1(text).digest())
        self.assertEqual(len(digests), 1)

    def test_shares_of_many_ranks(self):
        """From 2048 ranks on, threads divide them, unless each mostly waits for the other."""
        def rally(strokes):
            def program(rank):
                across = rank.size - 1 - rank.rank
                for stroke in range(strokes if rank.rank in (0, rank.size - 1) else 2):
                    if stroke % 2 == (rank.rank < across):
                        rank.Recv(count=8, source=across)
                    else:
                        rank.Send(count=1 + stroke % 7, dest=across)
            return program

        for strokes in (2, 700):
            made = trace(self.folder / str(strokes), 2048, rally(strokes))
            self.assertIn(f" {2 * 1023 + strokes} messages, none",
                          replay("-j2", "--check", made).stdout)
            self.compare("--format", "goal", made)
        for flaw in ("oversized", "unmatched", "deadlock"):
            self.compare("--check", trace(self.folder / flaw, 2048, flawed(flaw)), status=1)

    def test_dump(self):
        file = self.synth("stencil", "-n", 1, "-s", 160000) / "trace-0000.bin"
        for status in (0, 1):
            one, many = (run("cortex-dump", "-a", f"-j{count}", file, status=status)
                         for count in (1, 3))
            self.assertGreater(one.stdout.count("returning"), 150000)
            self.assertTrue((one.stdout, one.stderr) == (many.stdout, many.stderr))
            os.truncate(file, file.stat().st_size // 2)

    def test_synth(self):
        one, many = (contents(self.synth("sweep", "-n", 9, f"-j{count}", name=str(count)))
                     for count in (1, 4))
        self.assertEqual(len(one), 10)
        self.assertEqual(one, many)


def on_processes(count, *arguments, **options):
    return run(os.environ["MPIEXEC"], "-n", count, BUILD / "cortex-replay-mpi", *arguments,
               env={"ASAN_OPTIONS": "detect_leaks=0", "UCX_MEM_EVENTS": "no"}, **options)


class Processes(Comparisons, TestCase):
    recorded = 3

    def setUp(self):
        if "-fsanitize=thread" in os.environ.get("CFLAGS", ""):
            self.skipTest("MPI's own threads are not built for ThreadSanitizer")
        if not (os.environ.get("MPIEXEC") and (BUILD / "cortex-replay-mpi").exists()):
            lacking("cortex-replay-mpi is not built, or there is no mpiexec")
        super().setUp()

    def others(self):
        """MPI is slow to start, so each comparison takes the next count."""
        self.turn = getattr(self, "turn", -1) + 1
        count = (2, 4, 3, 1)[self.turn % 4]
        return [(f"{count} processes", lambda *arguments, **options:
                 on_processes(count, "-j2", *arguments, **options))]

    def test_one_two_and_four(self):
        made = self.synth("fft", "-n", 6)
        expected = replay("--format", "tsv", made).stdout
        for count in (1, 2, 4):
            self.assertEqual(on_processes(count, "--format", "tsv", made).stdout, expected)

    def test_more_processes_than_ranks(self):
        made = self.synth("workers", "-n", 3)
        self.assertEqual(on_processes(4, "--format", "goal", made).stdout,
                         replay("--format", "goal", made).stdout)

    def test_a_wrong_call_is_named_once(self):
        said = on_processes(2, "--format", "nonsense", "trace", status=2).stderr
        self.assertEqual(said.count("there is no format"), 1)
        self.assertEqual(on_processes(2, "--help").stdout.count("Usage:"), 1)

    def test_one_process_fails_by_itself(self):
        """Only those after the first need a temporary file."""
        result = run(os.environ["MPIEXEC"], "-n", 2, "env", f"TMPDIR={self.folder}/absent",
                     BUILD / "cortex-replay-mpi", "-o", self.folder / "out", self.synth("stencil"),
                     env={"ASAN_OPTIONS": "detect_leaks=0"}, status=1)
        self.assertTrue(re.search("TMPDIR.*No such file", result.stderr), result.stderr)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["made"])


if __name__ == "__main__":
    main()
