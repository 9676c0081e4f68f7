"""The hard parts of the plain stream, on made-up traces."""

import random

import harness
from harness import events, own_messages, replay, rows
from invariants import assert_matched, assert_plain, messages_of
from tracefile import ANY, BYTE, DOUBLE, INT, NULL, SELF, SUM, WORLD, status, trace


class PlainCase(harness.TestCase):
    def make(self, size, program, buffered=False):
        """Writes the trace, and insists that its stream is plain and runs."""
        trace(self.folder, size, program)
        stream = events("mpich", self.folder)
        assert_plain(stream)
        assert_matched(stream)
        self.assertEqual(stream, events("mpich", self.folder, how="step"))
        verdict = replay("--check", self.folder).stdout
        self.assertIn("where sends are buffered" if buffered else "none of them buffered", verdict)
        return stream

    def received(self, rank):
        return [(row.peer, row.tag) for row in rows(self.folder)
                if (row.rank, row.op, row.algorithm) == (rank, "recv", "-")]


class Requests(PlainCase):
    def test_numbers_that_repeat_or_are_negative(self):
        def program(r):
            numbers = [2, 2, -32768, 2, -5] * 1000
            for tag, number in enumerate(numbers):
                r.Irecv(source=r.rank, tag=tag, request=10 + tag)
                r.Isend(dest=r.rank, tag=tag, request=number)
            r.Waitall(requests=numbers + [NULL] + [10 + tag for tag in range(len(numbers))])

        self.make(1, program)
        self.assertEqual(replay(self.folder).stderr, "")

    def test_a_freed_request_is_waited_for_at_the_end(self):
        def program(r):
            r.Isend(dest=1 - r.rank, request=2)
            r.Request_free(request=2)
            r.Recv(source=1 - r.rank)

        self.assertEqual([event.call for event in self.make(2, program)[0]][-3:],
                         ["MPI_Recv", "MPI_Waitall", "MPI_Finalize"])

    def test_a_buffered_send_never_blocks(self):
        def program(r):
            r.Bsend(dest=1 - r.rank)
            r.Ibsend(dest=1 - r.rank, request=2)
            r.Wait(request=2)
            r.Recv(source=1 - r.rank)
            r.Recv(source=1 - r.rank)

        self.make(2, program)

    def test_a_persistent_request_outlasts_its_type_and_communicator(self):
        def program(r):
            r.Comm_split(key=-r.rank, newcomm=4)
            r.Type_contiguous(count=5, oldtype=DOUBLE, newtype=28)
            r.Send_init(count=2, datatype=28, dest=0, comm=4, request=2)
            r.Recv_init(count=80, source=ANY, comm=4, request=3)
            r.Type_free(datatype=28)
            r.Type_contiguous(count=1, oldtype=INT, newtype=28)
            r.Comm_free(comm=4)
            for _ in range(2):
                r.Start(request=3 if r.rank else 2)
                r.Waitall(requests=[2, 3])

        self.make(2, program)
        self.assertEqual(own_messages(rows(self.folder)), [(0, 1, 80)] * 2)

    def test_cancelling(self):
        def program(r):
            if r.rank == 1:
                r.Send(dest=0, tag=2)
                r.Send(dest=0, tag=4)
                return
            # The cancel works, comes too late, and does either without a status.
            for tag, outcome in enumerate([status(0, 0, cancelled=1), status(1, 2), None, None], 1):
                r.Irecv(source=1, tag=tag, request=2)
                r.Cancel(request=2)
                r.Wait(request=2, status=outcome)

        self.make(2, program)
        self.assertEqual(self.received(0), [(1, 2), (1, 4)])

    def test_a_wait_that_was_not_recorded(self):
        def program(r):
            for _ in range(2):
                r.Irecv(source=1 - r.rank, request=2)
                r.Send(dest=1 - r.rank)
            r.Wait(request=2)

        self.make(2, program)
        self.assertIn("ended without a record", replay(self.folder).stderr)


