"""Options, formats, settings and output files."""

import json
import os
import pty
import resource
import signal
import subprocess
import time

import harness
from harness import BUILD, replay, rows, run
from tracefile import trace


class Usage(harness.TestCase):
    def test_help_version_and_wrong_calls(self):
        for command in ("cortex-replay", "cortex-dump", "cortex-synth"):
            self.assertIn("Usage:", run(command, "--help").stdout)
            self.assertRegex(run(command, "--version").stdout, rf"{command} \(Cortex\) \d")
            for wrong in ([], ["--nonsense"]):
                self.assertEqual(run(command, *wrong, status=2).stdout, "")

    def test_wrong_values(self):
        made = self.synth("stencil")
        self.assertIn("tsv", replay("--format", "csv", made, status=2).stderr)
        for wrong in (["--ranks", "3-1"], ["--ranks", "8"], ["--ranks", "1,,2"], ["--ppn", "0"],
                      ["--ppn", "2", "--nodes", "trace"], ["-j", "x"]):
            replay(*wrong, made, status=2)

    def test_ranks(self):
        made = self.synth("fft")
        self.assertEqual(rows("--ranks", "7, 0-3,2", made),
                         [row for row in rows(made) if row.rank in (0, 1, 2, 3, 7)])
        self.assertEqual(rows(made / "trace-0005.bin"), rows("--ranks", 5, made))


class Formats(harness.TestCase):
    def test_one_broadcast_in_each(self):
        trace(self.folder, 2, lambda r: r.Bcast(count=12, root=1, at=(7.25, 8)))
        self.assertEqual(rows(self.folder)[0]._replace(tag=None),
                         (0, 1, "7.250000000", "recv", 1, 12, None, 0, "MPI_Bcast", "binomial", 0))
        self.assertRegex(replay(self.folder).stdout, r"MPI_Bcast +send to +0 +12 +binomial")
        self.assertRegex(replay("--format", "summary", self.folder).stdout, r"total +1 +12\n")
        self.assertEqual([(row.op, row.peer, row.bytes) for row in
                          rows("--no-translate", self.folder)], [("collective", 1, 12)] * 2)

    def test_jsonl_holds_what_tsv_does(self):
        made = self.synth("stencil")
        objects = map(json.loads, replay("--format", "jsonl", made).stdout.splitlines())
        self.assertEqual(list(objects),
                         [{key: None if value == "-" else value for key, value in
                           row._replace(time=float(row.time))._asdict().items()}
                          for row in rows(made)])

    def test_synthetic_traffic_is_what_arithmetic_says(self):
        # 27 ranks, 6 faces and 4 steps; a 4 x 5 grid sends to 4 + 5 ranks from each.
        stencil = rows(self.synth("stencil", "-n", 27, "-s", 4, "-b", 10))
        self.assertEqual(sum(size for *_, size in harness.own_messages(stencil)), 27 * 6 * 4 * 10)
        fft = rows(self.synth("fft", "-n", 20, "-s", 1, "-b", 1000))
        self.assertEqual(sum(row.call == "MPI_Alltoall" and row.op == "send" for row in fft), 180)
        sweep = self.synth("sweep", "-n", 6)
        self.assertEqual({row.call for row in rows(sweep)}, set(harness.COLLECTIVES))
        replay("--check", sweep)


