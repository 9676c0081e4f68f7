"""Call trees from Caliper's profiles, traces and samples."""

import collections

from califile import Writer, expected, profile, reference_files
from harness import TestCase, data, main

OUTSIDE = ("(outside regions)",)


def table(source, metric, view):
    paths, values = {None: (), -1: ()}, {}
    for row in profile("table", "--metric", metric, source)[0]:
        paths[row["node"]] = path = paths[row["parent"]] + (row["name"],)
        if row[view]:
            values[path] = row[view]
    return values


def sums(path, column):
    totals = collections.Counter()
    for record in expected(path, "records.jsonl"):
        totals[tuple(record.get("path", OUTSIDE))] += float(record.get(column, 0))
    return +totals


def only_file(folder):
    path, = data("caliper", folder).glob("*.cali")
    return path


class Trees(TestCase):
    def assert_close(self, got, wanted, scale=1):
        self.assertEqual(set(got), set(wanted))
        for path, value in wanted.items():
            self.assertAlmostEqual(got[path] / (value * scale), 1, 9, path)

    def test_a_metric_name_stays_text_as_a_key(self):
        name, file = 'sum#"a\\b"', Writer()
        file.record([file.chain(["main"])], {name: 7})
        rows, _ = profile("dump", file.save(self.folder / "odd.cali"))
        self.assertEqual([row[name] for row in rows if row["name"] == "main"], [7])

    def test_columns_in_their_own_view(self):
        for folder, column, view in (
                ("v2.2-region-profile", "sum#time.duration", "exclusive"),
                ("spot-example", "sum#inclusive#sum#time.duration", "inclusive"),
                ("spot-125-ranks", "max#inclusive#sum#time.duration", "inclusive"),
                ("spot-two-channels", "avg#inclusive#sum#time.duration", "inclusive"),
                ("cuda-activity-ranks", "scale#cupti.activity.duration", "exclusive"),
                ("rajaperf-topdown", "any#topdown.retiring", "exclusive"),
                ("timeseries-lulesh", "count", "exclusive"),
                ("made-region-profile", "iscale#sum#time.duration.ns", "inclusive"),
                ("made-threads", "time.duration.ns", "exclusive"),
                ("made-v2.8-sample-profile", "scount", "exclusive")):
            with self.subTest(folder):
                path = only_file(folder)
                self.assert_close(table(path, column, view), sums(path, column))

    def test_extremes_have_no_other_view(self):
        path = only_file("spot-125-ranks")
        self.assertEqual(table(path, "max#inclusive#sum#time.duration", "exclusive"), {})

    def test_every_file_has_a_tree_by_default(self):
        for path in reference_files():
            rows, _ = profile("tree", path, status=int(path.parent.name == "truncated"))
            self.assertTrue(rows, path)

    def test_visits_and_threads(self):
        visits = {"main": 1, "main/init": 1, "main/steps": 1, "worker": 3, "worker/task": 6,
                  "worker/task/inner": 6,
                  **{"main/steps/solve" + "/recurse" * depth: 4 for depth in range(4)}}
        for path in map(only_file, ("made-threads", "made-threads-no-id")):
            self.assertEqual(table(path, "visits", "exclusive"),
                             {tuple(name.split("/")): count for name, count in visits.items()})
            self.assertEqual({event["thread"] for event in profile("events", path)[0]},
                             {0, 1, 2, 3})

    def test_time_is_what_caliper_measured(self):
        for path in map(only_file, ("made-threads", "made-threads-no-id", "made-escapes")):
            wanted = sums(path, "time.duration.ns")
            del wanted[OUTSIDE]
            self.assert_close(table(path, "time", "exclusive"), wanted, 1e-9)

    def test_region_that_is_never_closed(self):
        visits = table(only_file("made-escapes"), "visits", "exclusive")
        self.assertEqual(visits["never-closed",], 1)

    def test_samples_by_region_and_by_stack(self):
        path = only_file("made-v2.8-sampling")
        records = expected(path, "records.jsonl")
        self.assertEqual(table(path, "samples", "exclusive"),
                         collections.Counter(tuple(record["path"]) for record in records))
        self.assertEqual(table(path, "samples@stack", "exclusive"), collections.Counter(
            ("(call stacks)", *record["source.function#callpath.address"][:-1])
            for record in records))
        self.assertEqual([round(event["time"] * 1e6) for event in profile("events", path)[0]],
                         [int(record["time.offset"]) for record in records])

    def test_set_and_end_without_begin(self):
        made = Writer()
        made.event("end", ["a", "b"], "b", time_offset=1)
        made.event("set", ["a"], "c", time_offset=3)
        made.event("end", ["c"], "c", time_offset=7)
        events, _ = profile("events", made.save(self.folder / "set.cali"))
        self.assertEqual([(e["event"], e["name"], round(e["time"] * 1e6)) for e in events],
                         [("enter", "a", 1), ("enter", "b", 1), ("leave", "b", 1),
                          ("leave", "a", 3), ("enter", "c", 3), ("leave", "c", 7)])

    def test_visits_without_times(self):
        made = Writer()
        made.event("begin", [], "a")
        made.event("begin", ["a"], "b")
        made.event("begin", ["a"], "aggregated", count=5)
        self.assertEqual(table(made.save(self.folder / "untimed.cali"), "visits", "exclusive"),
                         {("a",): 1, ("a", "b"): 1})

    def test_tree_100000_deep(self):
        made = Writer()
        made.record([made.chain(["f"] * 100000)], {"count": 7})
        path = made.save(self.folder / "deep.cali")
        rows, _ = profile("table", path)
        self.assertEqual([(row["exclusive"], row["inclusive"]) for row in rows],
                         [(0, 7)] * 99999 + [(7, 7)])
        self.assertEqual(len(profile("records", path)[0][0]["path"]), 100000)


if __name__ == "__main__":
    main()