class Wildcards(PlainCase):
    def test_a_later_status_tells_the_match(self):
        def program(r):
            r.Comm_split(key=-r.rank, newcomm=4)
            if r.rank > 0:
                r.Send(dest=2, tag=r.rank, comm=4)
                return
            r.Irecv(source=ANY, tag=ANY, comm=4, request=2)
            r.Irecv(source=ANY, tag=ANY, comm=4, request=3)
            r.Waitsome(requests=[2, 3], indices=[1, 0], statuses=[status(1, 1), status(0, 2)])

        self.make(3, program)
        self.assertEqual([peer for peer, _ in self.received(0)], [2, 1])

    def test_a_message_that_a_later_receive_needs_is_left(self):
        def program(r):
            if r.rank == 0:
                r.Recv(source=ANY, tag=ANY)
                r.Recv(source=ANY, tag=7)
                r.Recv(source=1, tag=5)
            else:
                r.Send(dest=0, tag=[5, 7, 6][r.rank - 1], at=(1 + r.rank, 9))

        self.make(4, program)
        self.assertEqual(self.received(0), [(3, 6), (2, 7), (1, 5)])

    def test_a_message_must_fit(self):
        def program(r):
            if r.rank == 0:
                r.Recv(count=8, source=ANY)
                r.Recv(count=800, source=ANY)
            else:
                r.Send(count=800 if r.rank == 1 else 8, dest=0, at=(1 + r.rank, 9))

        self.make(3, program)
        self.assertEqual(self.received(0), [(2, 0), (1, 0)])

    def test_a_send_after_a_barrier_is_not_taken_before_it(self):
        def program(r):
            if r.rank == 0:
                r.Recv(source=ANY)
            if r.rank == 2:
                r.Send(dest=0, at=(50, 51))  # its clock is far ahead
            r.Barrier()
            if r.rank == 0:
                r.Recv(source=ANY)
            if r.rank == 1:
                r.Send(dest=0)

        self.make(3, program)
        self.assertEqual(self.received(0), [(2, 0), (1, 0)])

    def test_the_answer_tells_who_asked(self):
        made = self.synth("workers", "--ranks", 100, "--steps", 6)
        master = [row for row in rows(made) if row.rank == 0]
        self.assertEqual([row.peer for row in master[::2]], [row.peer for row in master[1::2]])
        self.assertIn("none of them buffered", replay("--check", made).stdout)

    def test_a_long_run_of_wildcards_gives_the_messages_of_named_sources(self):
        """Each tag has one sender. There are more notes and cues than stay in memory."""
        named, wild = (self.synth(pattern, "--ranks", 12, "--steps", 1500, name=pattern)
                       for pattern in ("stencil", "anyone"))
        expected = replay(named).stdout
        for threads in ("-j1", "-j3"):
            self.assertTrue(replay(threads, wild).stdout == expected)

    def test_more_patterns_than_are_added_up_at_once(self):
        tags = range(1500)

        def program(r):
            for tag in tags:
                if r.rank == 0:
                    r.Recv(source=ANY, tag=tag)
                elif tag % 2 == r.rank % 2:
                    r.Send(dest=0, tag=tag)

        self.make(3, program)
        self.assertEqual(self.received(0), [(2 - tag % 2, tag) for tag in tags])

    def test_an_answer_lets_no_message_overtake(self):
        def program(r):
            if r.rank == 0:
                r.Recv(source=ANY, tag=ANY)
                r.Isend(dest=1, request=2)
                r.Recv(source=ANY, tag=ANY)
                r.Recv(source=ANY, tag=ANY)
            elif r.rank == 1:
                r.Isend(dest=0, tag=5, request=2)
                r.Recv(source=2)
                r.Send(dest=0, tag=6)
                r.Recv(source=0)
            else:
                r.Isend(dest=0, tag=7, request=2, at=(50, 51))
                r.Send(dest=1)
            r.Wait(request=2)

        self.make(3, program)
        self.assertEqual(self.received(0), [(1, 5), (2, 7), (1, 6)])  # 7 is sent before 6 can be

    def test_null_sources_and_buffered_sends_on_all_ranks(self):
        def program(r):
            r.Recv(source=ANY)  # MPI_PROC_NULL
            r.Barrier()
            r.Send(dest=(r.rank + 1) % r.size)
            r.Recv(source=ANY)

        self.make(11, program, buffered=True)
        self.assertEqual([(row.rank, row.index, row.peer) for row in rows(self.folder)
                          if row.call == "MPI_Recv"],
                         [(rank, 4, (rank - 1) % 11) for rank in range(11)])

    def test_a_free_choice_is_mentioned(self):
        def program(r):
            for _ in range(2 * (r.rank == 0)):
                r.Recv(source=ANY)
            if r.rank > 0:
                r.Send(dest=0, at=(5 - r.rank, 9))

        self.make(3, program)
        self.assertEqual(self.received(0), [(2, 0), (1, 0)])
        self.assertIn("may have paired them otherwise", replay(self.folder).stderr)

    def test_null_sources_among_wildcards(self):
        def program(r):
            r.Recv(source=ANY, tag=3)  # MPI_PROC_NULL, before rank 1 can have sent
            r.Barrier()
            if r.rank == 0:
                r.Recv(source=ANY, tag=3)
            else:
                r.Send(dest=0, tag=3)

        self.make(2, program)
        self.assertEqual([(row.rank, row.index) for row in rows(self.folder)
                          if row.call == "MPI_Recv"], [(0, 3)])

    def test_a_blank_status_may_be_a_real_message(self):
        def program(r):
            r.Irecv(source=ANY, tag=0, request=2)
            if r.rank == 0:
                r.Send(dest=1, tag=0)
            r.Wait(request=2, status=status(0, 0))

        self.make(2, program)
        self.assertEqual((self.received(0), self.received(1)), ([], [(0, 0)]))

    def test_borders_of_a_long_run(self):
        """More notes than stay in memory. A 2 x 2 x 2 box has 12 inner faces."""
        made = self.synth("box", "--ranks", 8, "--steps", 300)
        table = rows(made)
        self.assertEqual(len(own_messages(table)), 24 * 300)
        self.assertEqual(sorted(own_messages(table)), sorted(own_messages(table, "recv")))

    def test_a_lone_file_of_a_high_rank_takes_no_memory_for_those_below(self):
        def program(r):
            r.Comm_rank(rank=4_000_000)
            r.Comm_dup(oldcomm=SELF, newcomm=4)
            r.Irecv(source=ANY, comm=4, request=2)
            r.Send(dest=0, comm=4)
            r.Wait(request=2, status=status(0, 0, 1))

        trace(self.folder, 1, program)
        (self.folder / "t.meta").unlink()
        lone = self.folder / "t-0000.bin"
        self.assertEqual([(row.rank, row.op, row.peer) for row in rows(lone)],
                         [(4_000_000, op, 4_000_000) for op in ("recv", "send")])
        self.assertLess(harness.peak_bytes("cortex-replay", lone), 32 << 20)

    def test_it_cannot_be_told_without_the_other_files(self):
        trace(self.folder, 2, lambda r: r.Send(dest=0) if r.rank else r.Recv(source=ANY))
        (self.folder / "t-0001.bin").unlink()
        self.assertRegex(replay("--ranks", 0, self.folder, status=1).stderr,
                         r"rank 0, call 1 \(MPI_Recv\).*t-0001.bin is missing")
        self.assertEqual([row.peer for row in rows("--partial", self.folder)], ["?"])

    def test_random_programs(self):
        """Each message is sent and received at one point of a common order, so the program runs.
        Receives forget their source or tag, and only a barrier ends a phase."""
        for seed in range(harness.SEED, harness.SEED + 25):
            rng = random.Random(seed)
            size = rng.randint(2, 6)
            phases = [[(*rng.sample(range(size), 2), rng.randrange(3), rng.random() < 0.6)
                       for _ in range(rng.randint(1, 12))] for _ in range(4)]
            forgets = rng.choice(["source", "tag", "both"])

            def program(r):
                for phase in phases:
                    mine = [m for m in phase if r.rank in m[:2]]
                    for i, (source, dest, tag, wild) in enumerate(mine):
                        if r.rank == source:
                            r.Isend(dest=dest, tag=tag, request=2 + i)
                        else:
                            r.Irecv(source=ANY if wild and forgets != "tag" else source,
                                    tag=ANY if wild and forgets != "source" else tag, request=2 + i)
                    r.Waitall(requests=[2 + i for i in range(len(mine))])
                    r.Barrier()

            with self.subTest(seed=seed):
                self.make(size, program)


