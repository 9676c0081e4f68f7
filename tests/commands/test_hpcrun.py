"""hpcrun measurements, against what HPCToolkit's own code reads from them and merges."""

import collections
import gzip
import math
import random
import re
import shutil
import struct
import tempfile
from pathlib import Path

from harness import BUILD, CC, SEED, TestCase, data, main, run, shell, some

ROOTS = {("", 0x5e5072696d617279): ("", 0), ("", 0x5e5061727469616c): ("", 1)}
ROOT = (("", 0),)


def profile(*arguments, **options):
    return run("cortex-profile", *arguments, **options)


def sheet(*arguments, **options):
    header, *lines = profile(*arguments, "--format", "tsv", **options).stdout.splitlines()
    return [dict(zip(header.split("\t"), line.split("\t"))) for line in lines]


def listing(path):
    with gzip.open(path, "rt") as lines:
        return [line.rstrip("\n").split("\t") for line in lines]


def number(text):
    return int(text) if text.isdigit() else float(text)


def measurements(name):
    return data("hpcrun", name, "measurements")


def profiles(name):
    return sorted(measurements(name).glob("*.hpcrun"))


def all_sets():
    return [path.parent.name for path in sorted(data("hpcrun").glob("*/measurements"))]


class Tree:
    """Values by call path and metric. A path is a tuple of (module, address)."""

    def __init__(self):
        self.values = collections.defaultdict(collections.Counter)
        self.paths = {}
        self.names = {}
        self.traced = {}

    def add(self, node, parent, module, address, values):
        step = (module, int(address, 16))
        path = self.paths[node] = self.paths.get(parent, ()) + (ROOTS.get(step, step),)
        self.values[path].update({name: value for name, value in values if value})

    def add_expected(self, file):
        self.paths = {}
        modules, metrics = {}, {}
        for kind, *cells in listing(file.parents[1] / "expected" / f"{file.name}.tsv.gz"):
            if kind == "lm":
                modules[cells[0]] = cells[2]
            elif kind == "metric":
                metrics[cells[0]] = (cells[1], int(cells[10]))
            elif kind == "node":
                stored = [cell.split("=") for cell in cells[5:]]
                self.add(cells[0].lstrip("-"), cells[1], modules.get(cells[2], ""), cells[3],
                         [(metrics[i][0], number(value) * metrics[i][1]) for i, value in stored])
        self.values.setdefault(ROOT, collections.Counter())
        return self


def expected(*files):
    tree = Tree()
    for file in files:
        tree.add_expected(file)
    return tree


def merged(name, mode):
    """Its metrics are known by their positions."""
    tree, modules = Tree(), {"0": ""}
    for kind, *cells in listing(data("hpcrun", name, "merged", f"{mode}.tsv.gz")):
        if kind == "lm":
            modules[cells[0]] = cells[1]
        elif kind == "node":
            tree.add(cells[0], cells[1], modules[cells[3]], cells[4],
                     [(int(i), number(value)) for i, value in (c.split("=") for c in cells[6:])])
            tree.traced[int(cells[5])] = tree.paths[cells[0]]
    return tree


def dumped(*arguments, by_position=False):
    derived = {row["name"] for row in sheet("info", *arguments) if "derived" in row["value"]}
    tree = Tree()
    for row in sheet("dump", *arguments):
        tree.add(row["node"], row["parent"], row["module"], row["address"],
                 [(i if by_position else name, number(row[name]))
                  for i, name in enumerate(list(row)[2:-5]) if name not in derived])
        tree.names[tree.paths[row["node"]]] = row["name"]
    return tree


def samples(*arguments):
    """With call paths for nodes."""
    paths = dumped(*arguments).paths
    return [(int(row["location"]), int(row["rank"]), int(row["thread"]),
             int(row["time"].replace(".", "")), paths[row["node"]])
            for row in sheet("events", *arguments)]


def text(string):
    return struct.pack(">I", len(string)) + string.encode()


