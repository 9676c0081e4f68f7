#!/usr/bin/env python3
"""AMReX's bl_prof folders, against the writer's own structs, its parser and DUMPI."""

import collections
import gzip
import random
import re
import shutil
import struct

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


def is_lost(name, function):
    """Whether the trace lacks its times, or those of a child."""
    return name == "np3-quirks" and function in ("main()", "crossed A", "crossed B")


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
        for name in sets("bl_prof/bl_prof_H", "np*"):
            ours = by_function(folder(name))
            stats = {(row.rank, row.name): row for row in profile("stats", folder(name))}
            theirs = [row for row in expected(name, "base.tsv.gz") if row.ncalls != "0"]
            self.assertLessEqual(set(stats) - {(row.rank, row.name) for row in theirs},
                                 {(rank, "main()") for rank in "012" if name == "np3-quirks"})
            for row in theirs:
                with self.subTest(set=name, row=row):
                    own = stats[row.rank, row.name]
                    self.assertEqual((ours["visits", row.rank, row.name], own.calls),
                                     (int(row.ncalls), row.ncalls))
                    if is_lost(name, row.name):
                        continue
                    for time in ours["time", row.rank, row.name], float(own.exclusive):
                        self.assertAlmostEqual(time, float(row.exclusive), delta=tolerance(name))

    def test_all_sets_are_there(self):
        self.assertEqual(len(sets()), 13)
        for name in sets(pattern="public*"):
            self.assertEqual(expected(name, "calls.tsv.gz"), [])
            self.assertEqual(run("cortex-profile", "calls", folder(name), status=1).stdout, "")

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

    def test_statistics_follow_from_the_calls(self):
        for name in sets(pattern="np*"):
            calls, path = collections.defaultdict(list), []
            for row in expected(name, "calls.tsv.gz"):
                path[int(row.depth):] = [row.name]
                calls[row.rank, row.name].append((row, path.count(row.name) > 1))
            untimed = {key[1] for key in calls if any(not float(row.inclusive)
                                                      for row, _ in calls[key])}
            repaired = set() if name == "np3-unfinished" else {
                row.name for row in expected(name, "recursion_repair.tsv")}
            ours = profile("stats", folder(name))
            self.assertEqual({(row.rank, row.name) for row in ours}, set(calls))
            for row in ours:
                own = calls[row.rank, row.name]
                times = [float(call.exclusive) for call, _ in own]
                with self.subTest(set=name, row=row):
                    self.assertEqual((int(row.calls), int(row.recursive), int(row.depth)),
                                     (len(own), sum(inner for _, inner in own),
                                      max(int(call.depth) for call, _ in own)))
                    if row.name in untimed or is_lost(name, row.name):
                        continue
                    pairs = [(row.inclusive,
                              sum(float(call.inclusive) for call, inner in own if not inner))]
                    if row.name not in repaired:
                        pairs += [(row.exclusive, sum(times)), (row.shortest, min(times)),
                                  (row.longest, max(times))]
                    for our, their in pairs:
                        self.assertAlmostEqual(float(our), their, delta=tolerance(name))

    def test_summary(self):
        """AMReX prints the least, mean and greatest time and the deviation to four places."""
        for name in sets("expected/ref/summary.txt"):
            text = data("blprof", name, "expected", "ref", "summary.txt").read_text()
            theirs = re.findall(r"^ *(\S+) +\d+" + r" +([\d.]+)" * 4 + r" +\S+ +\S+ %$",
                                text.replace("\\", "\\\\"), re.MULTILINE)
            flat = profile("flat", folder(name) / "bl_prof_H")
            ours = {blanked(row.name): row[4:8] for row in flat}
            names = collections.Counter(blanked(row.name) for row in flat)
            self.assertEqual({row[0] for row in theirs}, set(ours))
            for function, *values in theirs:
                for our, their in zip(ours[function], values if names[function] == 1 else []):
                    self.assertAlmostEqual(float(our), float(their), delta=5.1e-5, msg=function)

    def filtered(self, text, **options):
        file = self.folder / "RegionFilters.txt"
        file.write_bytes(text.encode())
        return run("cortex-profile", "stats", "--region-filters", file, folder("np8"), **options)

    def test_filter_files_as_people_have_them(self):
        wanted = run("cortex-profile", "stats", "--region=time loop", "--exclude-region",
                     "exchange <&>", folder("np8")).stdout
        for text in (
                '//__IncludeAll__\n__IncludeNone__\n: "setup" 1\n+ "time loop" 2\n'
                '- "exchange <&>" 3\n//- "compute" 4\n',
                '\ufeff\r\n  __includenone__ // so\r\n\r\n\t+"time loop"2 \r\n-\t"exchange <&>"  3',
                '__IncludeAll__\n- "exchange <&>" 3\n+ "time loop" 2\n__IncludeNone__\n',
                '__IncludeNone__\n+ "time loop"\n- "exchange <&>" 99\n',
                '__IncludeNone__\n+ "renamed" 2\n- "" 3\n'):
            self.assertEqual(self.filtered(text).stdout, wanted, text)

    def test_filter_files_include_all_by_default(self):
        wanted = run("cortex-profile", "stats", folder("np8")).stdout
        self.assertEqual(self.filtered('__IncludeAll__\n//__IncludeNone__\n: "setup" 1\n').stdout,
                         wanted)
        for start in "", "__IncludeNone__\n__IncludeAll__\n":
            result = self.filtered(start + '+ "setup" 1\n')
            self.assertEqual(result.stdout, wanted)
            self.assertIn("no effect", result.stderr)

    def test_doubtful_filter_files_are_refused(self):
        for text, cause in (('- "setup" 2', "that of 'time loop'"), ('- "x" 99', "no region"),
                            ('\n- "setup" one', "line 2: 'one'"), ("- setup 1", "quoted name")):
            self.assertIn(cause, self.filtered(text, status=1).stderr)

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
        files = [file for file in sorted(data("blprof").glob("*/expected/ref/trace_*.txt.gz"))
                 if file.parts[-4] != "np3-unfinished"]  # whose open calls have no times
        self.assertGreater(len(files), 20)
        for file in files:
            name, rank = file.parts[-4], re.search(r"\d+", file.name)[0]
            options = [] if "nocombine" in file.name else ["--combine"]
            text = gzip.decompress(file.read_bytes()).decode().replace("\\", "\\\\")
            cells = [line.split("\t")[2:] for line in text.splitlines()[2:] if line]
            ours = profile("calls", "--ranks", rank, *options, folder(name))
            with self.subTest(file=file):
                self.assert_close(
                    [(blanked(row.name), row.inclusive, row.exclusive, row.calls, row.depth,
                      row.start) for row in ours if row.name != "fib(int)"],
                    [(function, float(inclusive), float(exclusive), count, depth, float(start))
                     for function, inclusive, exclusive, count, depth, start in cells
                     if function != "fib(int)"])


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

    def test_collectives_against_dumpi(self):
        """DUMPI also has those that bypass AMReX's wrappers."""
        def calls(path, function):
            return [(rank, getattr(call, "root", None)) for rank, own in
                    sorted(harness.events("none", path).items()) for call in own
                    if call.call == function]

        for function, unrecorded in (("MPI_Gather", 0), ("MPI_Scatter", 0), ("MPI_Bcast", 4),
                                     ("MPI_Barrier", 4), ("MPI_Allgather", 4)):
            ours, theirs = (calls(data("blprof", "np4-dumpi", kind), function)
                            for kind in ("bl_prof", "dumpi"))
            self.assertEqual(len(theirs) - len(ours), unrecorded)
            rest = iter(theirs)
            self.assertTrue(ours and all(call in rest for call in ours), function)

    def test_clocks_agree_with_dumpi(self):
        """Ranks started up to 8 and 36 ms apart, and took turns on two cores every 4 ms."""
        for name in "np4-dumpi", "np4-subcomm-dumpi":
            ours = [row for row in rows(folder(name)) if row.algorithm == "-"]
            gaps = [float(call.dumpi_enter) - float(row.time)
                    for row, call in zip(ours, expected(name, "messages.tsv.gz"), strict=True)]
            self.assertLess(max(gaps) - min(gaps), 0.0021)

    def test_nothing_arrives_before_it_is_sent(self):
        for name in set(sets(pattern="np*")) - {"np1", "np4-subcomm-dumpi"}:
            barriers, sent, received = (collections.defaultdict(list) for _ in range(3))
            for rank, calls in harness.events("none", folder(name)).items():
                posted = {}
                for call in calls:
                    if call.call == "MPI_Barrier":
                        barriers[rank].append(call)
                    elif call.call in ("MPI_Send", "MPI_Isend"):
                        sent[rank, call.dest, call.tag].append(call.start)
                    elif call.call == "MPI_Recv":
                        received[call.source, rank, call.tag].append(call.stop)
                    elif call.call == "MPI_Irecv":
                        posted[call.request] = call.source, rank, call.tag
                    elif call.call == "MPI_Waitall":
                        for request in posted.keys() & call.requests:
                            received[posted[request]].append(call.stop)
            delays = [stop - start for channel in sent
                      for start, stop in zip(sent[channel], received[channel])]
            self.assertGreaterEqual(min(delays), 0, name)
            for stays in zip(*barriers.values(), strict=True):
                self.assertLessEqual(max(stay.start for stay in stays),
                                     min(stay.stop for stay in stays), name)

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

    def test_other_byte_order(self):
        for name, real, event in (("np3-flush-2files", "d", "Rii"), ("np3-float", "f", "Rii"),
                                  ("np4-boxlib2016", "d", "4siR")):
            copy = self.copy(name)
            call = "iiqRRR" + ("4x" if real == "f" else "")
            functions = (copy / "bl_prof_H").read_text().count("phFName")
            for header in copy.glob("*_H*"):
                for kind, counts, file, offset in re.findall(
                        r"^(\w+)Proc +\d+ (.*)datafile +(\S+) +seekpos +(\d+)", header.read_text(),
                        re.MULTILINE):
                    fields = {"BLProf": "qR", "CallStats": [event, call], "CommProf": ["iiiiR"]}
                    counts = re.findall(r"\d+", counts) or [functions] * 2
                    layout = "".join(record * int(count) for record, count
                                     in zip(fields[kind], counts)).replace("R", real)
                    content = bytearray((copy / file).read_bytes())
                    struct.pack_into(">" + layout, content, int(offset),
                                     *struct.unpack_from("<" + layout, content, int(offset)))
                    (copy / file).write_bytes(content)
            for command, part in ("stats", ""), ("regions", ""), ("flat", "bl_prof_H"):
                self.assertEqual(profile(command, copy / part),
                                 profile(command, folder(name) / part))
            self.assertEqual(rows(copy / "bl_comm_prof_H"), rows(folder(name)))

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
                run("cortex-profile", chance.choice(["flat", "stats", "events"]), source,
                    status=None, errors="replace")
            path.write_bytes(intact)


if __name__ == "__main__":
    harness.main()
