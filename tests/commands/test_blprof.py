#!/usr/bin/env python3
"""AMReX's bl_prof folders, against the writer's own structs, its parser and DUMPI."""

import collections
import gzip
import random
import shutil

import harness
from harness import data, replay, rows, run


def parse(text):
    header, *lines = text.splitlines()
    Row = collections.namedtuple("Row", header.split("\t"), rename=True)
    return [Row(*line.split("\t")) for line in lines]


def expected(name, table):
    path = data("blprof", name, "expected", table)
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return parse(content.decode().replace("\\", "\\\\"))


def folder(name):
    return data("blprof", name, "bl_prof")


def sets(having="bl_prof", pattern="*"):
    names = [path.name for path in sorted(data("blprof").glob(pattern)) if (path / having).exists()]
    assert names
    return names


def profile(*arguments, **options):
    return parse(run("cortex-profile", *arguments, "--format", "tsv", **options).stdout)


def by_function(*arguments):
    """Exclusive values by metric, rank and name."""
    sums = collections.Counter()
    for row in profile("table", "--per-location", *arguments):
        sums[row.metric, row.location, row.name] += float(row.exclusive)
    return sums


def tolerance(name):
    return 2e-6 if name == "np3-float" else 2e-8


def calls_of(events):
    calls, stack = [], []
    for event in events:
        if event.event == "enter":
            stack.append([event.rank, event.depth, event.name, float(event.time)])
            calls.append(stack[-1])
        else:
            stack.pop().append(float(event.time))
    return calls


class Profile(harness.TestCase):
    def test_base_profile(self):
        for name in sets("bl_prof/bl_prof_H"):
            ours = by_function(folder(name) / ("bl_prof_H" if name.startswith("np") else ""))
            for row in expected(name, "base.tsv.gz"):
                self.assertEqual(ours["visits", row.rank, row.name], int(row.ncalls))
                self.assertAlmostEqual(ours["time", row.rank, row.name], float(row.exclusive),
                                       delta=1e-9)

    def test_every_call_with_recursion_repaired(self):
        for name in sets(pattern="np*"):
            ours, theirs = calls_of(profile("events", folder(name))), expected(name, "calls.tsv.gz")
            repairs = {}
            if name != "np3-unfinished":
                repairs = {(row.rank, int(row.call_index)): float(row.true_time)
                           for row in expected(name, "recursion_repair.tsv")}
            self.assertEqual([call[:3] for call in ours], [list(row[:3]) for row in theirs])
            seen = collections.Counter()
            for (*_, start, stop), row in zip(ours, theirs):
                duration = repairs.get((row.rank, seen[row.rank]), float(row.inclusive))
                seen[row.rank] += 1
                with self.subTest(set=name, row=row):
                    self.assertAlmostEqual(start, float(row.start), delta=1e-9)
                    if duration and not row.name.startswith("crossed"):
                        self.assertAlmostEqual(stop - start, duration, delta=tolerance(name))

    def test_trace_adds_up_to_the_base_profile(self):
        for name in set(sets("bl_prof/bl_prof_H", "np*")) - {"np3-quirks"}:
            ours = by_function(folder(name))
            for row in expected(name, "base.tsv.gz"):
                with self.subTest(set=name, row=row):
                    self.assertEqual(ours["visits", row.rank, row.name], int(row.ncalls))
                    self.assertAlmostEqual(ours["time", row.rank, row.name], float(row.exclusive),
                                           delta=tolerance(name))

    def test_only_doubtful_calls_get_a_notice(self):
        said = {name: run("cortex-profile", "flat", folder(name)).stderr for name in sets()}
        self.assertIn("15 calls have no recorded duration", said.pop("np3-unfinished"))
        self.assertIn("stopped out of order", said.pop("np3-quirks"))
        self.assertEqual(set(said.values()), {""})


def blanked(name):
    """As AMReX's parser prints it."""
    return name.replace(" ", "_")


