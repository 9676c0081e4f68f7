"""Real traces, against dumpi2ascii and against what MPI itself said during the run."""

import gzip

import harness
from harness import CONSTRUCTORS, data, events, folders, own_messages, replay, rows, run, some
from invariants import assert_matched, assert_plain, computation

# The traces that cannot pass the check, each with the true reason.
CANNOT_RUN = {
    "comms-mpi3-4": "no record shows how it was made",  # MPI_Comm_split_type
    "conf-calls-off-6": "no record shows how it was made",  # MPI_Comm_split was turned off
    "testmpi-4": "never receives",  # the program leaves 12 messages
    "overflow-1": "never sends",  # the program sends through PMPI
    "end-abort-2": "the file is empty",
    "end-killed-empty-2": "the file is empty",
    "end-killed-2": "cut short after 196 whole records",
}


def truth(kind):
    for folder in folders("dumpi"):
        if (folder / "truth.txt").exists():
            lines = [line.split() for line in (folder / "truth.txt").read_text().splitlines()]
            yield folder, [line for line in lines if line[0] == kind]


class Dump(harness.TestCase):
    def test_equals_dumpi2ascii(self):
        expected = sorted(data("dumpi").glob("*/*.ascii.gz"))
        self.assertGreater(len(expected), 150)
        for path in some(expected):
            with self.subTest(path):
                result = run("cortex-dump", "-a", str(path)[:-len(".ascii.gz")], text=False)
                self.assertEqual(result.stdout, gzip.decompress(path.read_bytes()))

    def test_a_cut_file_gives_its_whole_records(self):
        for path in data("dumpi", "end-killed-2").glob("*.bin"):
            result = run("cortex-dump", "-a", path, status=1)
            self.assertEqual(result.stdout.count(" returning at "), 196)
            self.assertIn("cut short", result.stderr)

    def test_only_the_dump_leaves_time_wrapped(self):
        starts = [event.start for event in events("none", data("dumpi", "synth-timewrap-1"))[0]]
        self.assertGreater(starts[-1] - starts[0], 2 * 65536e9)
        self.assertEqual({round((b - a) / 1e9) for a, b in zip(starts, starts[1:])}, {23000})


class Objects(harness.TestCase):
    def test_communicators_have_mpis_members(self):
        compared = 0
        for folder, lines in truth("comm"):
            if folder.name in CANNOT_RUN:
                continue
            made = {rank: [event for event in calls if event.call in CONSTRUCTORS]
                    for rank, calls in events("none", folder).items()}
            for _, rank, ordinal, call, *facts in lines:
                event = made[int(rank)][int(ordinal)]
                ours = ["null"] if event.newcomm == 1 else [f"rank={event.newrank}"] + [
                    f"{name}={','.join(map(str, ranks))}"
                    for name, ranks in (("members", event.members), ("remote", event.remote))
                    if ranks]
                self.assertEqual([event.call, *ours], [call, *facts], (folder, rank, ordinal))
                compared += 1
        self.assertGreater(compared, 250)

    def test_datatypes_have_mpis_sizes(self):
        compared = 0
        for folder, lines in truth("send"):
            sends = {rank: [event for event in calls if event.call == "MPI_Send"]
                     for rank, calls in events("none", folder).items()}
            for _, rank, ordinal, _, size in lines:
                self.assertEqual(f"typesize={sends[int(rank)][int(ordinal)].datatype_size}", size)
                compared += 1
        self.assertGreater(compared, 100)


class Streams(harness.TestCase):
    def complete_traces(self):
        return [folder for folder in folders("dumpi") + folders("everyday")
                if folder.name not in CANNOT_RUN and not folder.name.startswith("doe-")]

    def test_complete_traces_are_plain_and_run(self):
        for folder in some(self.complete_traces()):
            with self.subTest(folder.name):
                stream = events("mpich", folder)
                assert_plain(stream)
                assert_matched(stream)
                self.assertEqual(stream, events("mpich", folder, how="step"))
                self.assertIn("runs to the end", replay("--check", folder).stdout)

    def test_waiting_never_becomes_computation(self):
        for folder in some(self.complete_traces()):
            if not folder.name.startswith("threads-multiple"):
                recorded, plain = events("none", folder), events("mpich", folder)
                for rank, calls in recorded.items():
                    self.assertLessEqual(computation(plain[rank]), computation(calls), folder)

    def test_the_others_say_why_they_cannot_run(self):
        for name, reason in CANNOT_RUN.items():
            self.assertIn(reason, replay("--check", data("dumpi", name), status=1).stderr)

    def test_statuses_and_library_change_no_message(self):
        """p2p.c, recorded with and without statuses, and under Open MPI."""
        def traffic(name):
            return sorted((row.rank, row.op, row.peer, row.bytes, row.tag)
                          for row in rows(data("dumpi", name)))

        expected = traffic("p2p-3")
        for name in ("conf-status-off-3", "conf-status-success-3", "conf-time-none-3",
                     "ompi-p2p-3"):
            self.assertEqual(traffic(name), expected, name)
        tags = {tag for _, _, _, _, tag in expected}
        self.assertFalse(tags & {1, 2, 40}, "those had a null peer, or were cancelled")
        self.assertLessEqual({3, 4, 5, 6, 7, 10, 20, 21, 30, 33, 41, 52}, tags)


