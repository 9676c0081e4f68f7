"""HPCToolkit databases, against their totals and the measurements that they were made from."""

import collections
import csv
import gzip
import math
import random
import shutil
import struct

from harness import SEED, TestCase, data, main, run

MEASURED = ["small", "loops-cputime", "loops-perf", "cuda", "cuda-pc", "hip"]
IDLE = "<no activity>"


def records(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def profile(command, *arguments):
    return records(run("cortex-profile", command, "--format", "tsv", *arguments).stdout)


def database(name):
    return data("hpcrun", "v4-" + name, "database")


def ping_pong():
    return data("hpctoolkit-db", "ping-pong-mpi")


def location_ids(folder):
    """By the identifiers as the expected files spell them."""
    ids = {}
    for row in profile("info", folder):
        if row["kind"] == "location":
            name, host = row["value"].split(" on ")
            parts = [part.upper().replace(" ", "=") for part in name.split(", ")]
            ids[",".join([f"NODE={int(host, 16)}", *parts])] = row["name"]
    return ids


def paths(table):
    found = {}
    for row in table:
        found[row["node"]] = (*found.get(row["parent"], ()), row["name"])
    return found


def number(content, offset, kind="Q"):
    return struct.unpack_from("<" + kind, content, offset)[0]


def section(content, index):
    return number(content, 24 + 16 * index)


def called_contexts(folder):
    """The ids of those that their parent calls, as opposed to holding them in its text."""
    content = (folder / "meta.db").read_bytes()
    start, count, stride = struct.unpack_from("<QHB", content, section(content, 3))
    parents = [start + i * stride for i in range(count)]
    for parent in parents:
        size, first = struct.unpack_from("<QQ", content, parent)
        child = first
        while child < first + size:
            parents.append(child)
            if content[child + 21]:
                yield str(number(content, child + 16, "I"))
            child += 32 + 8 * content[child + 23]


def scope_ids(folder, scope):
    """The id of each metric's values in a scope, by the metric's name."""
    content = (folder / "meta.db").read_bytes()

    def name_of(offset):
        return content[number(content, offset):].split(b"\0", 1)[0].decode()

    start, count, stride, inner = struct.unpack_from("<QIBB", content, section(content, 2))
    for metric in range(start, start + count * stride, stride):
        first = number(content, metric + 8)
        for instance in range(first, first + number(content, metric + 24, "H") * inner, inner):
            if name_of(number(content, instance)) == scope:
                yield name_of(metric), number(content, instance + 8, "H")


def values_by_context(folder, wanted):
    """(context, value) of a metric id for all threads, from cct.db, which Cortex does not read."""
    content = (folder / "cct.db").read_bytes()
    start, count, stride = struct.unpack_from("<QIB", content, section(content, 0))
    for context in range(count):
        total, values, metrics, index = struct.unpack_from("<QQH6xQ", content,
                                                           start + context * stride)
        runs = [*struct.iter_unpack("<HQ", content[index:index + 10 * metrics]), (None, total)]
        for (metric, first), (_, end) in zip(runs, runs[1:]):
            if metric == wanted:
                for _, value in struct.iter_unpack("<Id",
                                                   content[values + 12 * first:values + 12 * end]):
                    yield str(context), value


class Databases(TestCase):
    def assert_close(self, found, expected, tolerance=1e-12):
        self.assertEqual(sorted(found), sorted(expected))
        for key, value in expected.items():
            self.assertTrue(math.isclose(found[key], value, rel_tol=tolerance),
                            (key, found[key], value))

    def test_totals_and_trace_lengths_of_each_thread(self):
        cases = [(database(name), database(name).parent / "expected" / "database-totals.tsv")
                 for name in MEASURED]
        cases += [(path.parent / path.name.split(".")[0], path)
                  for path in data("hpctoolkit-db").glob("*.totals.tsv")]
        for folder, totals in cases:
            with self.subTest(folder=folder):
                ids, expected = location_ids(folder), records(totals.read_text())
                self.assertEqual(set(ids), {row["profile"] for row in expected})
                found = collections.Counter()
                for row in profile("table", "--per-location", folder):
                    self.assertGreaterEqual(float(row["exclusive"]), 0)
                    found[row["location"], row["metric"]] += float(row["exclusive"])
                self.assert_close(+found, {(ids[row["profile"]], row["metric"]): float(row["total"])
                                           for row in expected if row["metric"] != "-"})
                if (folder / "trace.db").exists():
                    self.assertEqual(
                        collections.Counter(row["location"] for row in profile("events", folder)),
                        +collections.Counter({ids[row["profile"]]: int(row["trace_records"])
                                              for row in expected}))

    def test_each_value_is_the_one_in_cct_db(self):
        for folder in ping_pong(), database("loops-cputime"):
            found = collections.defaultdict(list)
            for row in profile("table", "--per-location", folder):
                if float(row["inclusive"]):
                    found[row["node"]].append(float(row["inclusive"]))
            expected = collections.defaultdict(list)
            [(_, inclusive)] = scope_ids(folder, "execution")
            for context, value in values_by_context(folder, inclusive):
                expected[context].append(value)
            self.assertGreater(len(found), 50)
            for node, values in found.items():
                self.assert_close(dict(enumerate(sorted(values))),
                                  dict(enumerate(sorted(expected[node]))))

    def test_exclusive_values_add_up_to_those_of_the_function_scope(self):
        """That scope holds all of a context but what it calls. Cortex does not read it."""
        for folder in ping_pong(), *map(database, MEASURED):
            called = set(called_contexts(folder))
            found, expected = collections.Counter(), collections.Counter()
            for row in reversed(profile("table", folder)):
                found[row["metric"], row["node"]] += float(row["exclusive"])
                if row["node"] not in called and row["parent"] != "-":
                    found[row["metric"], row["parent"]] += found[row["metric"], row["node"]]
            for name, wanted in scope_ids(folder, "function"):
                for context, value in values_by_context(folder, wanted):
                    if (name, context) in found:
                        expected[name, context] += value
            with self.subTest(folder=folder):
                self.assertTrue(expected)
                self.assert_close(+found, +expected, 1e-9)

    def test_names_and_values_follow_from_the_measurement_and_its_structure_file(self):
        table = profile("table", database("small"))
        path_of = paths(table)
        top = ("main thread", "main", "small.c:11")
        spin = ("spinsleep", "loop at small.c:3", "small.c:3")
        self.assert_close(
            {path_of[row["node"]]: float(row["exclusive"]) for row in table
             if float(row["exclusive"])},
            {top + spin: 0.201114 + 0.403829,
             top + ("caller", "small.c:7") + spin: 0.100978 + 0.201947 + 0.302391})

    def test_samples_are_those_of_the_measurement(self):
        for name in "small", "loops-cputime", "cuda", "hip":
            expected = []
            for path in sorted((database(name).parent / "expected").glob("*.hpctrace.tsv.gz")):
                lines = gzip.decompress(path.read_bytes()).decode().splitlines()
                expected += [(path.name, *line.split("\t")[1:3]) for line in lines[1:]]
            found = sorted(profile("events", database(name)), key=lambda row: int(row["location"]))
            self.assertEqual([row["time"].replace(".", "") for row in found],
                             [time for _, time, _ in expected])
            node_of = {}
            for row, (file, _, measured) in zip(found, expected):
                self.assertEqual(node_of.setdefault((file, measured), row["node"]), row["node"])
        samples = profile("events", database("small"))
        self.assertEqual([(row["name"], row["depth"]) for row in samples],
                         [(IDLE, "0")] + [("small.c:1", "4")] * 6 + [("small.c:1", "6")] * 6)

    def test_attributes_and_modules(self):
        info = {(row["kind"], row["name"]): row["value"]
                for row in profile("info", database("small"))}
        self.assertEqual(info["attribute", "title"], "testmeas-small")
        self.assertTrue(info["module", "testmeas-small"].endswith("/testmeas-small"))
        self.assertTrue(info["metric", "CPUTIME (sec)"].startswith("s, "))

    def test_any_file_opens_the_database(self):
        whole = profile("table", ping_pong())
        for name in "meta.db", "profile.db", "trace.db", "cct.db":
            self.assertEqual(profile("table", ping_pong() / name), whole)
        self.assertEqual(records(run("cortex-profile", "table", "--format", "tsv", "meta.db",
                                     cwd=ping_pong()).stdout), whole)

    def test_time_is_shown_first(self):
        self.assertEqual(profile("tree", database("cuda-pc"))[0]["metric"], "GPUOP (sec)")

    def test_one_rank(self):
        total = sum(float(row["exclusive"]) for row in profile("table", "--ranks", 1, ping_pong()))
        self.assertAlmostEqual(total, 0.131061, places=12)
        self.assertEqual([row["rank"] for row in profile("events", "--ranks", 1, ping_pong())],
                         ["1"] * 23)

    def changed(self, name, change):
        """A copy of a database, with one file's content passed through `change`."""
        for path in ping_pong().glob("*.db"):
            shutil.copyfile(path, self.folder / path.name)
        content = bytearray((self.folder / name).read_bytes())
        change(content)
        (self.folder / name).write_bytes(content)
        return self.folder

    def test_a_summary_without_threads(self):
        def keep_one_profile(content):
            struct.pack_into("<I", content, section(content, 0) + 8, 1)

        folder = self.changed("profile.db", keep_one_profile)
        self.assert_close(*({row["node"]: float(row["inclusive"]) for row in profile("table", path)}
                            for path in (folder, ping_pong())))

    def test_a_very_deep_tree(self):
        depth = 100000

        def hang_chain_on_root(content):
            footer = content[-8:]
            struct.pack_into("<QQ", content, number(content, section(content, 3)), 32, len(content))
            for left in reversed(range(depth)):
                content += struct.pack("<QQI12x", 32 * (left > 0), len(content) + 32, 1000 + left)
            content += footer

        table = profile("table", self.changed("meta.db", hang_chain_on_root))
        self.assertEqual([table[depth][column] for column in ("node", "parent", "name")],
                         ["1000", "1001", "<unknown function>"])

    def test_the_output_may_not_be_a_file_of_the_database(self):
        folder = self.changed("meta.db", len)
        run("cortex-profile", "table", folder, "-o", folder / "cct.db", status=None)
        self.assertEqual((folder / "cct.db").read_bytes(), (ping_pong() / "cct.db").read_bytes())

    def test_faults_are_named(self):
        def make_cycle(content):
            children = number(content, number(content, section(content, 3)) + 8)
            struct.pack_into("<QQ", content, children, 1000, children)

        def lose_context(content):
            trace = number(content, section(content, 0))
            struct.pack_into("<I", content, number(content, trace + 8) + 8, 99999)

        for name, change, message in [
                ("meta.db", lambda content: content.pop(), "no footer"),
                ("profile.db", lambda content: content.pop(), "no footer"),
                ("trace.db", lambda content: content.clear(), "ends before the end of the header"),
                ("meta.db", lambda content: struct.pack_into("B", content, 14, 5), "version 5.0"),
                ("meta.db", make_cycle, "is already in use"),
                ("trace.db", lose_context, "meta.db has no context 99999")]:
            result = run("cortex-profile", "events", self.changed(name, change), status=1)
            self.assertRegex(result.stderr, f"{name}: byte [0-9]+: .*{message}")
        (self.folder / "profile.db").unlink()
        self.assertIn("profile.db: No such file",
                      run("cortex-profile", "table", self.folder, status=1).stderr)

    def test_corrupted_copies_end_cleanly(self):
        chance = random.Random(SEED)

        def corrupt(content):
            for _ in range(chance.choice([1, 4, 16])):
                reach = chance.choice([min(700, len(content)), len(content)])
                content[chance.randrange(16, reach)] = chance.choice([0, 1, 0x7f, 0xff])

        for name, command in [("meta.db", "tree"), ("profile.db", "table"),
                              ("trace.db", "events")] * 15:
            result = run("cortex-profile", command, self.changed(name, corrupt), status=None,
                         errors="replace")
            self.assertNotRegex(result.stderr, "Sanitizer|runtime error")


if __name__ == "__main__":
    main()
