"""--check on traces that are broken on purpose."""

import random
from collections import defaultdict

import harness
from harness import SEED, replay
from tracefile import INT, MAX, SUM, trace


def random_programs(chance, size, most_messages=60):
    """Lists of calls that run, if they are not mixed up afterwards. A call is a collective without
    messages, a wait for earlier calls, or the posts (sending, peer, tag, bytes) of one."""
    programs = [[] for _ in range(size)]
    unawaited = [[] for _ in range(size)]
    for _ in range(chance.randrange(1, most_messages)):
        ends, tag, count = chance.sample(range(size), 2), chance.randrange(2), chance.randrange(3)
        for sending, rank in zip((True, False), ends):
            post = (sending, ends[sending], tag, count + (not sending) * chance.randrange(2))
            request = 2 + len(programs[rank]) if chance.random() < 0.6 else None
            programs[rank].append(("post", post, request))
            unawaited[rank] += [request] if request else []
            if unawaited[rank] and chance.random() < 0.3:
                chance.shuffle(unawaited[rank])
                keep = chance.randrange(len(unawaited[rank]))
                programs[rank].append(("wait", unawaited[rank][keep:]))
                del unawaited[rank][keep:]
        if chance.random() < 0.3:
            for program in programs:
                program.append(("bcast",))
    return [[*program, ("wait", rest)] for program, rest in zip(programs, unawaited)]


def mix_up(chance, program):
    """Moves a call to an earlier place, though no wait before a request of its own."""
    call = program.pop(place := chance.randrange(len(program)))
    made = [i + 1 for i, other in enumerate(program)
            if call[0] == "wait" and other[0] == "post" and other[2] in call[1]]
    program.insert(chance.randint(max(made, default=0), place), call)


def run_unbuffered(programs):
    """The number of messages, or None if the programs do not run to the end."""
    queues, unmet, messages = defaultdict(list), set(), 0
    places, awaited = [0] * len(programs), [set() for _ in programs]
    while ready := [rank for rank, program in enumerate(programs)
                    if places[rank] < len(program) and not awaited[rank] & unmet]:
        rank = ready[0]
        kind, *details = programs[rank][places[rank]]
        places[rank] += 1
        awaited[rank] = {(rank, request) for request in details[0]} if kind == "wait" else set()
        if kind == "post":
            (sending, peer, tag, count), request = details
            awaited[rank] = set() if request else {(rank, None)}
            if partners := queues[not sending, peer, rank, tag]:
                partner, other = partners.pop(0)
                if count > other if sending else other > count:
                    return None
                unmet.remove(partner)
                messages += 1
            else:
                queues[sending, rank, peer, tag].append(((rank, request), count))
                unmet.add((rank, request))
    return None if unmet else messages


def make_calls(rank, program):
    for kind, *details in program:
        if kind == "bcast":
            rank.Bcast(count=0)
        elif kind == "wait":
            rank.Waitall(count=len(details[0]), requests=details[0])
        else:
            (sending, peer, tag, count), request = details
            name = ("Recv", "Ssend", "Irecv", "Issend")[sending + 2 * bool(request)]
            getattr(rank, name)(count=count, tag=tag, **{"dest" if sending else "source": peer},
                                **({"request": request} if request else {}))