class Analysis(harness.TestCase):
    def assert_close(self, ours, theirs):
        self.assertEqual(len(ours), len(theirs))
        for our, their in zip(ours, theirs):
            for a, b in zip(our, their):
                if isinstance(b, float):
                    self.assertAlmostEqual(float(a), b, delta=2e-8, msg=their)
                else:
                    self.assertEqual(a, b, their)

    def test_regions(self):
        for name in sets():
            ours = [(row.rank, row.name, row.start, row.stop)
                    for row in profile("regions", folder(name))]
            self.assert_close(
                sorted(ours, key=lambda row: (*row[:2], float(row[2]))),
                sorted((row.rank, row.name or f"region {row.number}", float(row.start),
                        float(row.stop)) for row in expected(name, "regions.tsv.gz")))

    def test_check(self):
        for name in "np8", "np3-quirks":
            counts = collections.Counter((row.name or f"region {row.number}", int(row.rank))
                                         for row in expected(name, "regions.tsv.gz"))
            ranks = {rank for _, rank in counts}
            uneven = {region for region, _ in counts
                      if len({counts[region, rank] for rank in ranks}) > 1}
            ours = profile("check", folder(name), status=int(name == "np3-quirks"))
            self.assertEqual({row.name for row in ours if row.verdict != "ok"}, uneven)

    def test_statistics_with_and_without_filters(self):
        for name in set(sets("expected/ref/filtered_func_stats.tsv.gz")) - {"np3-unfinished"}:
            file = data("blprof", name, "expected", "ref", "RegionFilters.txt")
            for table, options in ("", []), ("filtered_", ["--region-filters", file]):
                theirs = sorted((row.rank, row.name, row.ncalls, float(row.exclusive))
                                for row in expected(name, f"ref/{table}func_stats.tsv.gz")
                                if row.ncalls != "0" and row.name != "fib(int)")
                ours = [row for row in profile("stats", *options, folder(name))
                        if row.name != "fib(int)"]  # which the parser does not repair
                self.assert_close(sorted((row.rank, blanked(row.name), row.calls, row.exclusive)
                                         for row in ours), theirs)
                tree = by_function(*options, folder(name))
                self.assert_close([(tree["time", row.rank, row.name],
                                    tree["visits", row.rank, row.name]) for row in ours],
                                  [(float(row.exclusive), float(row.calls)) for row in ours])

    def test_options_equal_the_file(self):
        file = data("blprof", "np8", "expected", "ref", "RegionFilters.txt")
        self.assertEqual(profile("flat", "--region", "time loop", "--exclude-region",
                                 "exchange <&>", folder("np8")),
                         profile("flat", "--region-filters", file, folder("np8")))
        self.assertIn("no region or function 'x'",
                      run("cortex-profile", "flat", "--region=x", folder("np8"), status=1).stderr)

    def test_function_as_region_in_another_format(self):
        trace = data("blprof", "np4-dumpi", "dumpi")
        for option, wanted in ("--region", True), ("--exclude-region", False):
            visits = {row.name: float(row.exclusive)
                      for row in profile("flat", "-m", "visits", option, "MPI_Gather", trace)}
            self.assertEqual((visits["MPI_Gather"], visits["MPI_Waitall"]),
                             (356, 0) if wanted else (0, 48))

    def test_times_of_one_function(self):
        for name in sets("expected/ref/call_times.tsv.gz"):
            self.assert_close(
                [(row.rank, row.exclusive) for row in profile("times", "leaf", folder(name))],
                [(row.rank, float(row.exclusive)) for row in expected(name, "calls.tsv.gz")
                 if row.name == "leaf"])

    def test_text_trace(self):
        for file, options in ("trace_nocombine_rank7", []), ("trace_rank7", ["--combine"]):
            text = gzip.decompress(data("blprof", "np8", "expected", "ref", file + ".txt.gz")
                                   .read_bytes()).decode().replace("\\", "\\\\")
            cells = [line.split("\t")[2:] for line in text.splitlines()[2:] if line]
            ours = profile("calls", "--ranks=7", *options, folder("np8"))
            self.assert_close(
                [(blanked(row.name), row.inclusive, row.exclusive, row.calls, row.depth, row.start)
                 for row in ours if row.name != "fib(int)"],
                [(name, float(inclusive), float(exclusive), count, depth, float(start))
                 for name, inclusive, exclusive, count, depth, start in cells
                 if name != "fib(int)"])


