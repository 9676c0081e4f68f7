"""Caliper's message records, as MPI calls."""

import csv
import re
import resource

from califile import Rank
from harness import TestCase, data, main, own_messages, replay, rows


def send(peer, size, tag=0):
    return {"mpi.msg.dst": peer, "mpi.msg.tag": tag, "mpi.msg.size": size}


def receive(peer, size, tag=0):
    return {"mpi.msg.src": peer, "mpi.msg.tag": tag, "mpi.msg.size": size}


def collective(kind, size, root=0):
    return {"mpi.coll.type": kind, "mpi.msg.size": size, "mpi.coll.root": root}


def sent(table, call):
    return sorted((row.rank, row.peer, row.bytes) for row in table
                  if row.op == "send" and row.call == call)


class Reference(TestCase):
    def test_the_19_messages(self):
        folder = data("caliper", "made-mpi-messages")
        with open(folder / "messages.tsv") as file:
            wanted = sorted((int(row["src"]), int(row["dst"]), int(row["bytes"]))
                            for row in csv.DictReader(file, delimiter="\t"))
        table = rows(folder)
        self.assertEqual(len(wanted), 19)
        self.assertEqual(sorted(own_messages(table)), wanted)
        self.assertEqual(sorted(own_messages(table, "recv")), wanted)
        self.assertIn("none of them buffered", replay("--check", folder).stdout)

    def test_collectives(self):
        table = rows(data("caliper", "made-mpi-messages"))
        self.assertEqual(sent(table, "MPI_Bcast"),
                         [(0, 1, 80), (2, 0, 16), (2, 0, 80), (2, 3, 80), (3, 1, 16)])
        for call, size in (("Barrier", 0), ("Reduce", 40), ("Allreduce", 24), ("Alltoall", 8)):
            self.assertEqual({row[2] for row in sent(table, "MPI_" + call)}, {size})

    def test_one_rank_cannot_tell_a_broadcast(self):
        result = replay(data("caliper", "made-mpi-messages", "rank-0.cali"), status=1)
        self.assertRegex(result.stderr, r"(?s)3 of the 4 ranks have no file.*MPI_Bcast")

    def test_profile_has_no_calls(self):
        result = replay(data("caliper", "spot-example"), status=1)
        self.assertIn("no MPI calls", result.stderr)


class Made(TestCase):
    def job(self, size, program):
        for rank in range(size):
            made = Rank(rank, size)
            program(made, rank)
            made.save(self.folder / f"{size - rank}.cali")
        return self.folder

    def test_receives_are_posted_where_the_program_did(self):
        def program(mpi, rank):
            mpi.call("Irecv")
            mpi.call("Irecv")
            mpi.call("Ssend", send(1 - rank, 5))
            mpi.call("Isend", send(-1, 9))
            mpi.call("Isend", send(1 - rank, 6))
            mpi.call("Wait", receive(1 - rank, 5))
            mpi.call("Test", receive(1 - rank, 6))
            mpi.call("Wait")
            mpi.call("Startall", send(1 - rank, 7))
            mpi.call("Waitall", receive(1 - rank, 7))
            mpi.call("Sendrecv", send(1 if rank == 0 else -1, 8), receive(rank - 1, 8))

        folder = self.job(2, program)
        self.assertIn("none of them buffered", replay("--check", folder).stdout)
        self.assertEqual(own_messages(rows(folder)), [(0, 1, 5), (0, 1, 6), (0, 1, 7), (0, 1, 8),
                                                      (1, 0, 5), (1, 0, 6), (1, 0, 7)])

    def test_sizes_come_from_other_ranks(self):
        def program(mpi, rank):
            on = {"members": [2, 0, 1], "order": "big"}
            mpi.call("Gatherv", collective(4, 0 if rank == 2 else 10 + rank), **on)
            mpi.call("Scatter", collective(3, 4 if rank == 2 else 0), **on)
            mpi.call("Allgatherv", collective(2, 1 + rank), **on)
            mpi.call("Reduce_scatter", collective(2, 8), **on)

        folder = self.job(3, program)
        replay("--check", folder)
        self.assertEqual(sent(rows(folder), "MPI_Gatherv"), [(0, 2, 10), (1, 2, 11)])
        self.assertEqual(sent(rows(folder), "MPI_Scatter"), [(2, 0, 4), (2, 1, 4)])

    def test_calls_without_messages_are_no_computation(self):
        def computation(*names):
            def program(mpi, _):
                mpi.call("Init")
                mpi.call("Barrier", collective(1, 0))
                for name in (*names, "Finalize"):
                    mpi.call(name)

            result = replay("--format=goal", self.job(1, program))
            return sum(map(int, re.findall(r"calc (\d+)", result.stdout))), result.stderr

        two_gaps, _ = computation()
        four_gaps, notice = computation("Probe", "Iallreduce")
        self.assertGreater(two_gaps, 0)
        self.assertEqual(four_gaps, 2 * two_gaps)
        self.assertRegex(notice, "not to record: 1")

    def test_totals_are_not_split_by_guessing(self):
        folder = self.job(2, lambda mpi, rank: mpi.call("Alltoallv", collective(2, 16)))
        self.assertIn("only the total size", replay(folder, status=1).stderr)
        self.assertEqual(rows("--partial", folder), [])

    def test_more_ranks_than_descriptors(self):
        def program(mpi, rank):
            mpi.call("Sendrecv", send((rank + 1) % 200, 1), receive((rank - 1) % 200, 1))

        replay("--check", self.job(200, program),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))

    def test_two_runs_in_one_folder(self):
        folder = self.job(2, lambda mpi, rank: mpi.call("Barrier", collective(1, 0)))
        (folder / "again.cali").write_bytes((folder / "1.cali").read_bytes())
        self.assertIn("both hold rank 1", replay(folder, status=1).stderr)


if __name__ == "__main__":
    main()