class Check(harness.TestCase):
    def findings(self, size, program, status=1):
        return replay("--check", trace(self.folder, size, program), status=status).stderr

    def ring(self, r, sends=True, receives=True, room=8):
        if receives:
            r.Irecv(count=room, source=(r.rank - 1) % r.size, request=2)
        if sends:
            r.Send(count=8, dest=(r.rank + 1) % r.size)
        r.Wait(request=2 if receives else 1)
        r.Barrier()

    def test_a_sound_ring(self):
        self.assertEqual(self.findings(5, self.ring, status=0), "")

    def test_a_dropped_send(self):
        found = self.findings(5, lambda r: self.ring(r, sends=r.rank != 2))
        self.assertRegex(found.splitlines()[0],
                         r"unmatched receive: rank 3, call 1 \(MPI_Irecv\).*rank 2 never sends")
        self.assertEqual(found.count("unmatched"), 1)

    def test_a_dropped_receive(self):
        found = self.findings(5, lambda r: self.ring(r, receives=r.rank != 2))
        self.assertRegex(found, r"unmatched send: rank 1, call 2 \(MPI_Send\).*rank 2 never")
        self.assertEqual(found.count("unmatched"), 1)

    def test_an_oversized_message(self):
        self.assertRegex(self.findings(5, lambda r: self.ring(r, room=4 if r.rank == 4 else 8)),
                         r"rank 3, call 2 \(MPI_Send\) sends 8 bytes, but rank 4, call 1 .* for 4")

    def test_a_swapped_root(self):
        for culprit in range(5):
            found = self.findings(5, lambda r: r.Bcast(count=8, root=1 + (r.rank == culprit)))
            self.assertRegex(found.splitlines()[0],
                             rf"disagree: rank {culprit}, call 1 \(MPI_Bcast\) has root 2, against")
            self.assertEqual(found.count("disagree"), 1)

    def test_other_disagreements(self):
        def reduce(r, count=1, op=SUM):
            r.Allreduce(count=count, datatype=INT, op=op)

        for odd, finding in ((lambda r: r.Barrier(), "is another collective"),
                             (lambda r: reduce(r, count=2), "has 8 bytes, against 4"),
                             (lambda r: reduce(r, op=MAX), "has another operation"),
                             (lambda r: None, "makes no call")):
            found = self.findings(4, lambda r: odd(r) if r.rank == 1 else reduce(r))
            self.assertRegex(found.splitlines()[0], f"disagree: rank 1.* {finding}")

    def test_cycles(self):
        def receive_first(r):
            if r.rank > 0:
                r.Recv(source=1 + r.rank % 3)
                r.Send(dest=1 + (r.rank + 1) % 3)

        def send_synchronously(r):
            r.Ssend(dest=1 - r.rank)
            r.Recv(source=1 - r.rank)

        found = self.findings(4, receive_first)
        self.assertIn("deadlock", found)
        self.assertNotIn("rank 0", found)
        for rank in (1, 2, 3):
            self.assertIn(f"rank {rank}, call 1 (MPI_Recv) waits to receive from rank "
                          f"{1 + rank % 3}", found)
        self.assertRegex(self.findings(2, send_synchronously), r"deadlock:\n.*MPI_Ssend")

    def test_relying_on_buffering_is_no_failure(self):
        def send_first(r):
            r.Send(count=1 << 20, dest=(r.rank + 1) % r.size)
            r.Recv(count=1 << 20, source=(r.rank - 1) % r.size)

        self.assertRegex(self.findings(20, send_first, status=0),
                         r"relies on MPI buffering.*up to 1048576 bytes.*\n.*call 1 \(MPI_Send\)")

    def test_a_long_run_that_relies_on_buffering(self):
        """Each step has six halos and three rounds of the Allreduce for each rank."""
        made = self.synth("eager", "--ranks", 8, "--steps", 1000)
        self.assertIn(f" {8 * 1000 * (6 + 3)} messages, where sends are buffered",
                      replay("--check", made).stdout)

    def test_a_line_of_ranks_that_all_send_first(self):
        """Each pair of neighbours is a cycle, to which all ranks before them lead."""
        def program(r):
            neighbours = [rank for rank in (r.rank - 1, r.rank + 1) if 0 <= rank < r.size]
            for _ in range(3):
                for rank in neighbours:
                    r.Send(dest=rank)
                for rank in neighbours:
                    r.Recv(source=rank)

        self.assertIn(f" {3 * 2 * 99} messages, where sends are buffered",
                      replay("--check", trace(self.folder, 100, program)).stdout)

    def expect_verdict_of_model(self, case, programs):
        """Tells whether the programs run."""
        made = trace(self.folder / str(case), len(programs),
                     lambda rank: make_calls(rank, programs[rank.rank]))
        messages = run_unbuffered(programs)
        writing = ("-f", "dumpi", "-o", made / "out") * (case % 2)
        said = replay("--check", f"-j{1 + case % 3}", *writing, made,
                      status=int(messages is None)).stdout
        self.assertEqual((made / "out").exists(), bool(writing) and messages is not None)
        if not writing and messages is not None:
            self.assertIn(f" {messages} messages, none", said)
        return messages is not None

    def test_random_programs_get_the_verdict_of_a_model(self):
        chance, verdicts = random.Random(SEED), set()
        for case in range(60):
            programs = random_programs(chance, chance.randint(2, 5))
            for _ in range(chance.randrange(3)):
                mix_up(chance, chance.choice(programs))
            verdicts.add(self.expect_verdict_of_model(case, programs))
        self.assertEqual(len(verdicts), 2)

    def test_long_loops_with_one_odd_step(self):
        chance, verdicts = random.Random(SEED), set()
        for case in range(16):
            size, count = chance.randint(2, 3), chance.randrange(300, 700)
            usual, odd = (random_programs(chance, size, 4) for _ in range(2))
            if case % 4 == 3:
                odd = [list(program) for program in usual]
                odd[-1].insert(0, ("post", (True, 0, 7, 1), None))
            steps = [usual] * count
            steps[chance.randrange(count // 2, count)] = odd
            verdicts.add(self.expect_verdict_of_model(
                case, [[call for step in steps for call in (*step[rank], ("bcast",))]
                       for rank in range(size)]))
        self.assertEqual(len(verdicts), 2)

    def test_one_oversized_message_at_any_step_of_a_loop(self):
        for odd in (0, 60, 61, 62, 120, 121, 180, 181, 239, 240, 241):
            def program(r):
                for step in range(242):
                    self.ring(r, room=4 if (r.rank, step) == (1, odd) else 8)

            self.assertIn(f"rank 1, call {1 + 4 * odd} (MPI_Irecv)", self.findings(2, program))

    def test_loops_of_any_length_have_all_their_messages(self):
        """Each step has six halos and three rounds of the Allreduce for each rank."""
        for steps in (121, 122, 181, 182, 242, 362, 363, 4000):
            made = self.synth("stencil", "--ranks", 8, "--steps", steps)
            for threads in (1, 2):
                self.assertIn(f" {8 * steps * (6 + 3)} messages, none",
                              replay("--check", f"-j{threads}", made).stdout)

    def test_nothing_is_written_after_a_failed_check(self):
        trace(self.folder, 1, lambda r: r.Send())
        replay("--check", "-o", self.folder / "out", self.folder, status=1)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    harness.main()