class Communicators(PlainCase):
    def test_tags_keep_communicators_and_collectives_apart(self):
        tags = [0, 5, 1 << 18, 5 + (1 << 19), (1 << 28) - 1]

        def program(r):
            r.Comm_dup(newcomm=4 + r.rank)
            r.Comm_dup(newcomm=5 - r.rank)
            for comm in (WORLD, 4 + r.rank, 5 - r.rank):
                r.Barrier(comm=comm)
                for tag in tags:
                    r.Sendrecv(dest=1 - r.rank, source=1 - r.rank, sendtag=tag, recvtag=tag,
                               comm=comm)

        self.make(2, program)
        sends = [row for row in rows(self.folder)
                 if (row.rank, row.op) == (0, "send") and row.call != "MPI_Comm_dup"]
        self.assertEqual(len({row.tag for row in sends}), 18)
        self.assertEqual([row.tag for row in sends[1:6]], tags)

    def test_more_communicators_than_contexts(self):
        def program(r):
            r.Comm_dup(newcomm=4)
            for _ in range(2100):
                r.Comm_split(key=-r.rank, newcomm=5)
                r.Barrier(comm=5)
                r.Comm_free(comm=5)
            r.Barrier(comm=4)

        trace(self.folder, 2, program)
        barriers = [row for row in rows(self.folder) if row.call == "MPI_Barrier"]
        self.assertEqual(len({row.comm for row in barriers}), 2101)
        self.assertEqual({row.comm for row in barriers if row.tag == barriers[-1].tag}, {2})
        replay("--check", self.folder)

    def test_a_number_that_an_unrecorded_call_took_over(self):
        def program(r):
            r.Comm_dup(newcomm=4)
            r.Comm_size(comm=4, size=1)
            r.Barrier(comm=4)

        trace(self.folder, 2, program)
        self.assertRegex(replay(self.folder, status=1).stderr, r"call 3 \(MPI_Barrier\).*another")

    def test_a_split_needs_all_files_and_a_copy_does_not(self):
        def program(r):
            r.Comm_dup(newcomm=4)
            r.Barrier(comm=4)
            r.Comm_split(color=r.rank % 2, newcomm=5)
            r.Send(dest=0, comm=5)

        trace(self.folder, 4, program)
        whole = rows("--ranks", 1, self.folder)
        (self.folder / "t-0002.bin").unlink()
        result = replay("--format", "tsv", "--ranks", 1, self.folder, status=1)
        self.assertRegex(result.stderr, r"rank 1, call 3.*MPI_Comm_split.*t-0002.bin is missing")
        self.assertEqual(harness.parse_rows(result.stdout), whole[:-2])
        self.assertEqual(rows("--partial", "--ranks", 1, self.folder)[-1].peer, "?")


