"""Traces as people have them: renamed, moved, incomplete and damaged."""

import gzip
import json
import random
import struct

import harness
from harness import events, replay, rows, run, some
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

    def test_a_missing_rank(self):
        (self.made / "trace-0002.bin").unlink()
        self.assertIn("trace-0002.bin is missing", replay(self.made, status=1).stderr)

    def test_the_wrong_kind_of_file(self):
        other = self.folder / "other"
        for content, cause in ((b"hello\n", "of no known kind"), (b"", "the file is empty"),
                               (gzip.compress(b"hello\n"), "of no known kind")):
            other.write_bytes(content)
            for command in ["cortex-replay"], ["cortex-profile", "tree"]:
                self.assertRegex(run(*command, other, status=1).stderr,
                                 f"(?s)other: .*{cause}. Cortex reads:.*DUMPI.*Caliper.*CUBE")
        self.assertIn("the folder holds no trace", replay(self.folder, status=1).stderr)
        self.assertIn("no such file", replay(self.folder / "absent", status=1).stderr)

    def test_the_right_name_on_the_wrong_content(self):
        (self.made / "trace-0000.bin").write_text("hello")
        self.assertIn("0000.bin: not a DUMPI rank file", replay(self.made, status=1).stderr)
        for content, cause in ((b"hello\n", "line 1: .*key=value"), (b"", "no numprocs"),
                               (b"\r\rnumprocs=99999999999\r", "line 3: .*not a number from 1"),
                               ("numprocs=4".encode("utf-16"), "ASCII or UTF-8")):
            self.meta.write_bytes(content)
            self.assertRegex(replay(self.meta, status=1).stderr, cause)


def as_edited(lines):
    """The same lines as other systems and editors save them."""
    texts = [end.join(lines) + end for end in ("\n", "\r\n", "\r", " \t\n", "\n\n \n", "\n  ")]
    return [text.encode() for text in [*texts, "\ufeff" + texts[1]]]


class Edited(harness.TestCase):
    def each_form(self, name, lines, whole_lines_only=False):
        for content in as_edited(lines) + ([] if whole_lines_only else ["\n".join(lines).encode()]):
            (self.folder / name).write_bytes(content)
            yield self.folder / name

    def senders(self, *options):
        return sorted((row.rank, row.peer) for row in rows(*options, self.folder / "t.meta")
                      if row.op == "send")

    def test_meta_files(self):
        trace(self.folder, 3, lambda r: r.Bcast(count=1, root=0))
        trace(self.folder, 2, lambda r: r.Barrier(), prefix="other")
        for meta in self.each_form("renamed.meta", ["numprocs = 3", "fileprefix\t=\tt"]):
            self.assertEqual({row.rank for row in rows(meta)}, {0, 1, 2})

    def test_node_files(self):
        trace(self.folder, 4, lambda r: r.Bcast(count=1, root=0))
        self.assertEqual(self.senders(), [(0, 1), (0, 2), (2, 3)])
        for nodes in self.each_form("nodes", ["a" * 3000, "b" * 3000] * 2):
            self.assertEqual(self.senders("--nodes", nodes), [(0, 1), (0, 2), (1, 3)])

    def test_settings_files(self):
        trace(self.folder, 4, lambda r: r.Bcast(count=4, root=0))
        lines = ["MPIR_CVAR_BCAST_INTRA_ALGORITHM = scatter_ring_allgather", "# a comment"]
        for settings in self.each_form("settings", lines):
            self.assertIn((3, 0), self.senders("--settings", settings))

    def test_filter_files(self):
        trace(self.folder, 1, lambda r: (r.Barrier(), r.Wtime()))
        for filters in self.each_form("filters", ["__IncludeNone__", '+ "MPI_Barrier" 2']):
            text = run("cortex-profile", "flat", "--region-filters", filters,
                       self.folder / "t.meta").stdout
            self.assertIn("MPI_Barrier", text)
            self.assertNotRegex(text, r"[1-9].*MPI_Wtime")

    def test_cali_files(self):
        lines = ["__rec=node,id=20,attr=8,data=name,parent=3", "__rec=ctx,attr=20,data=a b",
                 *["__rec=ctx,attr=20,data=" + "c" * 1000] * 200]
        for path in self.each_form("run.cali", lines, whole_lines_only=True):
            self.assertEqual(self.names(path), ["a b"] + ["c" * 1000] * 200)

    def test_blanks_and_returns_in_a_cali_value_stay(self):
        path = self.folder / "run.cali"
        path.write_bytes(b"__rec=node,id=20,attr=8,data=name,parent=3\n"
                         b"__rec=ctx,attr=20,data= a\rb\\,c \n")
        self.assertEqual(self.names(path), [" a\rb,c "])

    def test_gzipped_cali_files(self):
        text = b"__rec=node,id=20,attr=8,data=name,parent=3\n__rec=ctx,attr=20,data=%b\n"
        (self.folder / "0.cali").write_bytes(text % b"both")
        (self.folder / "0.cali.gz").write_bytes(gzip.compress(text % b"both"))
        (self.folder / "1.cali").write_bytes(gzip.compress(text % b"plain name"))
        last = self.folder / "2.cali.gz"
        last.write_bytes(gzip.compress(text % b"packed"))
        self.assertEqual(self.names(self.folder), ["both", "plain name", "packed"])
        self.assertEqual(self.names(last), ["packed"])
        last.write_bytes(last.read_bytes()[:-8])
        self.assertIn("cut off", run("cortex-profile", "records", last, status=1).stderr)

    def names(self, path):
        text = run("cortex-profile", "records", "--format", "jsonl", path).stdout
        return [json.loads(line)["name"] for line in text.splitlines()]


class Masks(harness.TestCase):
    def test_any_record_may_lack_its_thread_and_either_time(self):
        chance, rank, expected = random.Random(harness.SEED), Rank(0, 1), []
        for index in range(200):
            rank.Comm_rank(rank=index)
            number, arguments = rank.records[-1][:2], rank.records[-1][29:]
            mask, prefix, shown = 0, b"", [("0.000000000",) * 2] * 2
            if thread := chance.choice([0, 7]):
                mask, prefix = 0x40, struct.pack(">H", thread)
            for clock, bit in enumerate((0x04, 0x08)):
                if chance.random() < 0.6:
                    second, fractions = index // 10 + clock, chance.sample(range(10 ** 9), 2)
                    mask |= bit
                    prefix += b"".join(struct.pack(">HI", second, part) for part in fractions)
                    shown[clock] = [f"{second}.{part:09}" for part in fractions]
            rank.records[-1] = number + bytes([mask]) + prefix + arguments
            enters, returns = (f"at walltime {wall}, cputime {cpu} seconds in thread {thread}."
                               for cpu, wall in zip(*shown))
            expected += [f"MPI_Comm_rank entering {enters}", "MPI_Comm comm=2 (MPI_COMM_WORLD)",
                         f"int rank={index}", f"MPI_Comm_rank returning {returns}"]
        text = run("cortex-dump", save(self.folder, [rank]) / "t-0000.bin").stdout
        self.assertEqual(text.splitlines(), expected)


class Damage(harness.TestCase):
    def test_a_cut_anywhere_gives_the_whole_records_before_it(self):
        rank = Rank(0, 1)
        rank.Init(argv=["a", "bc"])
        rank.Waitall(requests=[1, 1])
        rank.Finalize()
        whole, path = rank.file(), self.folder / "cut.bin"
        ends = [16 + len(b"".join(rank.records[:n + 1])) for n in range(3)]
        for length in some([*range(ends[-1] + 4), len(whole) - 1]):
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
            for _ in some(range(25)):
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