class Messages(harness.TestCase):
    def test_against_dumpi(self):
        def own(path):
            return [row for row in rows(path) if row.algorithm == "-"]

        for name, local_peers in ("np4-dumpi", 0), ("np4-subcomm-dumpi", 6):
            ours, theirs = own(folder(name)), own(data("blprof", name, "dumpi"))
            self.assertEqual([(row.rank, row.call, row.bytes) for row in ours],
                             [(row.rank, row.call, row.bytes) for row in theirs])
            self.assertEqual(sum(a.peer != b.peer for a, b in zip(ours, theirs)), local_peers)
            self.assertEqual([a.tag for a, b in zip(ours, theirs) if b.comm == 0],
                             [b.tag for b in theirs if b.comm == 0])

    def test_clocks_are_aligned(self):
        name = "np4-subcomm-dumpi"  # its ranks started up to 36 ms apart
        ours = [row for row in rows(folder(name)) if row.algorithm == "-"]
        gaps = [float(call.dumpi_enter) - float(row.time)
                for row, call in zip(ours, expected(name, "messages.tsv.gz"))]
        self.assertLess(max(gaps) - min(gaps), 0.036 / 2)

    def test_streams_run_to_the_end(self):
        for name in "np1", "np4-dumpi", "np8", "np8-flush-4files", "np3-float", "np3-quirks":
            self.assertIn("no reductions", replay("--check", folder(name)).stderr)

    def test_other_communicators_are_noticed(self):
        said = replay("--check", folder("np4-subcomm-dumpi"), status=1).stderr
        self.assertIn("other communicators", said)

    def test_boxlib_has_reductions(self):
        name = "np4-boxlib2016"
        entries = {(int(row.rank), row.tag) for row in expected(name, "comm.tsv.gz")
                   if row.type.startswith("AllReduce")}
        ours = {(row.rank, row.index) for row in rows(folder(name)) if row.call == "MPI_Allreduce"}
        self.assertEqual(len(ours), len(entries))

    def test_folder_without_records(self):
        self.assertIn("no MPI calls", replay(folder("public-2017a"), status=1).stderr)


class Input(harness.TestCase):
    def copy(self, name="np3-flush-2files"):
        copy = self.folder / name
        copy.mkdir()
        for path in folder(name).iterdir():
            shutil.copyfile(path, copy / path.name)
        return copy

    def test_spacing_and_line_ends(self):
        copy = self.copy()
        for path in copy.glob("*_H*"):
            path.write_bytes(path.read_bytes().replace(b"\n", b" \r\n\r\n\t")
                             .replace(b"seekpos ", b"\tseekpos\t"))
        self.assertEqual(profile("events", copy), profile("events", folder(copy.name)))
        self.assertEqual(rows(copy), rows(folder(copy.name)))

    def test_precision_follows_from_the_sizes(self):
        for name in "np3-float", "np4-boxlib2016":
            self.assertEqual(profile("events", folder(name) / "bl_call_stats_H"),
                             profile("events", folder(name)))

    def test_name_cannot_leave_the_folder(self):
        header = self.copy() / "bl_prof_H"
        header.write_bytes(header.read_bytes().replace(b"bl_prof_D", b"../bl_prof_D"))
        self.assertRegex(run("cortex-profile", "flat", header, status=1).stderr,
                         r"bl_prof_H.*\d+.*not the name of a file in this folder")

    def test_cut_file_gives_what_is_left(self):
        cut = self.copy() / "bl_call_stats_D_00001"
        cut.write_bytes(cut.read_bytes()[:1001])
        result = run("cortex-profile", "flat", cut.parent, status=1)
        self.assertRegex(result.stderr, r"D_00001: rank 2, byte \d+: the file ends")
        self.assertIn("fib(int)", result.stdout)

    def test_damage_never_crashes(self):
        copy, chance = self.copy(), random.Random(harness.SEED)
        for path in sorted(copy.iterdir()) * 3:
            intact = path.read_bytes()
            damaged = bytearray(intact[:chance.choice([None, chance.randrange(1, len(intact))])])
            for _ in range(chance.randrange(12)):
                damaged[chance.randrange(len(damaged))] = chance.choice(b'\0\xff\x7f9- "\n')
            path.write_bytes(damaged)
            if "comm" in path.name:
                replay(copy, status=None, errors="replace")
            else:
                source = copy / "bl_prof_H" if path.name.startswith("bl_prof") else copy
                run("cortex-profile", "flat", source, status=None, errors="replace")
            path.write_bytes(intact)


if __name__ == "__main__":
    harness.main()