class Settings(harness.TestCase):
    RING = "MPIR_CVAR_BCAST_INTRA_ALGORITHM=scatter_ring_allgather"

    def setUp(self):
        super().setUp()
        self.trace = trace(self.folder / "t", 4, lambda r: r.Bcast(count=100))

    def algorithm(self, *options, **more):
        return rows(*options, self.trace, **more)[0].algorithm

    def test_each_way_to_set(self):
        file = self.folder / "settings"
        file.write_bytes(b"\xef\xbb\xbf# mine\r\n\r\n export " + self.RING.lower().replace(
            "=", ' = "').encode() + b'" # long\r\nMPIR_CVAR_NUM_CLIQUES=2')
        self.assertEqual(self.algorithm(), "binomial")
        for chosen in (self.algorithm("--set", self.RING), self.algorithm("--settings", file),
                       self.algorithm(env={"CORTEX_MPICH": f"MPIR_CVAR_NOLOCAL=1,{self.RING}"}),
                       self.algorithm(env={"CORTEX_MPICH": f"--settings {file}"})):
            self.assertEqual(chosen, "scatter_ring_allgather")
        self.assertEqual(self.algorithm("--set", "MPIR_CVAR_BCAST_INTRA_ALGORITHM=auto",
                                        env={"CORTEX_MPICH": self.RING}), "binomial")

    def test_slips_list_the_choices(self):
        for setting, choice in (("MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomal", "binomial"),
                                ("MPIR_CVAR_BCAST_INTRA_ALGORITHM=nb", "not modelled"),
                                ("MPIR_CVAR_BCAST_INTRA_ALGORITM=binomial", "ALLREDUCE"),
                                ("MPIR_CVAR_BCSAT_INTRA_ALGORITHM=binomial", "BCAST"),
                                ("MPIR_CVAR_BCAST_ALGORITHM=binomial", "INTRA"),
                                ("MPIR_CVAR_ALLTOALL_THROTLE=4", "ALLTOALL_THROTTLE"),
                                ("MPIR_CVAR_ALLTOALL_THROTTLE=many", "number"),
                                ("MPIR_CVAR_DEVICE_COLLECTIVES=off", "none"),
                                ("BCAST=binomial", "MPIR_CVAR")):
            self.assertIn(choice, replay("--set", setting, self.trace, status=2).stderr)
            environment = {"CORTEX_MPICH": setting}
            self.assertIn(choice, replay(self.trace, env=environment, status=2).stderr)
            self.assertIn(choice, run("tests/common/events", "mpich", "read", self.trace,
                                      env=environment, status=1).stderr)

    def test_variables_without_effect_are_accepted(self):
        for name in ("IBCAST_INTRA_ALGORITHM", "REDUCE_SCATTER_BLOCK_INTRA_ALGORITHM",
                     "ALLREDUCE_SHORT_MSG_SIZE", "CLIQUES_BY_BLOCK", "BCAST_POSIX_INTRA_ALGORITHM"):
            self.assertEqual(self.algorithm("--set", f"MPIR_CVAR_{name}=1"), "binomial")

    def test_nodes_files(self):
        file = self.folder / "nodes"
        file.write_bytes(b"\xef\xbb\xbfb\r\n b \r\n\r\n# the other\ra\r\na")
        self.assertEqual(rows("--nodes", file, self.trace), rows("--ppn", 2, self.trace))
        for text, complaint in (("a\nb\n", "2 ranks, but the trace has 4"),
                                ("a\n" * 5, "line 5"), ("0 a\n1 a\n2 b\n3 b\n", "line 1")):
            file.write_text(text)
            self.assertIn(complaint, replay("--nodes", file, self.trace, status=1).stderr)


class Output(harness.TestCase):
    def names(self):
        return sorted(path.name for path in self.folder.iterdir())

    def test_a_file_appears_whole_or_not_at_all(self):
        made, out = self.synth("stencil"), self.folder / "out"
        replay("-o", out, made)
        whole = replay(made).stdout
        self.assertEqual(out.read_text(), whole)
        (made / "trace-0007.bin").write_bytes(b"")
        replay("-o", out, made, status=1)
        self.assertEqual((out.read_text(), self.names()), (whole, ["made", "out"]))

    def test_an_input_is_never_replaced(self):
        made = self.synth("stencil")
        (self.folder / "link").symlink_to(made / "trace-0003.bin")
        before = {path: path.read_bytes() for path in made.iterdir()}
        for path in (made / "trace.meta", self.folder / "link"):
            self.assertIn("is an input", replay("-o", path, made, status=1).stderr)
        run("cortex-dump", "-o", self.folder / "link", made / "trace-0003.bin", status=1)
        self.assertEqual({path: path.read_bytes() for path in made.iterdir()}, before)

    def test_settings_are_never_replaced(self):
        made, file = self.synth("stencil", "-n", "4"), self.folder / "mine"
        for name, text in (("settings", "MPIR_CVAR_NOLOCAL=1\n"), ("nodes", "a\na\nb\nb\n")):
            file.write_text(text)
            for options, env in (((f"--{name}", file), {}),
                                 ((), {"CORTEX_MPICH": f"{name}={file}"})):
                result = replay(*options, "-o", file, made, env=env, status=1)
                self.assertIn("is an input", result.stderr)
                self.assertEqual(file.read_text(), text)

    def test_a_full_disk(self):
        with open("/dev/full", "w") as full:
            self.assertIn("No space", replay(self.synth("stencil"), stdout=full, status=1).stderr)

    def start_long_run(self, **options):
        command = [BUILD / "cortex-synth", "stencil", "-n", "4000000", "-s", "0", "-o",
                   self.folder / "large"]
        return subprocess.Popen(command, **options)

    def test_a_kill_leaves_nothing(self):
        with self.start_long_run(stderr=subprocess.PIPE) as process:
            while not any(self.folder.glob("*/*/*.bin")):
                time.sleep(0.01)
            process.send_signal(signal.SIGKILL)
            process.stderr.read()  # ends when the clearing up has
        self.assertEqual(self.names(), [])

    def test_progress_shows_on_a_terminal(self):
        screen, terminal = pty.openpty()
        with self.start_long_run(stderr=terminal, stdout=subprocess.PIPE) as process:
            shown = os.read(screen, 100)
            process.terminate()
            process.stdout.read()
        os.close(screen)
        os.close(terminal)
        self.assertRegex(shown, rb"\rcortex-synth: +\d+%")

    def test_few_descriptors_are_enough(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

        made = self.synth("fft", "-n", 400, "-s", 1)
        self.assertIn("400 ranks", replay("--check", made, preexec_fn=limit).stdout)


if __name__ == "__main__":
    harness.main()
