"""cortex-profile gives with threads what it gives with one: output, messages and exit status."""

import json
import random
import sys
from collections import Counter

from harness import SEED, SOURCE, TestCase, data, main, peak_bytes, run, some
from samples import SAMPLES, save
from tracefile import trace

sys.path.append(str(SOURCE / "bench"))

import blprof  # noqa: E402
import caliper  # noqa: E402
import cube  # noqa: E402
import hpcdb  # noqa: E402
import hpcrun  # noqa: E402
import trees  # noqa: E402

VALUES = ["tree", "flat -f tsv", "table -f tsv", "dump", "report", "tree --ranks 1-2 -f jsonl"]
EVENTS = ["stats", "events -f tsv"]
RECORDS = ["records", "records -f tsv --ranks 1-2", "records -f jsonl"]


class Threads(TestCase):
    def compare(self, commands, *paths, status=0):
        for command in some(commands):
            with self.subTest(command=command, paths=paths):
                one, many = (run("cortex-profile", *command.split(), *paths, f"-j{threads}",
                                 status=status, text=False) for threads in (1, 3))
                self.assertEqual((many.returncode, many.stderr), (one.returncode, one.stderr))
                self.assertTrue(many.stdout == one.stdout)

    def compare_damaged_too(self, folder, commands):
        self.compare(commands, folder)
        self.compare(["diff"], folder, folder)
        chance = random.Random(SEED)
        for file in sorted(folder.iterdir(), key=lambda file: -file.stat().st_size)[:3]:
            content = bytearray(file.read_bytes())
            start = chance.randrange(len(content) // 4, len(content) // 2)
            content[start:start + 64] = b"\xf7" * 64
            file.write_bytes(content)
        self.compare(["table -f tsv", "report --partial"], folder, status=None)

    def compare_written(self, write, tree, more=()):
        write(self.folder, tree)
        self.compare_damaged_too(self.folder, [*VALUES, *more])

    def test_dumpi(self):
        self.compare_damaged_too(self.synth("splits", "--ranks=100", "--steps=20"), VALUES + EVENTS)

    def test_dumpi_with_paths_that_differ_by_rank(self):
        def program(rank):
            chance = random.Random(rank.rank)
            for _ in range(50):
                function = chance.randrange(40)
                rank.Function_enter(fn=function)
                rank.Barrier()
                rank.Function_exit(fn=function)

        self.compare(["table --per-location -f tsv", "report", *EVENTS],
                     trace(self.folder / "made", 90, program))

    def test_compressed_cube(self):
        cube.write_packed(self.folder, trees.bushy(1100, 60))
        self.compare_damaged_too(self.folder, [*VALUES, "find function_7 --per-location"])

    def test_plain_cube(self):
        cube.write(self.folder, trees.bushy(400, 700))
        self.compare(["table -f tsv", "tree", "tree --ranks 1-2,9", "convert --to cubex"],
                     self.folder)

    def test_ranks_of_a_cube_that_are_not_selected_take_no_memory(self):
        cube.write(self.folder, trees.bushy(2000, 1024))
        few, none = (peak_bytes("cortex-profile", *command.split(), self.folder)
                     for command in ("tree --ranks=1-2", "info"))
        self.assertLess(few - none, 2000 * 1024 * 8 / 2)

    def test_caliper(self):
        self.compare_written(caliper.write_profile, trees.bushy(2500, 5), RECORDS)

    def test_caliper_traces(self):
        self.compare_written(caliper.write_trace, trees.bushy(2500, 5), EVENTS + RECORDS)

    def test_records_of_any_size_outlive_a_file_that_breaks_off(self):
        """Threads are still writing them when the file is closed."""
        tree, chance, expected = trees.bushy(300, 1), random.Random(SEED), []
        paths = {0: ["region_0"]}
        for node in range(1, 300):
            paths[node] = [*paths[tree.parents[node]], f"region_{node}"]
        for name, ending in ("whole", ""), ("cut", "__rec=ctx,ref="):
            records = [(chance.randrange(300), "0" * (300_000 if number % 999 == 0 else 0) + "7")
                       for number in range(5000)]
            (self.folder / f"{name}.cali").write_text(
                "".join(caliper.definitions(tree, False)) +
                "".join(f"__rec=ctx,ref={caliper.id_of(node)},attr={caliper.SUM},data={value}\n"
                        for node, value in records) + ending)
            expected += [(paths[node], value) for node, value in records]
        for threads in 1, 3:
            result = run("cortex-profile", "records", "-fjsonl", f"-j{threads}",
                         self.folder / "whole.cali", self.folder / "cut.cali", status=1)
            self.assertIn("cut off", result.stderr)
            self.assertTrue([(record["path"], record["sum#time.duration.ns"]) for record
                             in map(json.loads, result.stdout.splitlines())] == expected)

    def test_no_records_still_have_a_header(self):
        definitions = caliper.definitions(trees.bushy(3, 1), False)
        (self.folder / "one.cali").write_text("".join(definitions))
        self.assertEqual(run("cortex-profile", "records", "-ftsv", self.folder).stdout,
                         "record\tname\tvalue\n")

    def test_caliper_files_whose_metric_changes_its_type(self):
        """The first file's type counts, so those with integers are read a second time."""
        for rank in range(12):
            tree, kind = trees.bushy(1 + rank, 1), "parent=5" if rank % 3 != 1 else "parent=1"
            (self.folder / f"{rank}.cali").write_text(
                "".join(caliper.definitions(tree, False)).replace("parent=5\n", f"{kind}\n") +
                "".join(f"__rec=ctx,ref={caliper.id_of(node)},attr={caliper.SUM},data={rank}\n"
                        for node in range(1 + rank)))
        self.compare(["table --per-location"], self.folder)
        table = run("cortex-profile", "table", "-ftsv", self.folder).stdout.splitlines()[1:]
        self.assertEqual([(row[3], int(row[4])) for row in map(str.split, table)],
                         [(f"region_{node}", sum(range(node, 12))) for node in range(12)])

    def test_hpcrun(self):
        self.compare_written(hpcrun.write, trees.apart(4))

    def test_written_hpcrun_files(self):
        hpcrun.write(self.folder, trees.sampled(5000, 9))
        self.compare(["convert --to hpcrun"], self.folder)
        written = []
        for threads in 1, 3:
            out = self.folder / "out" / str(threads)
            out.mkdir(parents=True)
            run("cortex-profile", "convert", "--to=hpcrun", "--ranks=2-8", f"-j{threads}",
                "-o", out, self.folder)
            written.append({file.name: file.read_bytes() for file in out.iterdir()})
        self.assertEqual(len(written[0]), 7)
        self.assertTrue(written[0] == written[1])

    def test_hpcrun_files_that_share_paths(self):
        """Enough values for threads to sort them. bench/hpcrun.py says what a leaf has."""
        tree = trees.sampled(1200, 45)
        reached = [tree.reached(location) for location in range(tree.locations)]
        tree.reached = reached.__getitem__
        calls, rows = set(tree.parents), {}
        for location, nodes in enumerate(reached):
            sums = {node: 0 if node in calls else 1000 * (1 + node % 99) for node in nodes}
            for node in reversed(nodes[1:]):
                sums[tree.parents[node]] += sums[node]
            for node, value in sums.items():
                rows.setdefault(node, [0] * tree.locations)[location] = value
        paths, merged = {0: ()}, {}
        for node in sorted(rows)[1:]:
            paths[node] = (*paths[tree.parents[node]], tree.regions[node])
        for node, row in rows.items():
            merged[paths[node]] = list(map(sum, zip(row, merged.get(paths[node], [0] * len(row)))))
        for write in (hpcrun.write, hpcrun.write_dense):
            write(self.folder, tree)
            self.compare(["tree -f tsv"], self.folder)
            lines = run("cortex-profile", "tree", "-ftsv", "-j3", self.folder).stdout.splitlines()
            self.assertEqual(
                sorted(tuple(int(row[i]) for i in (3, 4, 7, 9))
                       for row in (line.split("\t") for line in lines[1:])),
                sorted((len(path), sum(row), min(row), max(row)) for path, row in merged.items()))

    def test_values_that_keep_coming_for_the_same_places(self):
        """They are added up on the way, several times."""
        tree, chance = trees.bushy(300, 1), random.Random(SEED)
        records = [(chance.randrange(300), chance.randrange(1000)) for _ in range(150_000)]
        (self.folder / "one.cali").write_text(
            "".join(caliper.definitions(tree, False)) +
            "".join(f"__rec=ctx,ref={caliper.id_of(node)},attr={caliper.SUM},data={value}\n"
                    for node, value in records))
        expected = [0] * 300
        for node, value in records:
            expected[node] += value
        table = run("cortex-profile", "table", "-ftsv", "--per-location", self.folder).stdout
        self.assertEqual({row[3]: int(row[4]) for row in map(str.split, table.splitlines()[1:])},
                         {f"region_{node}": value for node, value in enumerate(expected)})

    def test_database(self):
        self.compare_written(hpcdb.write, trees.sampled(2000, 5),
                             ["convert --to folded", "convert --to hatchet"])

    def test_blprof(self):
        self.compare_written(blprof.write, trees.sampled(1500, 40), EVENTS)

    def test_one_long_blprof_rank(self):
        blprof.write_steps(self.folder, blprof.nested, 1, 2 * 10**6)
        self.compare_damaged_too(self.folder, ["stats"])

    def test_more_events_than_are_held_at_once(self):
        def program(rank):
            rank.Function_enter(fn=1)
            for _ in range(14000):
                rank.Barrier()
            rank.Function_exit(fn=1)

        made = trace(self.folder / "made", 2, program)
        self.compare(["events", "calls", "convert --to perfetto"], made)
        events = json.loads(run("cortex-profile", "convert", "--to=perfetto", "-j3", made).stdout)
        self.assertEqual(Counter(event["tid"] for event in events["traceEvents"]
                                 if event["name"] in ("MPI_Barrier", "thread_name")),
                         {2: 2 * 14000 + 1, 3: 2 * 14000 + 1})

    def test_calls_of_several_sources_keep_their_order(self):
        def program(rank):
            for step in range(3000):
                rank.Function_enter(fn=step % 7)
                rank.Barrier()
                rank.Function_exit(fn=step % 7)

        made = trace(self.folder / "made", 2, program)
        self.compare(["calls -f jsonl", "calls --combine", "times MPI_Barrier"], made, made)
        lines = run("cortex-profile", "times", "MPI_Barrier", "-ftsv", "-j3", made, made).stdout
        rows = [(int(row[0]), float(row[2])) for row in map(str.split, lines.splitlines()[1:])]
        self.assertEqual(rows, sorted(set(rows)))
        self.assertEqual(Counter(track for track, _ in rows), dict.fromkeys(range(4), 3000))

    def test_events_that_cannot_be_written(self):
        blprof.write_steps(self.folder, blprof.nested, 4, 2 * 10**6)
        (records := self.folder / "records").mkdir()
        caliper.write_profile(records, trees.bushy(2500, 5))
        for command, path in ("events", self.folder), ("calls", self.folder), ("records", records):
            for threads in (1, 3):
                result = run("cortex-profile", command, f"-j{threads}", "-o/dev/full", path,
                             status=1)
                self.assertEqual(result.stderr,
                                 "cortex-profile: /dev/full: No space left on device\n")

    def test_samples(self):
        for kind, inputs in SAMPLES.items():
            for number, files in some(enumerate(inputs())):
                self.compare(["report"], save(self.folder / f"{kind}{number}", files), status=None)

    def test_recorded_runs(self):
        for pattern in ("cube/*compressed/*.cubex", "hpcrun/*-mpi/measurements",
                        "blprof/np8/bl_prof", "dumpi/*thread*"):
            paths = sorted(data().glob(pattern))
            self.assertTrue(paths, pattern)
            for path in paths:
                self.compare(["table --per-location -f tsv", "report"], path, status=None)


if __name__ == "__main__":
    main()
