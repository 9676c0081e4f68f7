"""Wildcard receives without statuses, where the earliest send is the wrong choice."""

import collections
import itertools
import random

import harness
from harness import SEED, replay, rows, some
from tracefile import ANY, trace

NOBODY = -1  # MPICH's MPI_PROC_NULL, which looks like MPI_ANY_SOURCE

Message = collections.namedtuple("Message", "source dest tag size asked_source asked_tag")


def random_phases(rng, size):
    """Receives forget their source, their tag or both, and have just the room that they need."""
    def message():
        (source, dest), tag = rng.sample(range(size), 2), rng.randrange(3)
        return Message(source, dest, tag, rng.choice(sizes), rng.choice([source, ANY]),
                       rng.choice([tag, tag, ANY]))

    sizes = rng.choice([[8], [8, 80, 800]])
    return [[message() for _ in range(rng.randint(1, 12))] for _ in range(4)]


def racing(phases, blocking):
    """Each message is sent and received at one point of a common order, so the program runs."""
    def program(r):
        for phase in phases:
            mine = [m for m in phase if r.rank in (m.source, m.dest)]
            for i, m in enumerate(mine):
                more = {"count": m.size} | ({} if blocking else {"request": 2 + i})
                if r.rank == m.source:
                    (r.Send if blocking else r.Isend)(dest=m.dest, tag=m.tag, **more)
                else:
                    receive = r.Recv if blocking else r.Irecv
                    receive(source=m.asked_source, tag=m.asked_tag, **more)
            if not blocking:
                r.Waitall(requests=[2 + i for i in range(len(mine))])
            r.Barrier()
    return program


def one_receive_too_early(r):
    if r.rank == 0:
        for _ in range(3):
            r.Recv(source=ANY)
    else:
        r.Send(dest=0)
    r.Barrier()
    if r.rank == 1:
        r.Send(dest=0)


