"""The formats that simulators read: dumpi, goal, simgrid and matrix."""

import collections
import itertools
import random
import re
import resource
import shutil
import signal
import subprocess

import goal
import harness
from harness import replay, rows, some
from tracefile import DOUBLE, SHORT, trace

RUNNABLE = ("dumpi", "goal", "simgrid")


def real_traces():
    return harness.folders("everyday") + [
        harness.data("dumpi", name) for name in ("lulesh-8", "npb-ft-8", "comms-intra-7")]


def messages(table):
    return [(row.rank, row.op, row.peer, row.bytes, row.tag) for row in table]


def overlap(r):
    """Rank 0 computes for 1 s, then for 2 s while its message travels, and last for 4 s."""
    if r.rank == 0:
        r.Isend(count=1000, dest=1, tag=7, request=2, at=(2.002, 2.5))
        r.Probe(source=1, tag=1, at=(4, 20))
        r.Wait(request=2, at=(20.5, 21))
        r.now = 24.999
    else:
        r.Recv(count=5000, source=0, tag=7, at=(1.002, 21))


def one_message(count, datatype):
    def program(r):
        if r.rank == 0:
            r.Send(count=count, datatype=datatype, dest=1)
        else:
            r.Recv(count=count, datatype=datatype, source=0)
    return program


class Writing(harness.TestCase):
    def write(self, kind, source, *options):
        target = self.folder / f"{source.name}.{kind}"
        self.said = replay("--format", kind, "-o", target, source, *options).stderr
        return target

    def made(self, size, program):
        return trace(self.folder / "made", size, program)