class LoneFiles(harness.TestCase):
    def test_those_that_can_be_known_whole(self):
        bigfft = rows(data("dumpi", "doe-bigfft", "BigFFT.bin"))
        self.assertEqual({row.peer for row in bigfft if row.call == "MPI_Alltoallv"},
                         {0, 1, 2, 3, 6})
        multigrid = rows(data("dumpi", "doe-multigrid"))
        self.assertEqual(len(own_messages(multigrid)), 1144)
        self.assertIn("told not to record", replay(data("dumpi", "doe-amg")).stderr)

    def test_those_that_cannot(self):
        for name, reason in (("doe-minidft", "MPI_Comm_split"),
                             ("doe-crystalrouter", "no record shows")):
            self.assertIn(reason, replay(data("dumpi", name), status=1).stderr)
            self.assertIn("?", {row.peer for row in rows("--partial", data("dumpi", name))})


class Everyday(harness.TestCase):
    RING = [(rank, (rank + 1) % 4) for rank in range(4)]

    def sent(self, name, call=None):
        return sorted((row.rank, row.peer, row.bytes) for row in rows(data("everyday", name))
                      if row.op == "send" and (row.call == call if call else row.algorithm == "-"))

    def test_broadcasts(self):
        for name in ("dup", "cart"):
            self.assertEqual(self.sent(name, "MPI_Bcast"), [(0, 1, 800), (0, 2, 800), (2, 3, 800)])
        self.assertEqual(self.sent("split", "MPI_Bcast"), [(0, 2, 800), (1, 3, 800)])

    def test_own_messages(self):
        def ring(size):
            return [(*pair, size) for pair in self.RING]

        expected = {
            "splitp2p": [(0, 2, 800), (1, 3, 800)], "procnull": ring(800)[:3],
            "ssend": [(0, 1, 800), (2, 3, 800)], "vector": ring(160), "testpoll": ring(800) * 2,
            "halo": 3 * (ring(8) + [(b, a, 8) for a, b in self.RING]), "ibcast": [],
            **dict.fromkeys(["anytag", "persist", "reqfree", "nullreq", "wait0"], ring(800)),
            **dict.fromkeys(["reqclash", "clash2"], ring(8))}
        for name, messages in expected.items():
            with self.subTest(name):
                self.assertEqual(self.sent(name), sorted(messages))
                received = own_messages(rows(data("everyday", name)), "recv")
                self.assertEqual(sorted(received), sorted(messages))

    def test_collectives(self):
        # Bcast 3 x 8000; Allreduce 4 x 120; Reduce 3 x 80; Allgather 4 x 240; Alltoallv 16 x 800.
        for name in ("coll", "initthread"):
            sends = [row.bytes for row in rows(data("everyday", name)) if row.op == "send"]
            self.assertEqual((len(sends), sum(sends)), (3 + 16 + 3 + 8 + 16 + 8, 38480))
        # Alltoall 16 x 8000; Gather and Scatter each 800 + 800 + 1600.
        sends = [row.bytes for row in rows(data("everyday", "alltoall")) if row.op == "send"]
        self.assertEqual((len(sends), sum(sends)), (22, 134400))

    def test_only_the_delayed_rank_computes(self):
        stream = events("mpich", data("everyday", "leafdelay"))
        self.assertGreater(computation(stream[0]), 0.19e9)
        for rank in (1, 2, 3):
            self.assertLess(computation(stream[rank]), 0.05e9)

    def test_an_unrecorded_request_is_mentioned_once(self):
        self.assertEqual(replay(data("everyday", "ibcast")).stderr.count("never recorded"), 1)


if __name__ == "__main__":
    harness.main()