class Pairing(harness.TestCase):
    def received(self, size, program):
        """The sender and tag of each receive, by rank."""
        made = trace(self.folder / str(size), size, program)
        self.verdict = replay("--check", made).stdout
        by_rank = [[] for _ in range(size)]
        for row in rows(made):
            if (row.op, row.algorithm) == ("recv", "-"):
                by_rank[row.rank].append((row.peer, row.tag))
        return by_rank

    def assert_served(self, size, serve, ask):
        """Rank 0 hears from all others in a random order, which the clocks do not show."""
        rng = random.Random(SEED)
        rounds = [list(zip(rng.sample(range(1, size), size - 1), rng.sample(range(9, 999), size)))
                  for _ in range(3000 // size)]

        def program(r):
            for clients in rounds:
                for client, length in clients:
                    if r.rank == 0:
                        serve(r, client, length)
                    elif r.rank == client:
                        ask(r, length)
                r.Barrier()

        senders = [sender for sender, _ in self.received(size, program)[0]]
        expected = [client for clients in rounds for client, _ in clients]
        self.assertTrue(senders[::len(senders) // len(expected)] == expected)
        self.assertIn("none of them buffered", self.verdict)

    def test_a_receive_of_the_size_that_a_probe_has_found(self):
        for size in 5, 100:
            self.assert_served(size, lambda r, _, length: r.Recv(source=ANY, count=length),
                               lambda r, length: r.Send(dest=0, count=length))

    def test_a_header_and_then_the_rest_from_the_same_rank(self):
        def serve(r, client, length):
            r.Recv(source=ANY, count=8)
            r.Recv(source=client, count=length, tag=tag)

        def ask(r, length):
            r.Send(dest=0, count=8)
            r.Send(dest=0, count=length, tag=tag)

        for size, tag in (5, 0), (5, 1), (100, 0):
            self.assert_served(size, serve, ask)

    def test_an_answer_after_a_wait(self):
        def serve(r, client, _):
            r.Irecv(source=ANY, tag=ANY, request=2)
            r.Wait(request=2)
            r.Send(dest=client)

        def ask(r, _):
            r.Irecv(source=0, request=2)
            r.Isend(dest=0, request=3)
            r.Waitall(requests=[2, 3])

        self.assert_served(5, serve, ask)

    def test_a_server_that_keeps_three_receives_posted(self):
        clients = random.Random(SEED).choices(range(1, 6), k=1000)

        def program(r):
            for _ in range(clients.count(r.rank)):
                r.Send(dest=0)
                r.Recv(source=0, tag=ANY)
            if r.rank > 0:
                return
            for request in 2, 3, 4:
                r.Irecv(source=ANY, request=request)
            for i, client in enumerate(clients):
                r.Waitany(requests=[2, 3, 4], index=i % 3)
                r.Irecv(source=ANY, request=2 + i % 3)
                r.Send(dest=client)
            for request in 2, 3, 4:
                r.Cancel(request=request)
                r.Wait(request=request)

        self.assertTrue([sender for sender, _ in self.received(6, program)[0]] == clients)
        self.assertIn("none of them buffered", self.verdict)

    def test_any_tag_at_the_ends_of_a_line(self):
        def program(r):
            left, right = r.rank - 1, r.rank + 1 if r.rank < 3 else NOBODY
            for _ in range(300):
                r.Sendrecv(dest=right, sendtag=1, source=left, recvtag=ANY)
                r.Sendrecv(dest=left, sendtag=2, source=right, recvtag=ANY)

        self.assertEqual(self.received(4, program), [[(1, 2)] * 300, [(0, 1), (2, 2)] * 300,
                                                     [(1, 1), (3, 2)] * 300, [(2, 1)] * 300])
        self.assertEqual({row.index % 2 for row in rows(self.folder / "4")
                          if (row.rank, row.op) == (0, "recv")}, {0})

    def test_null_sources_with_any_tag_beside_real_wildcards(self):
        def program(r):
            for _ in range(100):
                r.Irecv(source=NOBODY, tag=ANY, request=2)
                r.Irecv(source=1 - r.rank, tag=ANY, request=3)
                r.Isend(dest=1 - r.rank, tag=1, request=4)
                r.Waitall(requests=[2, 3, 4])
                r.Barrier()
                r.Send(dest=0, tag=9) if r.rank else r.Recv(source=ANY, tag=9)

        self.assertEqual(self.received(2, program), [[(1, 1), (1, 9)] * 100, [(0, 1)] * 100])
        self.assertEqual([row.index for row in rows(self.folder / "2")
                          if (row.rank, row.call) == (0, "MPI_Irecv")], list(range(2, 600, 6)))

    def test_null_borders_and_a_gather_with_the_same_tag(self):
        def program(r):
            def neighbour(step):
                return r.rank + step if 0 <= r.rank + step < r.size else NOBODY

            def post(call, **arguments):
                index = getattr(r, call)(**arguments)
                if arguments["source"] != NOBODY:
                    real.append((r.rank, index))

            for step in range(1, 41):
                for request, way in (2, 1), (4, -1):
                    source, dest = neighbour(-way), neighbour(way)
                    if call == "Sendrecv":
                        post(call, source=source, recvcount=80, dest=dest, sendcount=80)
                    elif call == "Recv":
                        r.Send(dest=dest, count=80)
                        post(call, source=source, count=80)
                    else:
                        post(call, source=source, count=80, request=request)
                        r.Isend(dest=dest, count=80, request=request + 1)
                if call == "Irecv":
                    r.Waitall(requests=[2, 3, 4, 5])
                if step % period == 0:
                    if r.rank > 0:
                        r.Send(dest=0, count=length)
                    else:
                        real.extend((0, r.Recv(source=ANY, count=length)) for _ in range(size - 1))
                    r.Barrier()

        for call, size, length, period in some(itertools.product(
                ("Sendrecv", "Recv", "Irecv"), (2, 5), (8, 80, 800), (1, 40))):
            with self.subTest(call=call, size=size, length=length, period=period):
                real = []
                table = rows("--check", trace(self.folder / str(size), size, program))
                self.assertTrue([(row.rank, row.index) for row in table
                                 if (row.op, row.algorithm) == ("recv", "-")] == real)

    def test_a_message_that_a_named_receive_needs_before_a_barrier(self):
        def program(r):
            if r.rank == 0:
                r.Recv(source=ANY)
                r.Recv(source=1)
            else:
                r.Send(dest=0, at=(1 + r.rank, 9))
            r.Barrier()
            if r.rank < 2:
                r.Send(dest=0) if r.rank else r.Recv(source=ANY)

        self.assertEqual(self.received(3, program)[0], [(2, 0), (1, 0), (1, 0)])

    def assert_allowed(self, messages, received):
        """In the order of their posting, each receive takes its sender's oldest that fits."""
        left = list(messages)
        for wanted, (source, tag) in zip(messages, received, strict=True):
            self.assertIn(wanted.asked_source, (source, ANY))
            oldest = next(m for m in left
                          if m.source == source and wanted.asked_tag in (m.tag, ANY))
            self.assertEqual(tag, oldest.tag)
            self.assertLessEqual(oldest.size, wanted.size)
            left.remove(oldest)

    def test_random_races(self):
        for seed in some(range(SEED, SEED + 60)):
            rng = random.Random(seed)
            size = rng.randint(2, 6)
            phases = random_phases(rng, size)
            with self.subTest(seed=seed):
                for rank, got in enumerate(self.received(size, racing(phases, seed % 2))):
                    self.assert_allowed([m for phase in phases for m in phase if m.dest == rank],
                                        got)

    def assert_follows_times(self, size, events, hosts, from_share=0):
        """Events are (rank, "Send" or "Recv", peer, start, stop) on one clock, in microseconds.
        Ranks leave MPI_Init far apart, and each host's clock has an offset and a drift."""
        rng = random.Random(SEED)
        clocks = [(rng.uniform(1, 900), 1 + rng.uniform(-1e-5, 1e-5)) for _ in range(hosts)]
        leaves = [rng.uniform(-2000, 0) for _ in range(size)]

        def program(r):
            def at(*times):
                return [offset + rate * time / 1e6 for time in times]

            offset, rate = clocks[r.rank % hosts]
            r.host = f"node{r.rank % hosts}"
            r.records.clear()
            r.Init(at=at(-3000, leaves[r.rank]))
            for rank, call, peer, *times in events:
                if rank == r.rank and call == "Send":
                    r.Send(dest=peer, at=at(*times))
                elif rank == r.rank:
                    r.Recv(source=ANY, at=at(*times))

        for rank, got in enumerate(self.received(size, program)):
            true = [(peer, 0) for own, call, peer, *_ in events if (own, call) == (rank, "Recv")]
            first = int(from_share * len(true))
            self.assertTrue(got[first:] == true[first:], rank)

    def test_a_server_that_answers_in_batches(self):
        """Clocks of different hosts are aligned after a few answers."""
        rng, events = random.Random(SEED), []
        for step in range(300):
            clients, now = rng.sample(range(1, 8), rng.randint(1, 7)), 1000 * step
            for i, client in enumerate(clients):
                asks = now + 50 * i
                events += [(client, "Send", 0, asks, asks + 1), (0, "Recv", client, asks, asks + 5)]
            for i, client in enumerate(reversed(clients)):
                told = now + 500 + 10 * i
                events += [(0, "Send", client, told, told + 1),
                           (client, "Recv", 0, now + 400, told + 5)]
        self.assert_follows_times(8, events, hosts=1)
        self.assertIn("none of them buffered", self.verdict)
        for hosts in 3, 8:
            self.assert_follows_times(8, events, hosts, from_share=0.1)

    def test_a_sender_that_has_yet_to_choose(self):
        """Ranks 2 and 3 report to 1. Then 1 reports to 0, before or after 4 does."""
        rng, events = random.Random(SEED), []
        for now in range(0, 100_000, 1000):
            for sender, dest in rng.sample([(2, 1), (3, 1)], 2) + rng.sample([(1, 0), (4, 0)], 2):
                now += 10
                events += [(sender, "Send", dest, now, now + 1),
                           (dest, "Recv", sender, now, now + 5)]
        self.assert_follows_times(5, events, hosts=1)

    def test_a_sender_that_mpi_did_not_hold_up(self):
        events = [(1, "Send", 2, 10, 11), (1, "Send", 0, 20, 21), (2, "Send", 0, 30, 31),
                  (0, "Recv", 1, 0, 25), (0, "Recv", 2, 26, 35), (2, "Recv", 1, 40, 41)]
        self.assert_follows_times(3, events, hosts=1)

    def test_no_pairing_runs(self):
        said = replay("--check", trace(self.folder, 3, one_receive_too_early), status=1).stderr
        self.assertIn("no pairing of the wildcard receives was found", said)
        self.assertIn("deadlock", said)
        self.assertIn("rank 0, call 1 (MPI_Recv): no status says",
                      replay("--format=tsv", self.folder, status=1).stderr)
        self.assertEqual(sorted(row.peer for row in rows(self.folder, "--partial")
                                if row.call == "MPI_Recv"), [1, 1, 2])

    def test_a_program_that_needs_to_leave_a_collective_early(self):
        """MPI does not promise that, but MPICH does it."""
        def program(r):
            if r.rank == 0:
                r.Recv(source=ANY)
                r.Recv(source=ANY)
            r.Reduce(count=1)
            if r.rank > 0:
                r.Send(dest=0, at=(1 + r.rank, 9))

        self.assertEqual(self.received(3, program)[0], [(1, 0), (2, 0)])


if __name__ == "__main__":
    harness.main()
