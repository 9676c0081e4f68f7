"""cortex-profile, on DUMPI traces whose times follow from arithmetic."""

import collections
import gzip
import json
import random
import re
import statistics

import harness
from harness import data, run
from tracefile import DOUBLE, Rank, save, trace

F, G = 0xf, 0xa


def profile(*arguments, **options):
    return run("cortex-profile", *arguments, **options)


def sheet(*arguments, **options):
    lines = profile("--format=jsonl", *arguments, **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def recursive(rank):
    """f takes 20 s: a send of rank + 1 s, and g for 10 s, in which f takes 4 s again."""
    rank.Function_enter(fn=F, at=(10, 10))
    rank.Send(count=3, datatype=DOUBLE, at=(10, 11 + rank.rank))
    rank.Function_enter(fn=G, at=(15, 15))
    rank.Function_enter(fn=F, at=(16, 16))
    rank.Function_exit(fn=F, at=(20, 20))
    rank.Function_exit(fn=G, at=(25, 25))
    rank.Function_exit(fn=F, at=(30, 30))


class Commands(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.trace = trace(self.folder / "t", 3, recursive)

    def test_table(self):
        lines = profile("table", "-f", "tsv", "-m", "time", self.trace).stdout.splitlines()
        self.assertEqual([line.split("\t") for line in lines], [row.split() for row in (
            "metric node parent name exclusive inclusive", "time 0 - MPI_Init 0.003 0.003",
            "time 1 - 0xf 24 60", "time 2 1 MPI_Send 6 6", "time 3 1 0xa 18 30",
            "time 4 3 0xf 12 12", "time 5 - MPI_Finalize 0.003 0.003")])
        self.assertEqual({row["metric"] for row in sheet("table", self.trace)},
                         {"time", "visits", "bytes"})

    def test_locations_and_ranks(self):
        rows = sheet("find", "MPI_Send", "--per-location", self.trace)
        self.assertEqual([(row["path"], row["location"], row["inclusive"]) for row in rows],
                         [("0xf > MPI_Send", rank, rank + 1) for rank in range(3)])
        self.assertEqual(sheet("find", "MPI_Send", "--ranks=0,2", self.trace)[0]["inclusive"], 4)

    def test_tree_is_heaviest_first_within_its_limits(self):
        def names(*options):
            return [row["name"] for row in sheet("tree", *options, self.trace)]

        self.assertEqual(names(), ["0xf", "0xa", "0xf", "MPI_Send", "MPI_Init", "MPI_Finalize"])
        self.assertEqual(names("--depth=2", "--threshold=1"), ["0xf", "0xa", "MPI_Send"])
        send = sheet("tree", self.trace)[3]
        self.assertEqual((send["min"], send["mean"], send["max"]), (1, 2, 3))
        self.assertAlmostEqual(send["deviation"], statistics.pstdev([1, 2, 3]))

    def test_text_is_aligned(self):
        _, header, *lines = profile("tree", self.trace).stdout.splitlines()
        column = header.index("name")
        self.assertEqual([line[column:] for line in lines[:4]],
                         ["0xf", "  0xa", "    0xf", "  MPI_Send"])

    def test_flat_counts_recursion_once(self):
        self.assertEqual([(row["name"], row["exclusive"], row["inclusive"])
                          for row in sheet("flat", "--threshold=1", self.trace)],
                         [("0xf", 36, 60), ("0xa", 18, 30), ("MPI_Send", 6, 6)])

    def test_events(self):
        rows = sheet("events", "--ranks=1", self.trace)[2:6]
        self.assertEqual([(row["rank"], row["time"], row["event"], row["name"]) for row in rows],
                         [(1, 10, "enter", "0xf"), (1, 10, "enter", "MPI_Send"),
                          (1, 12, "leave", "MPI_Send"), (1, 15, "enter", "0xa")])

    def test_merging_and_diff(self):
        def other_program(rank):
            rank.Barrier(at=(2, 9))
            recursive(rank)

        other = trace(self.folder / "u", 1, other_program)
        self.assertEqual([row["inclusive"] for row in sheet("find", "0xf", self.trace, other)],
                         [80, 16])
        rows = {row["name"]: (row["first"], row["second"], row["difference"], row["ratio"])
                for row in sheet("diff", self.trace, other)}
        self.assertEqual(rows["MPI_Send"], (6, 1, -5, 1 / 6))
        self.assertEqual(rows["MPI_Barrier"], (0, 7, 7, None))

    def test_conversions(self):
        def convert(to):
            return profile("convert", "--to", to, self.trace).stdout

        self.assertIn("0xf;0xa;0xf 12000000000", convert("folded").splitlines())
        _, outer, _ = json.loads(convert("hatchet"))
        self.assertEqual([child["frame"]["name"] for child in outer["children"]],
                         ["MPI_Send", "0xa"])
        self.assertEqual(outer["metrics"], {"time": 24, "time (inc)": 60, "visits": 3,
                                            "visits (inc)": 12, "bytes": 0, "bytes (inc)": 72})
        events = json.loads(convert("perfetto"))["traceEvents"]
        self.assertEqual([(e["ph"], e["ts"]) for e in events if e["name"] == "0xa"],
                         [("B", 15e6), ("E", 25e6)] * 3)

    def test_wrong_calls(self):
        self.assertRegex(profile("tree", "-m", "tim", self.trace, status=2).stderr,
                         r"time\s+visits\s+bytes")
        for arguments in ([], ["trees", self.trace], ["tree"], ["diff", self.trace],
                          ["convert", self.trace], ["find", self.trace]):
            self.assertTrue(profile(*arguments, status=2).stderr)
        self.assertIn("no node", profile("find", "nobody", self.trace, status=1).stderr)
        meta = self.trace / "t.meta"
        self.assertIn("is an input", profile("info", "-o", meta, self.trace, status=1).stderr)

    def test_a_filter_file_is_not_replaced(self):
        file = self.folder / "RegionFilters.txt"
        file.write_text("__IncludeAll__\n")
        result = profile("flat", "--region-filters", file, "-o", file, self.synth("fft"), status=1)
        self.assertIn("is an input", result.stderr)
        self.assertEqual(file.read_text(), "__IncludeAll__\n")

    def test_a_cut_file_gives_what_is_whole_and_then_fails(self):
        file = self.trace / "t-0000.bin"
        file.write_bytes(file.read_bytes()[:150])
        rows = sheet("find", "MPI_Send", self.trace, status=1)
        self.assertEqual(rows[0]["inclusive"], 6)
        result = profile("tree", "-o", self.folder / "out", self.trace, status=1)
        self.assertIn("t-0000.bin", result.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_the_example(self):
        lines = run("examples/costliest-paths", self.trace).stdout.splitlines()
        self.assertEqual([line.split(None, 1) for line in lines[1:4]],
                         [["24", "0xf"], ["18", "0xf > 0xa"], ["12", "0xf > 0xa > 0xf"]])
        for path in (data("cube", "cpi", "profile.cubex"), data("caliper", "made-threads")):
            metric, first, *_ = run("examples/costliest-paths", path).stdout.splitlines()
            most = max(row["exclusive"] for row in sheet("table", "-m", metric, path))
            self.assertEqual(first.split()[0], f"{most:g}")


class Traces(harness.TestCase):
    def test_odd_names_stay_text(self):
        rank = Rank(0, 1)
        rank.host = 'a"b\\c\td\x1b é'
        rank.Init()
        path = save(self.folder / "t", [rank])
        self.assertEqual(sheet("info", path)[-1]["value"], f"rank 0 on {rank.host}")
        self.assertIn('a"b\\\\c\\td', profile("info", "-f", "tsv", path).stdout)
        self.assertNotIn("\x1b", profile("info", path).stdout)
        file = path / "t-0000.bin"
        file.write_bytes(file.read_bytes().replace("é".encode(), b"\xc0\xa2"))
        self.assertTrue(sheet("info", path)[-1]["value"].endswith("\ufffd\ufffd"))

    def test_bytes_of_persistent_sends_and_collectives(self):
        def program(rank):
            rank.Send_init(count=5, request=7)
            rank.Startall(requests=[7, 7])
            rank.Isend(count=9, dest=-1)
            rank.Allreduce(count=2, datatype=DOUBLE)

        rows = sheet("flat", "-m", "bytes", trace(self.folder / "t", 2, program))
        self.assertEqual({row["name"]: row["exclusive"] for row in rows if row["exclusive"]},
                         {"MPI_Startall": 20, "MPI_Allreduce": 32})

    def test_random_trees(self):
        rng, rank, stack = random.Random(harness.SEED), Rank(0, 1), []
        expected = collections.Counter()
        for second in range(1, 3000):
            if stack:
                expected[";".join(map(hex, stack))] += 10 ** 9
            if stack and (rng.random() < 0.5 or second == 2999):
                rank.Function_exit(fn=stack.pop(), at=(second, second))
            else:
                stack.append(rng.randint(1, 3))
                rank.Function_enter(fn=stack[-1], at=(second, second))
        lines = profile("convert", "--to=folded", save(self.folder / "t", [rank])).stdout
        self.assertEqual({path: int(time) for path, time in map(str.split, lines.splitlines())},
                         expected)

    def test_a_very_deep_tree(self):
        rank = Rank(0, 1)
        rank.Function_enter(fn=F)
        rank.records *= 100000
        path = save(self.folder / "t", [rank])
        self.assertEqual(sheet("flat", "-m", "visits", path)[0]["inclusive"], 100000)
        self.assertIn("[99999] 0xf", profile("tree", path).stdout[-40:])
        self.assertEqual(profile("convert", "--to=hatchet", path).stdout.count("]}"), 100000)
        self.assertEqual(profile("diff", path, path).stdout.count("0xf"), 100000)

    def test_calls_and_times_are_those_of_dumpi2ascii(self):
        stamp = re.compile(r"^(MPI_\w+) (entering|returning) at walltime ([\d.]+)", re.MULTILINE)
        for name in ("lulesh-8", "instrumented-2"):
            for file in sorted(data("dumpi", name).glob("*.ascii.gz")):
                times, visits = collections.Counter(), collections.Counter()
                for call, way, time in stamp.findall(gzip.decompress(file.read_bytes()).decode()):
                    times[call] += int(time.replace(".", "")) * (1 if way == "returning" else -1)
                    visits[call] += way == "returning"
                rows = sheet("flat", "-m", "time", "-m", "visits",
                             file.with_name(file.name.removesuffix(".ascii.gz")))
                found = {(row["metric"], row["name"]): row["exclusive"] for row in rows}
                self.assertTrue(visits)
                for call in visits:
                    self.assertEqual((found["visits", call], found["time", call]),
                                     (visits[call], times[call] / 1e9))


if __name__ == "__main__":
    harness.main()
