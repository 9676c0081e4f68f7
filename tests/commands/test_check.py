"""--check on traces that are broken on purpose."""

import harness
from harness import replay
from tracefile import INT, MAX, SUM, trace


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

    def test_nothing_is_written_after_a_failed_check(self):
        trace(self.folder, 1, lambda r: r.Send())
        replay("--check", "-o", self.folder / "out", self.folder, status=1)
        self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    harness.main()
