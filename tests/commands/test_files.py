"""Traces as people have them: renamed, moved, incomplete and damaged."""

import gzip
import random
import struct

import harness
from harness import events, replay, rows, run
from tracefile import MAGIC, Rank, save, trace


class Finding(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.made = self.synth("fft", "--ranks", 4, "--steps", 1, name="a run")
        self.meta = self.made / "trace.meta"
        self.expected = rows(self.made)

    def rename(self, pattern):
        for rank in range(4):
            (self.made / f"trace-{rank:04}.bin").rename(self.made / pattern.format(rank))

    def assert_found(self, *paths):
        for path in paths:
            self.assertEqual(rows(path), self.expected, path)

    def test_every_name_of_a_trace(self):
        self.assert_found(self.meta, f"{self.made}/", self.made / "trace", self.made / "trace-")
        self.assertEqual(rows(".", cwd=self.made), self.expected)
        self.assertEqual(rows("trace.meta", cwd=self.made), self.expected)

    def test_a_meta_file_from_windows(self):
        self.meta.write_bytes(b"\xef\xbb\xbf NumProcs = 4 \r\n\r\nFILEPREFIX=trace\r\nuser=\xe9")
        self.assert_found(self.made)

    def test_a_stale_prefix(self):
        self.meta.write_text("numprocs=4\nfileprefix=/gone/away/old\n")
        self.assert_found(self.made)
        self.rename("old-{:04}.bin")
        self.assert_found(self.made, self.made / "old")
        self.assertEqual(rows(self.made / "old-0002.bin"), rows("--ranks", 2, self.made))

    def test_renamed_rank_files(self):
        self.rename("Other-{}.BIN")
        self.assert_found(self.made)

    def test_no_meta_file(self):
        self.meta.unlink()
        self.assert_found(self.made, self.made / "trace")
        (self.made / "trace-0003.bin").unlink()
        self.assertIn("trace-0003.bin is missing", replay(self.made, status=1).stderr)

    def test_two_runs_in_one_folder(self):
        trace(self.made, 2, lambda r: r.Barrier(), prefix="second")
        self.assertRegex(replay(self.made, status=1).stderr, r"second.meta\n.*trace.meta")
        self.assert_found(self.meta)

    def test_swapped_rank_files(self):
        first, second = self.made / "trace-0001.bin", self.made / "trace-0002.bin"
        contents = first.read_bytes(), second.read_bytes()
        first.write_bytes(contents[1])
        second.write_bytes(contents[0])
        self.assertIn("another rank", replay(self.made, status=1).stderr)

    def test_the_wrong_kind_of_file(self):
        other = self.folder / "other"
        for content, cause in ((b"hello\n", "neither a DUMPI rank file"), (b"", "no numprocs"),
                               (b"numprocs=99999999999\n", "not a number from 1")):
            other.write_bytes(content)
            self.assertIn(cause, replay(other, status=1).stderr)
        self.assertIn("no such file", replay(self.folder / "absent", status=1).stderr)
        rank = self.made / "trace-0000.bin"
        rank.write_bytes(gzip.compress(rank.read_bytes()))
        self.assertIn("compressed", replay(self.made, status=1).stderr)


class Damage(harness.TestCase):
    def test_a_cut_anywhere_gives_the_whole_records_before_it(self):
        rank = Rank(0, 1)
        rank.Init(argv=["a", "bc"])
        rank.Waitall(requests=[1, 1])
        rank.Finalize()
        whole, path = rank.file(), self.folder / "cut.bin"
        ends = [16 + len(b"".join(rank.records[:n + 1])) for n in range(3)]
        for length in [*range(ends[-1] + 4), len(whole) - 1]:
            path.write_bytes(whole[:length])
            result = run("cortex-dump", path, status=1)
            self.assertEqual(result.stdout.count("returning"), sum(end <= length for end in ends))
            self.assertIn("cut short" if length else "empty", result.stderr)

    def test_other_ranks_are_still_delivered(self):
        trace(self.folder, 3, lambda r: r.Barrier())
        (self.folder / "t-0001.bin").write_bytes(MAGIC)
        result = replay("--format", "tsv", self.folder, status=1)
        self.assertEqual({row.rank for row in harness.parse_rows(result.stdout)}, {0, 2})
        self.assertIn("note: ", replay("--partial", self.folder).stderr)

    def test_impossible_records(self):
        prefix = struct.pack(">HB", 32, 0)  # MPI_Startall, without times
        for record, cause in ((struct.pack(">HB", 999, 0), "no known kind"),
                              (prefix + struct.pack(">ii", 1, -1), "negative length"),
                              (prefix + struct.pack(">ii", 1, 2 ** 31 - 1), "past the end")):
            rank = Rank(0, 1)
            rank.Init()
            rank.records.append(record)
            self.assertRegex(replay(save(self.folder, [rank]), status=1).stderr,
                             f"t-0000.bin: call 1, at byte 49, .*{cause}")

    def test_a_record_longer_than_the_buffer(self):
        numbers = list(range(100000))
        trace(self.folder, 1, lambda r: r.Startall(requests=numbers))
        self.assertEqual(events("none", self.folder)[0][1].requests, numbers)

    def test_time_wraps_but_steps_back_too(self):
        times = [(60000, 60001), (65535.5, 65536.5), (65530, 65536.25), (80000, 120000)]

        def program(r):
            for thread, at in enumerate(times):
                r.Wtime(at=at, thread=thread)

        r = Rank(0, 1)
        program(r)
        self.assertEqual([(event.start / 1e9, event.stop / 1e9)
                          for event in events("none", save(self.folder, [r]))[0]], times)

    def test_random_damage_ends_in_order(self):
        rng = random.Random(harness.SEED)
        for pattern in ("box", "fft", "sweep", "workers"):
            made = self.synth(pattern, "--ranks", 4, "--steps", 2, name=pattern)
            path = made / "trace-0001.bin"
            whole = path.read_bytes()
            for _ in range(25):
                damaged = bytearray(whole)
                for _ in range(rng.randint(1, 4)):
                    at = rng.randrange(len(whole) - 2500) if rng.random() < 0.8 else -rng.randint(
                        1, 200)
                    damaged[at] = rng.choice([0, 1, 2, 4, 127, 255, rng.randrange(256)])
                path.write_bytes(damaged)
                for command in (["cortex-dump", "-a", path], ["cortex-replay", "--check", made],
                                ["cortex-replay", "--partial", "--format", "summary", made]):
                    result = run(*command, status=None, text=False)
                    self.assertTrue(result.returncode == 0 or result.stderr)


if __name__ == "__main__":
    harness.main()