def dense_file(metrics, module, nodes):
    """Version 03.00, from (name, formula) and (id, parent, module, address, integers...)."""
    table = b"".join(text(name) + text("") + bytes([1, 0, 1, 0, 0, 0, 1, 1]) +
                     struct.pack(">QQ", 0, 1) + text(formula) + text("") + bytes(20)
                     for name, formula in metrics)
    return (b"HPCRUN-profile____03.00b" + bytes(4) + b"EPOCH___" + bytes(24) +
            struct.pack(">I", len(metrics)) + table + struct.pack(">IH", 1, 1) + text(module) +
            struct.pack(">QQ", 0, len(nodes)) +
            b"".join(struct.pack(f">iiHQ{len(metrics)}Q", *node) for node in nodes))


class Case(TestCase):
    def assert_same(self, ours, theirs):
        self.assertEqual(ours.values.keys(), theirs.values.keys())
        for path, values in theirs.values.items():
            self.assertEqual(ours.values[path].keys(), values.keys(), path)
            for name, value in values.items():
                tolerance = 0 if isinstance(value, int) else 1e-12
                self.assertTrue(math.isclose(ours.values[path][name], value, rel_tol=tolerance),
                                (path, name))

    def write(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def scatter(self, files, *companions):
        """Copies each into a folder of its own, so that they are read one by one."""
        folders = [Path(tempfile.mkdtemp(dir=self.folder)) for _ in files]
        for file, folder in zip(files, folders):
            for original in file, *(self.folder / name for name in companions):
                shutil.copy(original, folder)
        return [folder / file.name for file, folder in zip(files, folders)]


class Reading(Case):
    def test_each_folder_has_the_paths_and_values_of_its_files(self):
        self.assertGreaterEqual(len(all_sets()), 11)
        for name in all_sets():
            with self.subTest(name):
                self.assert_same(dumped(measurements(name)), expected(*profiles(name)))

    def test_one_file_keeps_its_node_ids(self):
        for name in ("v4-small", "made-v2long-mpi", "made-v3-mpi"):
            file = profiles(name)[0]
            self.assertEqual(dumped(file).paths, expected(file).paths)

    def test_threads_are_locations(self):
        for name in ("made-v2long-mpi", "made-v4-mpi", "v4-loops-perf"):
            lines = data("hpcrun", name, "expected", "totals.tsv").read_text().splitlines()
            totals = {(c[0], c[2]): float(c[5]) for c in (line.split("\t") for line in lines[1:])}
            roots = [row for row in sheet("table", "--per-location", measurements(name))
                     if row["name"] == "<root>"]
            self.assertEqual(len(roots), 2 * len(profiles(name)))
            for row in roots:
                total = totals.get((profiles(name)[int(row["location"])].name, row["metric"]), 0)
                self.assertTrue(math.isclose(float(row["inclusive"]), total), row)

    def test_ranks_can_be_chosen(self):
        ours = dumped("--ranks", "2", measurements("made-v4-mpi"))
        theirs = expected(*profiles("made-v4-mpi")[4:6])
        self.assertEqual(*({path: values for path, values in tree.values.items() if values}
                           for tree in (ours, theirs)))

    def test_nodes_need_not_be_in_preorder(self):
        file = self.write("x.hpcrun", dense_file([("a", "")], "/m", [
            (2, 0, 0, 0, 0), (4, 2, 1, 16, 0), (-6, 2, 1, 32, 1), (-8, 4, 1, 48, 2)]))
        self.assertEqual(dumped(file).values[ROOT + (("/m", 16), ("/m", 48))], {"a": 2})

    def test_text_has_six_digits(self):
        chance = random.Random(SEED)
        pairs = [(chance.randrange(1, 10**chance.randrange(1, 9)),
                  chance.choice([3, 7, 8, 10]) * 10**chance.randrange(9)) for _ in range(3000)]
        pairs += [(9999995, 10), (9999996, 10**6), (1, 10**4), (99999999, 10**12), (1000005, 10)]
        file = self.write("x.hpcrun", dense_file([("r", "#1/#2"), ("a", ""), ("b", "")], "/m", [
            (2, 0, 0, 0, 0, 0, 0),
            *((-4 - 2 * i, 2, 1, 1 + i, 0, a, b) for i, (a, b) in enumerate(pairs))]))
        lines = profile("table", "-m", "r", file).stdout.splitlines()
        self.assertEqual(
            [line.split()[-1] for line in lines[3:]],
            [f"{a / b:.6g}" if a % b else str(a // b) for a, b in pairs])

    def test_formulas_are_worked_out_after_adding_up(self):
        metrics = [("ratio", "min(50, max(0, 100*#1/#2)) - 2^3^0 + -1"), ("a", ""), ("b", ""),
                   ("odd", "#9")]
        file = self.write("x.hpcrun", dense_file(metrics, "/m", [
            (2, 0, 0, 0, 0, 0, 0, 0), (-4, 2, 1, 16, 0, 1, 1, 0), (-6, 2, 1, 32, 0, 1, 7, 0)]))
        self.assertEqual([float(row["inclusive"]) for row in sheet("table", "-m", "ratio", file)],
                         [22, 47, 100 / 7 - 3])
        self.assertIn("not understood", profile("table", "-m", "odd", file, status=1).stderr)


class Traces(Case):
    def records(self, trace):
        return [(int(cells[0]) * (1000 if len(cells[0]) < 18 else 1), cells[1]) for kind, *cells in
                listing(trace.parents[1] / "expected" / f"{trace.name}.tsv.gz") if kind == "rec"]

    def test_samples_have_the_times_and_paths_of_the_records(self):
        for name in all_sets():
            theirs = []
            for location, file in enumerate(profiles(name)):
                if file.with_suffix(".hpctrace").exists():
                    paths = expected(file).paths
                    rank, thread = map(int, file.name.split("-")[-5:-3])
                    theirs += [(location, rank, thread, time, paths[node])
                               for time, node in self.records(file.with_suffix(".hpctrace"))]
            if theirs:
                self.assertEqual(samples(measurements(name)), theirs, name)

    def test_traces_without_profiles_name_paths_by_number(self):
        folder = data("hpcrun", "trace100-gauss-mpi", "database")
        self.assertTrue(
            [(int(row["rank"]), int(row["time"].replace(".", "")), row["name"])
             for row in sheet("events", folder)] ==
            [(rank, time, f"<call path {node}>") for rank, trace in
             enumerate(sorted(folder.glob("*.hpctrace"))) for time, node in self.records(trace)])

    def test_records_are_sorted_and_unknown_nodes_are_told(self):
        self.write("x.hpcrun", dense_file([("a", "")], "/m", [(2, 0, 0, 0, 0), (-3, 2, 1, 16, 1)]))
        trace = self.write("x.hpctrace", b"HPCRUN-trace______01.01b" +
                           struct.pack(">QQIQI", 0, 9, 3, 4, 77))
        self.assertEqual([(row["time"], row["name"]) for row in sheet("events", trace)],
                         [("0.000000004", "<root>"), ("0.000000009", "m+0x10")])
        self.assertIn("unknown nodes", profile("events", trace).stderr)


class Merging(Case):
    def test_modes_agree_with_hpctoolkit(self):
        """With thread suffixes no two names are equal, so its `byname` keeps all metrics apart."""
        for name, how, mode in (("made-v3-mpi", "name", "byname-nosfx"),
                                ("made-v3-mpi", "id", "byid0"),
                                ("made-v3-mpi", "id --id-offset 1", "byid1-nosfx"),
                                ("made-v3-mpi", "new", "create-nosfx"),
                                ("made-v3-mpi", "new", "byname"),
                                ("made-v2long-mpi", "name", "byname-nosfx")):
            for paths in profiles(name), [measurements(name)], self.scatter(profiles(name)):
                with self.subTest(mode, first=paths[0]):
                    self.assert_same(dumped("--merge", *how.split(), *paths, by_position=True),
                                     merged(name, mode))

    def test_runs_that_share_some_metrics(self):
        """HPCToolkit repeats the shared ones, as NAME.1 and NAME.2, and we add them up."""
        theirs = merged("v2-lulesh", "byname-nosfx")
        names = [re.sub(r"\.\d$", "", cells[1]) for kind, *cells in
                 listing(data("hpcrun", "v2-lulesh", "merged", "byname-nosfx.tsv.gz"))
                 if kind == "metric"]
        for path, values in theirs.values.items():
            theirs.values[path] = collections.Counter()
            for position, value in values.items():
                theirs.values[path][names[position]] += value
        self.assert_same(dumped(measurements("v2-lulesh")), theirs)
        self.assert_same(dumped(*self.scatter(profiles("v2-lulesh"))), theirs)

    def test_both_views_agree_with_hpctoolkit(self):
        """It gives each metric twice, with a node's own value in both, and adds up later."""
        theirs = merged("made-v3-mpi", "byname-nosfx-inclexcl").values
        paths = dumped(measurements("made-v3-mpi")).paths
        rows = sheet("table", measurements("made-v3-mpi"))
        self.assertEqual(len(rows), 2 * len(theirs))
        for row in rows:
            path, first = paths[row["node"]], 2 * (row["metric"] == "REALTIME (sec)")
            self.assertEqual(float(row["exclusive"]), theirs[path][first + 1])
            self.assertEqual(float(row["inclusive"]),
                             sum(values[first] for below, values in theirs.items()
                                 if below[:len(path)] == path))

    def test_traces_agree_with_those_that_hpctoolkit_rewrote(self):
        for name, unit in ("made-v3-mpi", 1), ("made-v2long-mpi", 1000):
            traced, theirs = merged(name, "byname-nosfx").traced, []
            for location, trace in enumerate(sorted(measurements(name).glob("*.hpctrace"))):
                rewritten = data("hpcrun", name, "merged", "byname-nosfx.traces") / trace.name
                content = (rewritten if rewritten.exists() else trace).read_bytes()
                theirs += [(location, location // 2, location % 2, time * unit, traced[node])
                           for time, node in struct.iter_unpack(">QI", content[32:])]
            self.assertEqual(samples(measurements(name)), theirs)
            self.assertEqual(samples("--merge=new", *profiles(name)), theirs)

    def test_load_maps_agree_with_hpctoolkit(self):
        for name in "made-v3-mpi", "made-v2long-mpi", "v2-lulesh":
            theirs = [cells[1] for kind, *cells in
                      listing(data("hpcrun", name, "merged", "byname-nosfx.tsv.gz"))
                      if kind == "lm"]
            for paths in profiles(name), [measurements(name)]:
                self.assertEqual([row["value"] for row in sheet("info", *paths)
                                  if row["kind"] == "module"], theirs)

    def test_random_wide_trees(self):
        chance, files, theirs = random.Random(SEED), [], Tree()
        for thread in range(4):
            nodes, theirs.paths = [(2, 0, 0, 0, 0)], {}
            for node in range(4, 600, 2):
                nodes.append((node, chance.choice(nodes[:5])[0], 1, chance.randrange(1, 50),
                              chance.randrange(9)))
            for node, parent, module, address, value in nodes:
                theirs.add(node, parent, "/m" * module, hex(address), [("a", value)])
            files.append(self.write(f"{thread}.hpcrun", dense_file([("a", "")], "/m", nodes)))
        for paths in files, [self.folder], ["--merge=id", self.folder], self.scatter(files):
            ours = dumped(*paths)
            self.assert_same(ours, theirs)
            self.assertEqual(len(ours.paths), len(theirs.values))

    def test_corner_cases_agree_with_hpctoolkit(self):
        for rank, file in enumerate(profiles("made-v3-corners")):
            theirs = merged("made-v3-corners", f"single-rank{rank}")
            theirs.values.setdefault(ROOT, collections.Counter())
            self.assert_same(dumped(file, by_position=True), theirs)

    def test_merging_by_id_ignores_names(self):
        files = [self.write(f"{name}.hpcrun", dense_file([(name, "")], "/m", [(2, 0, 0, 0, value)]))
                 for name, value in (("a", 3), ("b", 4))]
        self.assertEqual(dumped("--merge", "id", *files).values[ROOT], {"a": 7})
        self.assertEqual(dumped(*files).values[ROOT], {"a": 3, "b": 4})
        profile("table", "--merge", "other", *files, status=2)
        self.assertIn("only 1", profile("table", "--merge", "id", "--id-offset", "2", *files,
                                        status=1).stderr)

    def test_integers_that_meet_reals_become_real(self):
        first = self.write("a.hpcrun",
                           dense_file([("a", ""), ("b", "")], "/m", [(2, 0, 0, 0, 3, 4)]))
        second = profiles("made-v3-mpi")[0]
        total = sum(values["REALTIME (sec)"] for values in expected(second).values.values())
        self.assertNotEqual(total, int(total))
        row = sheet("table", "--merge", "id", "-m", "b", first, second)[0]
        self.assertEqual(float(row["inclusive"]), 4 + total)

    def test_integers_meet_reals_within_a_folder(self):
        self.write("a.hpcrun", dense_file([("a", ""), ("b", "")], "/m", [(2, 0, 0, 0, 3, 4)]))
        reals = profiles("made-v3-mpi")[0]
        shutil.copy(reals, self.folder / "b.hpcrun")
        self.write("c.hpcrun", dense_file([("a", ""), ("c", "")], "/m", [(2, 0, 0, 0, 3, 16)]))
        total = sum(values["REALTIME (sec)"] for values in expected(reals).values.values())
        row = sheet("table", "--merge", "id", "-m", "b", self.folder)[0]
        self.assertAlmostEqual(float(row["inclusive"]), 4 + total + 16)

    def test_files_that_stay_apart_number_their_metrics(self):
        for name, value in ("a", 3), ("b", 4), ("c", 5):
            self.write(f"{name}.hpcrun", dense_file([("n", "")], "/m", [(2, 0, 0, 0, value)]))
        self.assertEqual(dumped("--merge", "new", self.folder).values[ROOT],
                         {"n": 3, "n (2)": 4, "n (3)": 5})

    def test_hpctoolkits_written_profile_is_read(self):
        file = data("hpcrun", "made-v3-mpi", "merged", "byname-nosfx.written.hpcrun")
        self.assert_same(dumped(file), expected(*profiles("made-v3-mpi")))
        virtual = dumped(file.with_name("byname-nosfx-virtual.written.hpcrun"))
        self.assert_same(virtual, merged("made-v3-mpi", "byname-nosfx-virtual"))
        self.assert_same(
            dumped(file.with_name("byname-nosfx-inclexcl.written.hpcrun"), by_position=True),
            merged("made-v3-mpi", "byname-nosfx-inclexcl"))


class Writing(Case):
    def test_a_written_profile_reads_back(self):
        for name in ("made-v3-mpi", "v4-loops-perf", "v4-cuda-pc"):
            profile("convert", "--to", "hpcrun", "-o", self.folder / "out", measurements(name))
            self.assert_same(dumped(self.folder / "out"), expected(*profiles(name)))

    def test_a_written_folder_reads_back(self):
        for name in some(all_sets()):
            with self.subTest(name):
                out, traced = self.folder / name, any(measurements(name).glob("*.hpctrace"))
                profile("convert", "--to", "hpcrun", "-o", f"{out}/", measurements(name))
                self.assert_same(dumped(out), expected(*profiles(name)))
                for written, file in zip(sorted(out.glob("*.hpcrun")), profiles(name), strict=True):
                    self.assertEqual(*({path: dict(values) for path, values in tree.values.items()
                                        if values} for tree in (dumped(written), expected(file))))
                self.assertEqual(*([row for row in sheet("info", path) if row["kind"] == "location"]
                                   for path in (out, measurements(name))))
                if traced:
                    self.assertEqual(samples(out), samples(measurements(name)))

    def test_a_folder_of_several_paths_has_their_traces(self):
        profile("convert", "--to", "hpcrun", "-o", self.folder, "--merge=new",
                *profiles("made-v3-mpi"))
        self.assertEqual(samples(self.folder), samples(measurements("made-v3-mpi")))
        again = profile("convert", "--to", "hpcrun", "-o", self.folder, measurements("v4-small"),
                        status=1)
        self.assertIn("holds measurements", again.stderr)

    def test_address_zero_reads_back(self):
        self.write("m.hpcstruct", b"""<HPCToolkitStructure><LM n="/m"><F n="m.c">
            <P n="kernel" v="{[0-0x20)}"/></F></LM></HPCToolkitStructure>""")
        file = self.write("x.hpcrun", dense_file([("a", "")], "/m", [
            (2, 0, 0, 0, 0), (-4, 2, 0, 0, 1), (-6, 2, 1, 0, 2)]))
        profile("convert", "--to", "hpcrun", "-o", self.folder / "out", file)
        self.assertEqual(dumped(self.folder / "out").values,
                         {ROOT: {}, ROOT + ROOT: {"a": 1}, ROOT + (("/m", 0),): {"a": 2}})

    def test_another_format_keeps_its_names(self):
        trace = self.synth("stencil", "--ranks", "2", "--steps", "1")
        profile("convert", "--to", "hpcrun", "-o", self.folder / "out", trace)
        before, after = ({(row["name"], row["exclusive"])
                          for row in sheet("table", "-m", "visits", path)}
                         for path in (trace, self.folder / "out"))
        self.assertEqual(after, before | {("<root>", "0")})


class Names(Case):
    def test_statements_of_a_structure_file(self):
        self.assertEqual([(row["name"], row["line"]) for row in
                          sheet("dump", *profiles("v4-small"))[2:5]],
                         [("<program root>", "-"), ("main", "11"), ("spinsleep", "3")])

    def test_a_return_address_belongs_to_the_function_before_it(self):
        self.write("m.hpcstruct", b"""<HPCToolkitStructure><LM n="m"><F n="m.c">
            <P n="f" v="{[0x10-0x20)}"/><P n="g" v="{[0x20-0x30)}"/></F></LM>
            </HPCToolkitStructure>""")
        file = self.write("x.hpcrun", dense_file([], "/bin/m", [
            (2, 0, 0, 0), (4, 2, 1, 0x20), (-6, 4, 1, 0x30), (-8, 2, 1, 0x20)]))
        self.assertEqual([row["name"] for row in sheet("dump", file)],
                         ["<root>", "f", "m+0x30", "g"])

    def test_values_at_a_return_address_are_not_the_calls(self):
        self.write("m.hpcstruct", b"""<HPCToolkitStructure><LM n="m"><F n="m.c"><P n="f">
            <C l="1" v="{[0x10-0x20)}"/><S l="2" v="{[0x20-0x30)}"/></P></F></LM>
            </HPCToolkitStructure>""")
        root = (2, 0, 0, 0, 0)
        files = [self.write(f"{i}.hpcrun", dense_file([("a", "")], "/bin/m", nodes)) for i, nodes in
                 enumerate([[root, (-4, 2, 1, 0x20, 1)],
                            [root, (5, 2, 1, 0x20, 2), (-6, 5, 1, 0x99, 4)]])]
        self.write("1.hpctrace", b"HPCRUN-trace______01.01b" + struct.pack(">QQI", 0, 9, 5))
        for paths, value in ((files[1:], "2"), (files, "3"), (["--merge=id", *files], "3"),
                             (self.scatter(files, "m.hpcstruct", "1.hpctrace"), "3")):
            rows = {row["line"]: row for row in sheet("dump", *paths)}
            self.assertEqual({line: row["a"] for line, row in rows.items()},
                             {"1": "0", "2": value, "-": "4"})
            self.assertEqual(rows["-"]["parent"], rows["1"]["node"])
            self.assertEqual(sheet("events", *paths, status=None)[0]["node"], rows["2"]["node"])


class Binaries(Case):
    def setUp(self):
        super().setUp()
        if "CX_HAVE_LIBDW" not in (BUILD / "Makefile").read_text():
            self.skipTest("built without libdw")

    def build(self, source, flags=""):
        shell(f"{CC} {flags} -o {self.folder}/p {self.write('p.c', source.encode())}")

    def names(self, nodes):
        file = self.write("x.hpcrun", dense_file([], f"{self.folder}/p", [(2, 0, 0, 0), *nodes]))
        return [row["name"] for row in sheet("dump", file)[1:]]

    def address(self, symbol):
        return int(shell(f"nm {self.folder}/p | grep ' {symbol}$'").stdout.split()[0], 16)

    def test_symbols(self):
        for flags in ("-no-pie", "-pie -fPIE"):
            self.build("int work(void) { return 0; } int main() { return work(); }", flags)
            address = self.address("work")
            self.assertEqual(self.names([(-4, 2, 1, address)]), ["work"])
            shell(f"touch -d tomorrow {self.folder}/p")
            self.assertEqual(self.names([(-4, 2, 1, address)]), [f"p+{address:#x}"])

    def test_mangled_names_are_spelt_out(self):
        self.build("void _ZN4grid4stepEi(void) {} void i(void) {} int main() {}")
        self.assertEqual(self.names([(-4, 2, 1, self.address("_ZN4grid4stepEi")),
                                     (-6, 2, 1, self.address("i"))]), ["grid::step(int)", "i"])

    def test_another_build_is_known_by_its_calls(self):
        """The program prints its own return addresses, from direct and indirect calls."""
        source = """#include <stdio.h>
            %s
            void tell(void) { printf("%%p ", __builtin_return_address(0)); }
            void (*volatile table[40])(void) = {tell, [39] = tell};
            int main(int n, char **v) { tell(); table[0](); table[38 + n](); tell(); return 0; }"""
        self.build(source % "", "-no-pie -O0")
        returns = [int(word, 16) for word in shell(f"{self.folder}/p").stdout.split()]
        nodes = [(4 + 2 * i, 2 + 2 * i, 1, address) for i, address in enumerate(returns)]
        nodes.append((-12, 10, 1, self.address("tell")))
        self.assertEqual(self.names(nodes), ["main"] * 4 + ["tell"])

        self.build(source % f"volatile int x; void other(void) {{ {'x++;' * 99} }}", "-no-pie -O0")
        self.assertEqual(self.names(nodes), [f"p+{node[3]:#x}" for node in nodes])
        self.assertIn("measured build", profile("dump", self.folder).stderr)


class Damage(Case):
    def test_cut_and_corrupted_files_end_in_a_message(self):
        chance = random.Random(SEED)
        for name in ("made-v2long-mpi", "made-v3-mpi", "made-v4-mpi"):
            whole = profiles(name)[0].read_bytes()
            filled = [place for place, byte in enumerate(whole) if byte]
            for size in (0, 20, 100, len(whole) - 1):
                file = self.write("x.hpcrun", whole[:size])
                self.assertIn(f"{file}: byte", profile("table", file, status=1).stderr)
            for _ in some(range(30)):
                changed = bytearray(whole)
                changed[max(0, chance.choice(filled) - chance.randrange(4))] = chance.randrange(256)
                profile("table", self.write("x.hpcrun", changed), status=None, errors="replace")

    def test_the_rest_of_a_folder_is_still_shown(self):
        for file in measurements("v4-small").glob("*.hpc*"):
            self.write(file.name, file.read_bytes()[:-1 if "trace" in file.suffix else None])
        self.write("empty.hpcrun", b"")
        self.write("bad.hpcstruct", b"<LM")
        result = profile("events", self.folder, status=1)
        self.assertEqual(result.stdout.count("sample"), 12)
        self.assertIn("empty.hpcrun: byte 0", result.stderr)
        self.assertIn("bad.hpcstruct: line 1", result.stderr)

    def test_output_never_replaces_an_input(self):
        file = shutil.copyfile(profiles("v4-small")[0], self.folder / "x.hpcrun")
        profile("convert", "--to", "hpcrun", "-o", file, self.folder, status=1)
        self.assertEqual(file.read_bytes(), profiles("v4-small")[0].read_bytes())


if __name__ == "__main__":
    main()
