"""--from and --until."""

import goal
import harness
from harness import replay, rows
from tracefile import trace


def late_receiver(r):
    """Rank 0 sends n bytes n seconds after MPI_Init, and rank 1 asks for all five at the end."""
    for n in range(1, 6):
        if r.rank == 0:
            r.Isend(count=n, dest=1, request=1 + n, at=(1.002 + n, 1.002 + n))
        else:
            r.Recv(count=10 * n, source=0, at=(10 + n, 10 + n))
    if r.rank == 0:
        r.Waitall(requests=[2, 3, 4, 5, 6])


class Window(harness.TestCase):
    def test_a_receive_goes_with_its_send(self):
        source = trace(self.folder, 2, late_receiver)
        for options, sizes in (("--from 2 --until 4", [2, 3, 20, 30]), ("--from 4.5", [5, 50]),
                               ("--until 1.5", [1, 10]), ("--from 9", []),
                               ("--from 4.5 --ranks 1", [50])):
            self.assertEqual([row.bytes for row in rows(source, *options.split())], sizes)

    def test_computation_outside_is_dropped(self):
        text = replay("-f", "goal", "--from", 1.5, "--until", 3.25,
                      trace(self.folder, 2, late_receiver)).stdout
        self.assertEqual(goal.finish_times(text), [1750000000 + 2 + 3] * 2)

    def test_the_parts_of_a_real_trace_run_and_add_up(self):
        source = harness.data("dumpi", "lulesh-8")
        whole = rows(source)
        times = [float(row.time) for row in whole if row.rank == 0]
        third = (times[-1] - times[0]) / 3
        parts = []
        for window in (("--until", third), ("--from", third, "--until", 2 * third),
                       ("--from", 2 * third)):
            part = rows(source, *window)
            self.assertTrue(0 < len(part) < len(whole))
            parts += part
            replay("-f", "dumpi", "-o", self.folder, source, *window)
            self.assertIn(f" {len(part) // 2} messages", replay("--check", self.folder).stdout)
        self.assertCountEqual(parts, whole)

    def test_wrong_windows(self):
        source = self.synth("stencil")
        for options in ("--from 2 --until 1", "--from soon", "--until -1"):
            self.assertIn(options.split()[0], replay(*options.split(), source, status=2).stderr)


if __name__ == "__main__":
    harness.main()
