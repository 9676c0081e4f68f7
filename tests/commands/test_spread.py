"""Values by location, from rows that are full to those that are nearly empty."""

import collections
import json
import random
import statistics
import sys

from harness import SEED, SOURCE, TestCase, limit_resources, main, run

sys.path.append(str(SOURCE / "bench"))

import caliper  # noqa: E402
import hpcrun  # noqa: E402
import trees  # noqa: E402

RANKS = 300


def rows(*arguments, **options):
    return [json.loads(line)
            for line in run("cortex-profile", *arguments, "-fjsonl", **options).stdout.splitlines()]


class Spread(TestCase):
    def setUp(self):
        """All ranks have the root. Other values come in any order, some for the same place."""
        super().setUp()
        chance, self.tree = random.Random(SEED), trees.bushy(120, RANKS)
        values = [(node, chance.randrange(RANKS), chance.randrange(1, 1000)) for node in range(120)
                  for _ in range(chance.choice([1, 1, 2, 5, 20, 70, 400]))]
        chance.shuffle(values)
        values[:0] = [(0, rank, 1) for rank in range(RANKS)]
        self.path = self.folder / "run.cali"
        self.path.write_text("".join(caliper.definitions(self.tree, False)) + "".join(
            f"__rec=ctx,ref={caliper.id_of(node)},attr={caliper.RANK}={caliper.SUM},"
            f"data={rank}={value}\n" for node, rank, value in values))
        self.exclusive, self.inclusive = (collections.defaultdict(lambda: [0] * RANKS)
                                          for _ in range(2))
        for node, rank, value in values:
            self.exclusive[f"region_{node}"][rank] += value
            while node >= 0:
                self.inclusive[f"region_{node}"][rank] += value
                node = self.tree.parents[node]

    def test_each_location_has_its_values(self):
        table = rows("table", "--per-location", self.path)
        self.assertEqual(len(table), 120 * RANKS)
        for view, values in ("exclusive", self.exclusive), ("inclusive", self.inclusive):
            self.assertEqual([row for row in table
                              if row[view] != values[row["name"]][row["location"]]], [])

    def test_locations_without_a_value_count_as_zero(self):
        for command, expected in ("tree", self.inclusive), ("flat", self.exclusive):
            table = rows(command, self.path, "--ranks=0-199")
            self.assertEqual(len(table), 120)
            for row in table:
                values = expected[row["name"]][:200]
                self.assertEqual((row["min"], row["max"]), (min(values), max(values)))
                self.assertAlmostEqual(row["mean"], statistics.fmean(values))
                self.assertAlmostEqual(row["deviation"], statistics.pstdev(values))


class Apart(TestCase):
    def test_paths_of_single_locations_take_no_room_on_the_others(self):
        """Full rows would take 8 GB."""
        caliper.write_profile(self.folder, trees.apart(100))
        for command in "tree", "flat":
            self.assertEqual(len(rows(command, self.folder, preexec_fn=limit_resources)), 100001)

    def test_a_written_folder_has_the_values_of_each_location(self):
        def values(path):
            return {(row["name"], row["location"], row["exclusive"])
                    for row in rows("table", "--per-location", path) if row["exclusive"]}

        hpcrun.write(self.folder, trees.apart(1))
        run("cortex-profile", "convert", "--to=hpcrun", self.folder, "-o", f"{self.folder}/new/")
        self.assertEqual(len(values(self.folder)), 1000)
        self.assertEqual(values(self.folder / "new"), values(self.folder))


if __name__ == "__main__":
    main()
