#!/usr/bin/env python3
"""CUBE files that the tests make: what the reference profiles lack, and damage."""

import gzip
import random

from cubefile import anchor, members, metric, profile, table, write
from harness import SEED, TestCase, main, some

TIME = [metric(0, "time")]
ROWS = {0: [1, 2], 2: [10, 20], 3: [100, 200]}
VALUES = {("time", 0): (3, 333), ("time", 1): (0, 30), ("time", 2): (30, 30),
          ("time", 3): (300, 300)}
CLUSTERS = {"CLUSTERING": "ON", "CLUSTER ROOT CNODE ID": 0, "CLUSTER ITERATION COUNT": 2,
            "CLUSTER MAPPING 0": "1,1", "CLUSTER MAPPING 1": "1,3"}


def cube3(rows):
    xml = anchor(TIME).replace(b'"4.4"', b'"3.0"')
    return xml.replace(b"</cube>", b'<severity><matrix metricId="0">%s</matrix></severity></cube>'
                       % rows)


class Files(TestCase):
    def make(self, xml, files, **options):
        return write(self.folder / "made.cubex", xml, files, **options)

    def refused(self, path, *words):
        message = profile("table", path, status=1).stderr
        for word in path.name, *words:
            self.assertIn(word, message)

    def test_byte_orders_compression_and_pax_headers(self):
        for order in "<>":
            for packed in False, True:
                xml = gzip.compress(anchor(TIME)) if packed else anchor(TIME)
                path = self.make(xml, members(0, ROWS, "d", order, packed), pax=packed)
                self.assertEqual(table(path), VALUES)

    def test_compound_values_are_swapped_field_by_field(self):
        rows = {1: [2, 1, 5, 6, 26, 0, 0, 0, 0, 0], 2: [1, 4, 4, 4, 16, 1, 10, 10, 10, 100]}
        path = self.make(anchor([metric(0, "size", dtype="TAU_ATOMIC")]),
                         members(0, rows, "Idddd", ">"))
        self.assertEqual(table(path)["size", 1], (3, 5))

    def test_a_tree_100000_deep(self):
        depth = 100000
        metrics = [metric(0, "time", "INCLUSIVE"),
                   metric(1, "twice", "PREDERIVED_EXCLUSIVE", cubepl="2 * metric::time(e)")]
        path = self.make(anchor(metrics, range(-1, depth - 1), ranks=1),
                         members(0, {node: [depth - node] for node in range(depth)}))
        profile("convert", "--to=cubex", path, "-o", self.folder / "copy")
        values = table(self.folder / "copy", "--metric=twice")
        self.assertTrue(values == {("twice", node): (2, 2 * (depth - node))
                                   for node in range(depth)})

    def test_totals_of_many_long_rows(self):
        """They fill several batches. Some are missing, and the others are in no order."""
        chance, nodes, ranks = random.Random(SEED), 400, 700
        kinds = [("DOUBLE", "d", sum), ("UINT32", "I", sum), ("MINDOUBLE", "d", min),
                 ("MAXDOUBLE", "d", max)]
        rows = {node: chance.choices(range(1, 10**6), k=ranks)
                for node in chance.sample(range(nodes), nodes - 30)}
        xml = anchor([metric(i, kind[0], dtype=kind[0]) for i, kind in enumerate(kinds)],
                     [-1] * nodes, ranks)
        files = {}
        for i, (_, code, _) in enumerate(kinds):
            files.update(members(i, rows, code, chance.choice("<>"), packed=i % 2))
        path = self.make(xml, files)
        for option, count in ("-j1", ranks), ("-j3", ranks), ("--ranks=0-9", 10):
            self.assertTrue(table(path, option) == {
                (name, node): (total(rows[node][:count]) if node in rows else 0,) * 2
                for name, _, total in kinds for node in range(nodes)})

    def test_an_unwanted_metric_is_not_read(self):
        path = self.make(anchor([*TIME, metric(1, "broken")]),
                         {**members(0, ROWS), "1.index": b"?", "1.data": b"?"})
        self.assertEqual(table(path, "--metric=time"), VALUES)
        self.refused(path, "1.index (metric broken)", "cut short")

    def test_selected_ranks(self):
        values = table(self.make(anchor(TIME), members(0, ROWS)), "--ranks=1")
        self.assertEqual(values["time", 0], (2, 222))

    def test_clusters_share_counts_without_loss_and_keep_maxima(self):
        metrics = [metric(0, "visits", dtype="UINT64"), metric(1, "most", dtype="MAXDOUBLE")]
        rows = {1: [3, 5], 3: [0, 7]}
        values = table(self.make(anchor(metrics, attributes=CLUSTERS),
                                 {**members(0, rows, "Q"), **members(1, rows)}), "--per-location")
        for name, shares in ("visits", [1.5, 5, 1.5, 7]), ("most", [3, 5, 3, 7]):
            self.assertEqual([values[name, node, rank][0] for node in (1, 3) for rank in (0, 1)],
                             shares)

    def test_damaged_clusters(self):
        for key, value in (("CLUSTER MAPPING 1", "1"), ("CLUSTER MAPPING 1", "1,2"),
                           ("CLUSTER ROOT CNODE ID", 9), ("CLUSTER ITERATION COUNT", 10**9)):
            self.refused(self.make(anchor(TIME, attributes={**CLUSTERS, key: value}), {}), key)

    def test_damaged_definitions(self):
        for old, new, words in (
                (b'calleeId="2"', b'calleeId="7"', 'calleeId="7" refers to nothing'),
                (b'<cnode id="2"', b'<cnode id="1"', "used twice"),
                (b'<location Id="1"', b'<location Id="5"', "do not count from 0 to 1"),
                (b"<rank>1<", b"<rank>99999999999<", "is not a number"),
                (b"</cube>", b"", "cut short"),
                (b"</program>", b"</system>", "anchor.xml: line 12"),
                (b'"4.4"', b'"5.0"', "version"),
                (b"<cube ", b'<!DOCTYPE cube [<!ENTITY e SYSTEM "other">]><cube ', "DOCTYPE")):
            with self.subTest(words):
                self.refused(self.make(anchor(TIME).replace(old, new), {}), words)
        self.refused(self.make(gzip.compress(anchor(TIME))[:-30], {}), "anchor.xml")

    def test_damaged_members(self):
        plain, packed = members(0, ROWS), members(0, ROWS, packed=True)
        for files, words in (
                ({**plain, "0.data": plain["0.data"][:-1]}, "3 rows need 58"),
                ({**packed, "0.data": packed["0.data"][:-1] + b"?"}, "row 2 is damaged"),
                (members(0, {4: [1, 2]}), "position 4"),
                ({"0.index": plain["0.index"]}, "missing"), ({"0.data": b""}, "missing")):
            with self.subTest(words):
                self.refused(self.make(anchor(TIME), files), words)

    def test_a_cut_archive(self):
        path = self.make(anchor(TIME), members(0, ROWS))
        whole = path.read_bytes()
        for size in 520, 1024, 2048, 3000:
            path.write_bytes(whole[:size])
            self.refused(path, "cut short")

    def test_cube3_rows(self):
        path = self.folder / "old.cube"
        path.write_bytes(cube3(b'<row cnodeId="2">1e1 20.5</row>'))
        self.assertEqual(table(path)["time", 0], (0, 30.5))
        for row in b"1", b"1 2 3", b"1 x":
            path.write_bytes(cube3(b'<row cnodeId="2">%s</row>' % row))
            self.refused(path, "is not 2 numbers")

    def test_random_damage_does_not_crash(self):
        chance = random.Random(SEED)
        program = '{ ${a}[2] = "x"; if (${a}[2] =~ /x+/) { return metric::time(i); }; return 0; }'
        metrics = [*TIME, metric(1, "other", "PREDERIVED_EXCLUSIVE", cubepl=program)]
        for turn in some(range(120)):
            files = {"anchor.xml": anchor(metrics, attributes=CLUSTERS),
                     **members(0, ROWS, packed=turn % 2)}
            name = chance.choice(list(files))
            files[name] = bytearray(files[name])
            files[name][chance.randrange(len(files[name]))] = chance.choice(b"\0\1\xff019({")
            profile("table", self.make(files.pop("anchor.xml"), files), status=None,
                    errors="replace")


if __name__ == "__main__":
    main()
