#!/usr/bin/env python3
"""What can go wrong around a command. It then fails with the cause and leaves no output, or else
its output is whole. CORTEX_MISHAPS says at how many points of each run a fault is tried."""

import os
import random
import re
import resource
import shutil
import signal
import subprocess

import harness
import samples
from harness import BUILD, SEED, run, some
from tracefile import trace

POINTS = int(os.environ.get("CORTEX_MISHAPS", "2"))
PROFILE = ["info", "tree", "flat", "table --per-location", "dump", "find {name}", "diff {input}",
           "report", *(f"convert --to={to}" for to in ("cubex", "folded", "hpcrun", "hatchet"))]
TIMED = ["events", "calls", "stats", "convert --to=perfetto"]
ONLY_FOR = {"caliper": ["records"],
            "blprof": ["regions", "check", "times solve", "flat --region=step"]}
NAMES = {"dumpi": "MPI_Send", "cube": "solve", "caliper": "MPI_Isend", "hpcrun": "f<1>",
         "hpcdb": "main", "blprof": "solve"}
WRITERS = ["text", "tsv", "jsonl", "summary", "matrix", "goal", "perfetto", "html"]
FOLDER_WRITERS = ["dumpi", "simgrid"]


def content_of(path):
    """Of a file or a folder. An OTF2 archive holds the time of writing."""
    if path.is_dir():
        return {child.name: content_of(child) for child in path.iterdir()}
    return path.suffix == ".otf2" or path.read_bytes()


