#!/usr/bin/env python3
"""Every definition and value of the reference profiles, against what CubeLib 4.6 reads."""

import gzip
import math
import operator

from cubefile import profile, table, tsv
from harness import TestCase, data, main, some

NOT_READ = "SCALE_FUNC3"

# For one location CubeLib adds the children of an inclusive RATE, COMPLEX or NDOUBLES where it
# should subtract them, as it does for all locations together. These are the two fields that RATE
# and COMPLEX store for main and its children, by location.
PAIRS = [((1, 1), (1, 5), (1, 9)), ((1, 2), (1, 6), (10, 1.1)),
         ((1, 3), (1, 7), (11, 1.2)), ((1, 4), (1, 8), (12, 1.3))]


def corpus():
    return [(folder, next(folder.glob("*.cube*"))) for folder in sorted(data("cube").iterdir())
            if folder.is_dir()]


def expected(folder, name):
    return tsv(gzip.decompress((folder / f"{name}.tsv.gz").read_bytes()).decode())


def corrected(value, dtype):
    """CubeLib subtracts unsigned values in their own width: 10 - 68 is 65478 as a UINT16."""
    bits = {"UINT16": 16, "UINT32": 32}.get(dtype)
    return value - 2**bits if bits and value >= 2**(bits - 1) else value


class Corpus(TestCase):
    def compare(self, folder, path, name, *options):
        dtypes = {row["name"]: row["dtype"] for row in expected(folder, "metrics")}
        dtypes.pop(NOT_READ, None)
        ours = table(path, *options, *(f"--metric={metric}" for metric in dtypes))
        theirs = dict.fromkeys(ours, (0, 0)) if options else {}  # rows of zeros are left out
        largest = dict.fromkeys(dtypes, 0)
        for row in expected(folder, name):
            metric = row["metric"]
            if metric in dtypes:
                pair = [corrected(float(row[view]), dtypes[metric]) for view in ("excl", "incl")]
                place = [int(row[column]) for column in ("cnode", "location") if column in row]
                theirs[(metric, *place)] = pair
                largest[metric] = max(largest[metric], *map(abs, pair))
        if options and folder.name == "value-types":
            self.subtract_children(theirs)
        self.assertEqual(ours.keys(), theirs.keys())
        wrong = [(key, ours[key], pair) for key, pair in theirs.items()
                 if not all(self.agrees(*values, dtypes[key[0]], largest[key[0]])
                            for values in zip(ours[key], pair))]
        self.assertEqual(wrong[:3], [], f"{len(wrong)} differ")

    def subtract_children(self, theirs):
        for location, pairs in enumerate(PAIRS):
            fields = list(zip(*pairs))
            for name, number in ("RATE", operator.truediv), ("COMPLEX", math.hypot):
                self.assertAlmostEqual(theirs[name, 0, location][0], number(*map(sum, fields)))
                theirs[name, 0, location][0] = number(*(own - sum(rest) for own, *rest in fields))
            exclusive, inclusive = theirs["NDOUBLES10", 0, location]
            theirs["NDOUBLES10", 0, location][0] = inclusive - (exclusive - inclusive)

    @staticmethod
    def agrees(ours, theirs, dtype, largest):
        if dtype == "UINT64" and ours < 0:
            # CubeLib shows a negative sum as 0 down to -1024, and below that wrapped to 1.8e19.
            return theirs == (0 if ours >= -1024 else float(2**64 + int(ours)))
        return abs(ours - theirs) <= (1e-9 * largest if "INT" not in dtype else 0)

    def test_values(self):
        self.assertGreaterEqual(len(corpus()), 25)
        for folder, path in some(corpus()):
            with self.subTest(folder.name):
                self.compare(folder, path, "values")

    def test_values_per_location(self):
        for folder, path in some(corpus()):
            if (folder / "per-location.tsv.gz").exists():
                with self.subTest(folder.name):
                    self.compare(folder, path, "per-location", "--per-location")

    def test_definitions(self):
        for folder, path in some(corpus()):
            with self.subTest(folder.name):
                info = tsv(profile("info", "--format=tsv", path).stdout)
                metrics = {row["name"]: row["value"] for row in info if row["kind"] == "metric"}
                wanted = expected(folder, "metrics")
                self.assertCountEqual(metrics, [row["name"] for row in wanted])
                for row in wanted:
                    text = metrics[row["name"]]
                    self.assertEqual(text.partition(", part of ")[2], row["parent"])
                    self.assertEqual(text.endswith(", hidden"), row["ghost"] == "1")
                    self.assertEqual("unavailable" in text, row["name"] == NOT_READ)
                self.assertEqual(
                    {row["name"]: row["value"] for row in info if row["kind"] == "location"},
                    {row["location"]: f"rank {row['group_rank']}, {row['name']} on {row['node']}"
                     for row in expected(folder, "locations")})
                nodes = tsv(profile("table", "--format=tsv", "--metric", wanted[0]["name"],
                                    path).stdout)
                self.assertEqual(
                    {row["node"]: ("-1" if row["parent"] == "-" else row["parent"], row["name"])
                     for row in nodes},
                    {row["cnode"]: (row["parent"], row["region"])
                     for row in expected(folder, "cnodes")})

    def test_parameters_tell_siblings_apart(self):
        shown = profile("tree", "--threshold=0", data("cube", "made-mpmd")).stdout
        self.assertIn("step [level=1.5]", shown)
        self.assertIn("step [level=2, mode=x<y]", shown)

    def test_scaling_models_are_unavailable(self):
        result = profile("table", "--metric", NOT_READ,
                         data("cube", "value-types", "cube-values_example.cubex"), status=1)
        self.assertIn("unavailable: Cortex cannot read values of the type SCALE_FUNC",
                      result.stderr)
        self.assertEqual(result.stdout, "")


if __name__ == "__main__":
    main()
