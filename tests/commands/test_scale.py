"""Many ranks, and sizes beyond 32 bits. Expected values are arithmetic."""

import resource
import struct
import unittest

from harness import SANITIZED, TestCase, main, own_messages, replay, rows, run
from tracefile import DOUBLE, MAGIC, trace


def few_descriptors():
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))


def summary(*arguments, **options):
    lines = replay("--format", "summary", *arguments, **options).stdout.splitlines()
    return {tuple(words[:2]): (int(words[2]), int(words[3]))
            for words in map(str.split, lines) if words and words[0].startswith("MPI_")}


class Scale(TestCase):
    def test_the_ring_of_a_large_split(self):
        """From 10,240 ranks on, MPICH passes the colours and keys round a ring."""
        ranks = 10256
        made = self.synth("splits", "-n", ranks, "-s", 1, "-b", 8)
        got = summary(made, preexec_fn=few_descriptors)
        self.assertEqual(got["MPI_Comm_split", "ring"],
                         (ranks * (ranks - 1), 8 * ranks * (ranks - 1)))
        self.assertEqual(got["MPI_Allreduce", "recursive_doubling"], (4 * ranks, 32 * ranks))
        ring = [row for row in rows("--ranks", 7, made) if row.algorithm == "ring"]
        self.assertEqual([(row.op, row.peer, row.step) for row in ring],
                         [(op, peer, step) for step in range(ranks - 1)
                          for op, peer in (("send", 8), ("recv", 6))])

    def test_a_check_holds_all_ranks_open(self):
        ranks = 2048
        made = self.synth("stencil", "-n", ranks, "-s", 2)
        verdict = replay("--check", made, preexec_fn=few_descriptors).stdout
        self.assertIn(f" {2 * ranks * (6 + 11)} messages", verdict)

    @unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes")
    def test_64_ranks_fit_in_32_mb(self):
        def little_memory():
            resource.setrlimit(resource.RLIMIT_DATA, (32 * 10**6,) * 2)

        for pattern in ("stencil", "box", "anyone", "eager", "workers"):
            made = self.synth(pattern, "-n", 64, "-s", 2000, name=pattern)
            self.assertIn(" messages",
                          replay("-j1", "--check", made, preexec_fn=little_memory).stdout)

    def test_no_input_among_many_is_replaced(self):
        made = self.synth("stencil", "-n", 300, "-s", 1)
        for _ in range(2):
            replay("--format", "dumpi", "-o", self.folder / "out", made)
        (self.folder / "out/trace-0171.bin").unlink()
        (self.folder / "out/trace-0171.bin").hardlink_to(made / "trace-0254.bin")
        said = replay("--format", "dumpi", "-o", self.folder / "out", made, status=1).stderr
        self.assertIn("trace-0171.bin is an input", said)

    def test_a_ring_is_the_same_folded_or_a_call_at_a_time(self):
        made = trace(self.folder, 5, lambda rank: rank.Allgather(sendcount=10**6, recvcount=10**6))
        self.assertEqual(summary(made), {("MPI_Allgather", "ring"): (20, 20 * 10**6)})
        self.assertIn("0,1,4,4000000\n", replay("--format", "matrix", made).stdout)
        self.assertIn(" 20 messages", replay("--check", made).stdout)
        at_once, singly = (run("tests/common/events", "mpich", how, made).stdout
                           for how in ("read", "step"))
        self.assertEqual(at_once.count("MPI_Sendrecv"), 20)
        self.assertEqual(singly, at_once)

    def test_a_message_over_4_gb(self):
        count = 700_000_001

        def program(rank):
            if rank.rank == 0:
                rank.Send(count=count, datatype=DOUBLE, dest=1)
            else:
                rank.Recv(count=count + 1, datatype=DOUBLE, source=0)
            rank.Bcast(count=count, datatype=DOUBLE)

        made = trace(self.folder / "t", 2, program)
        self.assertEqual(own_messages(rows(made)), [(0, 1, 8 * count)])
        self.assertIn(f"0,1,2,{16 * count}\n", replay("--format", "matrix", made).stdout)
        self.assertEqual(replay("--format", "goal", made).stdout.count(f" {8 * count}b "), 4)
        replay("--format", "dumpi", "-o", self.folder / "plain", made)
        self.assertEqual(own_messages(rows(self.folder / "plain")), [(0, 1, 8 * count)] * 2)

    def test_a_file_over_4_gb(self):
        """A hole before the records puts the 4 GiB mark among them."""
        def program(rank):
            for size in range(20000):
                rank.Send(count=size)

        made = trace(self.folder, 1, program)
        file = made / "t-0000.bin"
        content, hole = file.read_bytes(), 2**32 - 400000
        offsets = [offset and offset + hole for offset in struct.unpack(">7Q", content[-56:])]
        with file.open("wb") as out:
            out.write(MAGIC)
            out.seek(len(MAGIC) + hole)
            out.write(content[len(MAGIC):-56] + struct.pack(">7Q", *offsets))
        self.assertGreater(file.stat().st_size, 2**32)
        self.assertEqual(own_messages(rows(made)), [(0, 0, size) for size in range(20000)])


if __name__ == "__main__":
    main()