class Case(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.outputs = self.folder / "outputs"

    def sample(self, kind):
        return samples.save(self.folder / kind, samples.first(kind))

    def folder_writers(self):
        has_otf2 = "-DHAVE_OTF2" in (BUILD / "Makefile").read_text()
        return FOLDER_WRITERS + ["otf2"] * has_otf2

    def printing(self, kind):
        """The commands that print something about a format."""
        path = self.sample(kind)
        asked = PROFILE + TIMED * (kind != "cube") + ONLY_FOR.get(kind, [])
        commands = [["cortex-profile", *words.format(input=path, name=NAMES[kind]).split(), path]
                    for words in asked]
        if kind in samples.WITH_CALLS:
            commands += [["cortex-replay", "--check", "--ppn=2", f"--format={writer}", path]
                         for writer in WRITERS[:None if kind == "dumpi" else 1]]
        return commands + [["cortex-dump", "-a", path / "t-0000.bin"]] * (kind == "dumpi")

    def filling_folders(self):
        return [["cortex-synth", "fft", "--ranks=4", "--steps=2"],
                ["cortex-profile", "convert", "--to=hpcrun", "-o", f"{self.outputs}/out/",
                 self.sample("hpcrun")],
                *(["cortex-replay", f"--format={writer}", self.sample("dumpi")]
                  for writer in self.folder_writers())]

    def attempt(self, command, prepare=lambda: None, **options):
        """Gives the result, with what the command left as its `outputs`."""
        shutil.rmtree(self.outputs, ignore_errors=True)
        self.outputs.mkdir()
        prepare()
        output = [] if "-o" in command else ["-o", self.outputs / "out"]
        result = run(*command, *output, errors="replace", **{"status": None, **options})
        result.outputs = content_of(self.outputs)
        return result

    def with_fault(self, command, fault, at="", status=None, prepare=lambda: None, **more):
        variables = {"LD_PRELOAD": BUILD / "tests/damage/faults.so", "FAULT": fault, "FAULT_AT": at,
                     "ASAN_OPTIONS": "verify_asan_link_order=0", **more}
        return self.attempt(command, prepare, status=status,
                            env={name: str(value) for name, value in variables.items()})

    def points(self, command, fault, **more):
        """The undisturbed result, and some of the occasions for a fault."""
        whole = self.with_fault(command, fault, **more)
        whole.occasions = count = int(re.search(r"occasions: (\d+)", whole.stderr)[1])
        rng = random.Random(f"{SEED} {command[:-1]} {fault}")
        return whole, sorted(rng.sample(range(1, count + 1), min(count, POINTS)))

    def assert_failed(self, result, cause):
        self.assertEqual((result.returncode, result.outputs), (1, {}), result.stderr)
        self.assertRegex(result.stderr, f"(?m)^cortex-\\w+: (?!note: ).*({cause})")


class FullDisk(Case):
    def test_standard_output(self):
        for command in [*self.printing("dumpi"), ["cortex-replay", "--check", self.sample("dumpi")],
                        ["cortex-synth", "--help"], ["cortex-dump", "--version"]]:
            with self.subTest(command), open("/dev/full", "w") as full:
                self.assertIn("No space left", run(*command, stdout=full, status=1).stderr)

    def test_a_quota(self):
        def largest(content):
            if isinstance(content, dict):
                return max(map(largest, content.values()))
            return 0 if content is True else len(content)

        for command in some(self.printing("dumpi") + self.filling_folders()):
            needed = largest(self.attempt(command, status=0).outputs)
            # The OTF2 library loses a writer that it cannot close.
            env = {"LSAN_OPTIONS": "detect_leaks=0"} if "--format=otf2" in command else None
            for room in 0, needed // 2, needed - 1:
                with self.subTest(command, room=room):
                    self.assert_failed(
                        self.attempt(command, env=env, preexec_fn=lambda: resource.setrlimit(
                            resource.RLIMIT_FSIZE, (room, room))), "[Ff]ile (is )?too large")


class ClosedPipe(Case):
    def test_a_command_ends_as_other_filters_do(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        for command in some(self.printing("dumpi")):
            with self.subTest(command):
                self.assertEqual(run(*command, stdout=writing, status=-signal.SIGPIPE).stderr, "")
                ignoring = run(*command, stdout=writing, status=1, restore_signals=False)
                self.assertIn("standard output: Broken pipe", ignoring.stderr)


class Interrupt(Case):
    def test_output_is_whole_or_absent(self):
        printing = self.printing("dumpi")
        for number, command in enumerate(some(printing + self.filling_folders())):
            stop = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)[number % 3]
            # Under nohup or in the background, the command would inherit it as ignored.
            self.addCleanup(signal.signal, stop, signal.signal(stop, signal.SIG_DFL))

            def prepare():  # the files are then moved into it one by one
                if command not in printing:
                    (self.outputs / "out").mkdir()

            # Threads add occasions, but not the same number each time.
            whole, points = self.points([*command, "-j1"], "signal", prepare=prepare)
            for at in {1, *points}:
                with self.subTest(command, at=at):
                    result = self.with_fault(command, "signal", at, -stop, prepare,
                                             FAULT_SIGNAL=int(stop))
                    self.assertIn(result.outputs, [{}, {"out": {}}, whole.outputs])
                    self.assertIn(f"{command[0]}: interrupted", result.stderr)

    def test_an_ignored_signal_stays_so(self):
        command = ["nohup", BUILD / "cortex-replay", self.sample("dumpi")]
        variables = {"LD_PRELOAD": str(BUILD / "tests/damage/faults.so"), "FAULT": "signal",
                     "FAULT_AT": "1", "FAULT_SIGNAL": str(int(signal.SIGHUP)),
                     "ASAN_OPTIONS": "verify_asan_link_order=0"}
        subprocess.run(command, env={**os.environ, **variables}, stdin=subprocess.DEVNULL,
                       capture_output=True, check=True)


class Memory(Case):
    def starve(self, commands):
        for command in commands:
            for fault in "allocation", "exhaustion":
                whole, points = self.points(command, fault)
                for at in points:
                    with self.subTest(command, **{fault: at}):
                        result = self.with_fault(command, fault, at)
                        if result.returncode == 0 or whole.returncode:
                            self.assertTrue(result.outputs == whole.outputs, result.stderr)
                        else:
                            self.assert_failed(result, "(?i:memory)")

    def test_no_rank_of_a_timeline_loses_its_clock(self):
        """Clocks are set in a quiet reading of their own. Every allocation is tried."""
        made = trace(self.folder / "made", 1, lambda rank: rank.Barrier())
        command = ["cortex-replay", "-j1", "--format=perfetto", made]
        whole, _ = self.points(command, "allocation")
        for at in range(1, whole.occasions + 1):
            result = self.with_fault(command, "allocation", at)
            self.assertEqual(result.outputs, {} if result.returncode else whole.outputs, at)

    def test_folders(self):
        """OTF2 calls gethostid, which crashes in glibc when memory runs out."""
        self.starve(each for each in self.filling_folders() if "--format=otf2" not in each)


class Shrinking(Case):
    def shrink(self, kind):
        """The result is that of the whole file or of the cut one, and never a mixture."""
        path = self.sample(kind)
        commands = [["cortex-profile", "table", path], ["cortex-profile", "report", path]]
        commands += [["cortex-replay", "--check", "--format=tsv", path]] * (
            kind in samples.WITH_CALLS)
        for file in sorted(file for file in path.rglob("*") if file.is_file()):
            content = file.read_bytes()
            half = len(content) // 2
            size = content.rfind(b"\n", 0, half) + 1 or half
            for command in some(commands):
                file.write_bytes(content[:size])
                cut = self.attempt(command)
                file.write_bytes(content)
                whole, points = self.points(command, "shrinking", FAULT_FILE=file)
                for at in points:
                    with self.subTest(command, file=file.name, at=at):
                        result = self.with_fault(command, "shrinking", at, FAULT_FILE=file,
                                                 FAULT_SIZE=size)
                        file.write_bytes(content)
                        if result.returncode == 0:
                            self.assertIn(result.outputs, [whole.outputs, cut.outputs])
                        else:
                            self.assert_failed(result, re.escape(str(path)))

    def test_the_message(self):
        for kind, name in (("dumpi", "t-0001.bin"), ("cube", "*.cubex"), ("caliper", "1.cali"),
                           ("hpcrun", "*-000001-*"), ("hpcdb", "profile.db"), ("blprof", "calls")):
            file, = self.sample(kind).glob(name)
            command = ["cortex-profile", "table", file.parent]
            last = self.points(command, "shrinking", FAULT_FILE=file)[0].occasions
            self.assert_failed(self.with_fault(command, "shrinking", last, FAULT_FILE=file),
                               f"{file.name}: .*shrank while it was being read")


for each in samples.SAMPLES:
    setattr(Memory, f"test_{each}", lambda self, kind=each: self.starve(self.printing(kind)))
    setattr(Shrinking, f"test_{each}", lambda self, kind=each: self.shrink(kind))

if __name__ == "__main__":
    harness.main()