class Sizes(PlainCase):
    def test_messages_over_4_gb(self):
        prime = 4294967311

        def program(r):
            r.Bcast(count=2 ** 31 - 1, datatype=DOUBLE)
            r.Type_contiguous(count=2, oldtype=BYTE, newtype=28)
            r.Type_create_struct(blocklengths=[2 ** 31 - 1, 17], displacements=[0, 0],
                                 oldtypes=[28, BYTE], newtype=29)
            r.Sendrecv(sendcount=1, sendtype=29, recvcount=3, recvtype=29, dest=1 - r.rank,
                       source=1 - r.rank)

        expected = [8 * (2 ** 31 - 1), prime, 3 * prime]
        stream = self.make(2, program)
        self.assertEqual([m[3] for event in stream[0] for m in messages_of(event)], expected)
        self.assertEqual([row.bytes for row in rows("--ranks", 0, self.folder)], expected)

    def test_a_type_without_a_constructor(self):
        def program(r):
            r.sizes = [0] * 28 + [16]
            r.Send(count=3, datatype=28)
            r.Type_free(datatype=28)
            r.Send(count=3, datatype=28)

        trace(self.folder, 1, program)
        self.assertIn("size of datatype 28 is not known", replay(self.folder, status=1).stderr)
        self.assertEqual([row.bytes for row in rows("--partial", self.folder)], [48, "?"])


class Threads(PlainCase):
    def test_collectives_that_return_in_different_orders(self):
        def program(r):
            r.Init_thread(provided=4)
            r.Comm_dup(newcomm=4)
            r.Comm_dup(newcomm=5)
            for turn, comm in enumerate([4, 5] if r.rank else [5, 4]):
                r.Allreduce(count=100, datatype=INT, op=SUM, comm=comm, thread=comm - 3,
                            at=(2 + comm / 10, 3 + turn))

        self.make(3, program)

    def test_a_listener_does_not_hold_up_the_other_thread(self):
        def program(r):
            r.Init_thread(provided=4)
            r.Barrier(at=(3, 4))
            r.Send(dest=1 - r.rank, at=(5, 6))
            r.Recv(source=1 - r.rank, thread=1, at=(2, 7))

        calls = [event.call for event in self.make(2, program)[0] if event.call != "MPI_Wtime"]
        self.assertEqual(calls[2:-1], ["MPI_Irecv", "MPI_Sendrecv", "MPI_Send", "MPI_Wait"])

    def test_threads_that_first_show_in_a_message(self):
        def program(r):
            r.Sendrecv(dest=1 - r.rank, source=1 - r.rank, thread=1, at=(2, 3))
            r.Send(dest=1 - r.rank, at=(5, 6))
            r.Recv(source=1 - r.rank, thread=1, at=(4, 7))

        calls = [event.call for event in self.make(2, program)[0] if event.call != "MPI_Wtime"]
        self.assertEqual(calls[1:-1], ["MPI_Sendrecv", "MPI_Irecv", "MPI_Send", "MPI_Wait"])


if __name__ == "__main__":
    harness.main()