class Dumpi(Writing):
    def calls(self, source):
        """Rank 0's calls as (name, start, stop), in seconds."""
        text = harness.run("cortex-dump", source / "trace-0000.bin").stdout
        call = r"(?s)MPI_(\w+) entering at walltime ([\d.]+).*?returning at walltime ([\d.]+)"
        return [(name, float(start), float(stop)) for name, start, stop in re.findall(call, text)]

    def test_real_traces_read_back_as_the_same_stream(self):
        for source in some(real_traces()):
            with self.subTest(source.name):
                written = self.write("dumpi", source)
                self.assertEqual(messages(rows(written)), messages(rows(source)))
                self.assertIn("none of them buffered", replay("--check", written).stdout)
                self.assertLessEqual({call[0] for call in self.calls(written)}, set(
                    "Init Send Recv Sendrecv Isend Irecv Wait Waitall Wtime Finalize".split()))

    def test_only_computation_is_a_gap_between_records(self):
        for scale in (1, 0.25, 0, 3):
            calls = self.calls(self.write("dumpi", self.made(2, overlap), "--compute-scale", scale))
            self.assertEqual([call[0] for call in calls], "Init Isend Wtime Wait Finalize".split())
            self.assertEqual([round(b[1] - a[2], 6) for a, b in zip(calls, calls[1:])],
                             [scale, 0, 2 * scale, 4 * scale])
            self.assertAlmostEqual(calls[2][2] - calls[2][1], 16)

    def test_the_tags_of_collectives_are_read_back_without_a_notice(self):
        written = self.write("dumpi", self.synth("fft", "-n", 4))
        self.assertEqual(replay(written).stderr, "")

    def test_host_names_stay(self):
        written = self.write("dumpi", self.synth("stencil", "-n", 4, "--ppn", 2))
        matrix = replay("-f", "matrix", "--per-node", "--nodes", "trace", written).stdout
        self.assertEqual([line[:3] for line in matrix.split()[1:]], ["0,0", "0,1", "1,0", "1,1"])

    def test_sizes_beyond_an_int(self):
        for count, datatype, size in ((625000000, DOUBLE, 5000000000),
                                      (2 ** 30 + 1, SHORT, 2 ** 31 + 8)):
            written = self.write("dumpi", self.made(2, one_message(count, datatype)))
            self.assertEqual([row.bytes for row in rows(written)], [size, size])
            self.assertEqual("rounded up" in self.said, datatype == SHORT)

    def test_a_size_beyond_doubles_is_refused(self):
        def program(r):
            r.Type_contiguous(count=100, oldtype=DOUBLE, newtype=40)
            one_message(10 ** 8, 40)(r)

        result = replay("-f", "dumpi", "-o", self.folder / "out", self.made(2, program), status=1)
        self.assertIn("80000000000 bytes", result.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_an_input_is_not_replaced(self):
        source = self.synth("sweep", "-n", 2)
        before = {path: path.read_bytes() for path in source.iterdir()}
        self.assertIn("is an input", replay("-f", "dumpi", "-o", source, source, status=1).stderr)
        self.assertEqual({path: path.read_bytes() for path in source.iterdir()}, before)


class Goal(Writing):
    def text(self, source, *options):
        return replay("--format", "goal", source, *options).stdout

    def test_real_traces_run_to_the_end(self):
        for source in some(real_traces()):
            with self.subTest(source.name):
                text = self.text(source)
                goal.finish_times(text)
                self.assertEqual(
                    re.findall(r"send (\d+)b to (\d+) tag (\d+)", text),
                    [(str(row.bytes), str(row.peer), str(row.tag))
                     for row in rows(source) if row.op == "send"])

    def test_a_nonblocking_send_overlaps_computation(self):
        source = self.made(2, overlap)
        self.assertEqual(goal.finish_times(self.text(source)), [7000000000, 1001001000])
        self.assertEqual(goal.finish_times(self.text(source, "--compute-scale", 0)), [1000, 1000])

    def test_what_follows_a_wait_or_a_sendrecv_needs_all_its_messages(self):
        def program(r):
            other, sizes = 1 - r.rank, (10, 300)
            r.Sendrecv(sendcount=sizes[r.rank], dest=other, recvcount=999, source=other)
            r.Isend(count=sizes[r.rank] * 10, dest=other, request=2)
            r.Irecv(count=9999, source=other, request=3)
            r.Waitall(requests=[2, 3])
            one_message(5, SHORT)(r)

        text = self.text(self.made(2, program), "--compute-scale", 0)
        self.assertEqual(goal.finish_times(text), [300 + 3000 + 10] * 2)

    def test_many_requests_completed_in_any_order(self):
        order = random.Random(harness.SEED).sample(range(3000), 3000)

        def program(r):
            for i in range(3000):
                if r.rank == 0:
                    r.Irecv(count=3000, source=1, tag=i, request=2 + i)
                else:
                    r.Send(count=order[i], dest=0, tag=order[i])
            for i in order if r.rank == 0 else ():
                r.Wait(request=2 + i)

        text = self.text(self.made(2, program), "--compute-scale", 0)
        self.assertEqual(goal.finish_times(text), [sum(order)] * 2)
        self.assertEqual(re.findall(r" requires r(\d+)", text), list(map(str, order)))

    def test_empty_messages_can_be_given_a_size(self):
        text = self.text(self.made(2, lambda r: r.Barrier()), "--min-bytes", 1)
        self.assertEqual(re.findall(r" (\d+)b ", text), ["1"] * 4)


class SimGrid(Writing):
    def simulate(self, source, *options):
        """The simulated seconds. SimGrid exits with 0 on a deadlock too."""
        if not shutil.which("smpirun"):
            harness.lacking("SimGrid's smpirun is not installed")
        folder = self.write("simgrid", source, *options)
        size = len((folder / "trace.txt").read_text().split())
        command = f"smpirun -np {size} -platform platform.xml -hostfile hostfile -replay trace.txt"
        said = subprocess.run(command.split(), cwd=folder, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, timeout=120, check=True).stdout
        self.assertNotIn("Deadlock", said)
        self.assertIn("Simulation time", said)
        return float(re.search(r"Simulation time ([\d.]+)", said)[1])

    def test_real_traces_run_to_the_end(self):
        for source in some(real_traces()):
            with self.subTest(source.name):
                self.simulate(source)

    def test_actions(self):
        folder = self.write("simgrid", self.made(2, overlap))
        self.assertEqual((folder / "rank-0000.txt").read_text().splitlines(), [
            "0 init", "0 compute 1000000000", "0 isend 1 7 1000", "0 compute 2000000000",
            "0 wait 0 1 7", "0 compute 4000000000", "0 finalize"])

    def test_computation_takes_as_long_as_it_did(self):
        self.assertAlmostEqual(self.simulate(self.made(2, overlap)), 7, places=3)
        self.assertAlmostEqual(self.simulate(self.made(2, overlap), "--compute-scale", 0.5), 3.5, 3)

    def test_ranks_that_share_a_node_each_have_a_core(self):
        source = self.made(5, lambda r: r.Barrier(at=(3.002, 4)))
        self.assertAlmostEqual(self.simulate(source, "--ppn", 3), 2.001, places=3)
        self.assertEqual((self.folder / "made.simgrid" / "hostfile").read_text().split(),
                         ["node0"] * 3 + ["node1"] * 2)

    def test_sizes_beyond_an_int(self):
        small, large = (self.simulate(self.made(2, one_message(count, SHORT)), "--compute-scale", 0)
                        for count in (5 * 10 ** 8, 2 * 10 ** 9 + 1))
        self.assertAlmostEqual(large / small, 4, places=2)

    def test_messages_to_oneself(self):
        def program(r):
            for request in (2, 3):
                r.Irecv(count=10 ** 6, source=0, request=request)
            r.Isend(count=10 ** 6, dest=0, request=4)
            r.Waitall(requests=[2, 4])
            r.Send(count=10 ** 6, dest=0)
            r.Wait(request=3)

        self.assertGreater(self.simulate(self.made(1, program), "--compute-scale", 0), 0)

    def test_a_part_of_a_trace_runs(self):
        source = self.synth("sweep", "-n", 6, "-s", 4)
        self.assertLess(self.simulate(source, "--ranks", "1-2,4", "--until", 0.0002),
                        self.simulate(source))


class Matrix(Writing):
    def test_ranks_and_nodes(self):
        def program(r):
            for _ in range(2):
                r.Sendrecv(sendcount=10 ** r.rank, dest=(r.rank + 1) % 4, recvcount=9999,
                           source=(r.rank - 1) % 4)

        source, nodes = self.made(4, program), self.folder / "nodes"
        self.assertEqual(replay("-f", "matrix", source).stdout.split(), [
            "source,destination,messages,bytes", "0,1,2,2", "1,2,2,20", "2,3,2,200", "3,0,2,2000"])
        nodes.write_text("a\nb\na\nb\n")
        by_node = replay("-f", "matrix", "--per-node", "--nodes", nodes, source).stdout
        self.assertEqual(by_node.split()[1:], ["0,1,4,202", "1,0,4,2020"])

    def test_it_adds_up_the_rows(self):
        source, sums = self.synth("sweep", "-n", 12), collections.defaultdict(list)
        for row in rows(source):
            if row.op == "send":
                sums[row.rank, row.peer].append(row.bytes)
        self.assertEqual(replay("-f", "matrix", source).stdout.split()[1:],
                         [f"{a},{b},{len(sizes)},{sum(sizes)}"
                          for (a, b), sizes in sorted(sums.items())])


class AllThatRun(Writing):
    def test_a_stream_that_cannot_finish_is_not_written(self):
        def program(r):
            r.Recv(count=1, source=1 - r.rank)
            r.Send(count=1, dest=1 - r.rank)

        source = self.made(2, program)
        for kind, threads in itertools.product(RUNNABLE, (1, 2)):
            result = replay("-f", kind, "-j", threads, "-o", self.folder / "out", source, status=1)
            self.assertIn("deadlock", result.stderr)
            self.assertEqual(list(self.folder.iterdir()), [source])
        self.assertEqual(replay("-f", "goal", source, status=1).stdout, "")

    def test_a_missing_file_is_reported_once(self):
        source = self.synth("stencil")
        (source / "trace-0003.bin").unlink()
        for kind in RUNNABLE:
            result = replay("-f", kind, "-o", self.folder / "out", source, status=1)
            self.assertEqual(result.stderr.count("trace-0003.bin"), 1)
            self.assertEqual(list(self.folder.iterdir()), [source])

    def test_a_full_disk_leaves_nothing(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

        source = self.synth("stencil")
        for kind in RUNNABLE:
            result = replay("-f", kind, "-o", self.folder / "out", source, status=1,
                            preexec_fn=limit_files)
            self.assertIn("File too large", result.stderr)
            self.assertEqual(list(self.folder.iterdir()), [source])

    def test_selected_ranks_keep_the_messages_among_them(self):
        source = self.synth("sweep", "-n", 7, "-s", 2)
        written = self.write("dumpi", source, "--ranks", "1-2,5")
        self.assertIn("7 ranks", replay("--check", written).stdout)
        self.assertEqual(messages(rows(written)),
                         messages(row for row in rows(source) if {row.rank, row.peer} <= {1, 2, 5}))

    def test_wrong_calls(self):
        source = self.synth("stencil")
        for options, hint in (("-f dumpi", "-o"), ("-f goal --no-translate", "--no-translate"),
                              ("-f tsv --compute-scale 2", "no computation"),
                              ("-f goal --compute-scale -1", "from 0"), ("--per-node", "matrix"),
                              ("-f goal --compute-scale nan", "from 0")):
            self.assertIn(hint, replay(*options.split(), source, status=2).stderr)


if __name__ == "__main__":
    harness.main()
