#!/usr/bin/env python3
"""cortex-profile convert --to cubex."""

import struct
import tarfile
from xml.etree import ElementTree

from cubefile import anchor, members, metric, profile, table, write
from harness import TestCase, data, main, some


class Convert(TestCase):
    def convert(self, *arguments, **options):
        self.copy = self.folder / "copy.cubex"
        return profile("convert", "--to=cubex", "-o", self.copy, *arguments, **options)

    def test_the_corpus_reads_back_the_same(self):
        for path in some(sorted(data("cube").glob("*/*.cube*"))):
            small = (path.parent / "per-location.tsv.gz").exists()
            options = ["table", "--format=tsv", *["--per-location"] * small]
            with self.subTest(path.parent.name):
                self.convert(path)
                self.assertCountEqual(profile(*options, self.copy).stdout.splitlines(),
                                      profile(*options, path).stdout.splitlines())

    def test_a_trace_reads_back_the_same(self):
        trace = self.synth("fft")
        self.convert(trace)
        original, copy = (table(path, "--per-location") for path in (trace, self.copy))
        self.assertEqual(copy.keys(), original.keys())
        for key, (exclusive, inclusive) in original.items():
            self.assertAlmostEqual(copy[key][0], exclusive, 9)
            self.assertAlmostEqual(copy[key][1], inclusive, 9)

    def test_other_programs_read_the_archive_and_its_xml(self):
        names = ['a<b>&"c"', "tab\there", "café"]
        rows = {0: [9, 8], 1: [4, 3], 2: [2, 2], 3: [1, 0.5]}
        self.convert(write(self.folder / "a.cubex",
                           anchor([metric(0, "time", "INCLUSIVE")], names=names), members(0, rows)))
        with tarfile.open(self.copy) as archive:
            root = ElementTree.parse(archive.extractfile("anchor.xml"))
            self.assertEqual(archive.extractfile("0.data").read(),
                             b"CUBEX.DATA" + struct.pack("=8d", *sum(rows.values(), [])))
        self.assertEqual([name.text for name in root.findall("program/region/name")], names)

    def test_a_formula_brings_its_operands(self):
        self.convert("--metric=time_per_visit", data("cube", "made-mpmd"))
        values = table(self.copy)
        self.assertEqual({name for name, _ in values}, {"time", "visits", "time_per_visit"})
        self.assertEqual(values["time_per_visit", 0][0], 11.5 / 36)

    def test_a_formula_that_cannot_move_is_refused(self):
        program = "${cube::region::begin::line}[${calculation::region::id}]"
        path = write(self.folder / "a.cubex",
                     anchor([metric(0, "line", "POSTDERIVED", cubepl=program)]), {})
        result = self.convert("--metric=line", path, status=1)
        self.assertIn("line cannot be written", result.stderr)
        self.assertFalse(self.copy.exists())

    def test_the_input_is_not_replaced(self):
        path = write(self.folder / "copy.cubex", anchor([metric(0, "time")]), {})
        before = path.read_bytes()
        self.convert(path, status=1)
        self.assertEqual(path.read_bytes(), before)


if __name__ == "__main__":
    main()
