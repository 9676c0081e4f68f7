#!/usr/bin/env python3
"""CubePL. The tree is main(solve(MPI_Send), print), on two ranks."""

import math

from cubefile import anchor, members, metric, profile, table, write
from harness import TestCase, main

STORED = [metric(0, "time"), metric(1, "total", "INCLUSIVE")]
FILES = {**members(0, {0: [1, 2], 1: [3, 4], 2: [5, 6], 3: [7, 8]}),
         **members(1, {0: [16, 20], 1: [8, 10], 2: [7, 8], 3: [5, 6]})}  # the same, inclusive


class CubePL(TestCase):
    def make(self, *programs, kind="POSTDERIVED", more=(), **texts):
        derived = [metric(10 + i, f"m{i}", kind, cubepl=program, **texts)
                   for i, program in enumerate(programs)]
        return write(self.folder / "made.cubex", anchor([*STORED, *derived, *more]), FILES)

    def column(self, path, view=0):
        values = table(path, "--metric=m0")
        return [values["m0", node][view] for node in range(4)]

    def test_expressions(self):
        cases = {
            "1 + 2 * 3 - 8 / 4 / 2": 6, "2 * 3 ^ 2": 18, "-(1.5e1) + |2 - 5|": -12, "0 / 0": 0,
            "min(2, 3) + max(2, 3) * 10": 32, "floor(2.5) + ceil(2.5) + sgn(-4) + abs(-8)": 12,
            "sqrt(2) + log(3) + exp(1)": math.sqrt(2) + math.log(3) + math.e,
            "pos(-1) + pos(2) + neg(-5) + neg(7)": -3, "metric::absent() + 1": 1,
            "(1 < 2 and 2 <= 2) + (1 > 2 or not (1 != 1)) + (true xor 1 >= 1)": 2,
            '("a" eq "A") + 2 * ("a" seq "A") + 4 * (uppercase("a") eq "A")': 6,
            '("a/b" =~ /^a\\/(b|c){1,2}$/) + 2 * ("ab" =~ /^b/)': 1, '"2.5" * 2': 5,
            "{ ${a}[4] = 7; return sizeof(a) + defined(b) + ${a}[4] + ${a}[9]; }": 12,
            "{ ${n} = ${n} + 1; // starts afresh each time\n return ${n}; }": 1,
            "{ while (${i} < 5) { ${i} = ${i} + 1; ${s} = ${s} + ${i}; }; return ${s}; }": 15,
            "{ if (false) { ${a} = 1; } elseif (true) { ${a} = 2; } else { ${a} = 3; };"
            " return ${a}; }": 2,
            "${cube::#callpaths} * 10 + ${cube::callpath::#children}[0]": 42}
        values = table(self.make(*cases))
        for i, (program, value) in enumerate(cases.items()):
            self.assertEqual(values[f"m{i}", 3], (value, value), program)

    def test_division_by_zero_is_not_a_number(self):
        self.assertTrue(math.isnan(self.column(self.make("1 / 0"))[0]))

    def test_prederived_is_computed_before_adding_up_and_postderived_after(self):
        square = "metric::time() ^ 2"
        self.assertEqual(self.column(self.make(square), 1), [36**2, 18**2, 11**2, 15**2])
        self.assertEqual(self.column(self.make(square, kind="PREDERIVED_EXCLUSIVE"), 1),
                         [204, 86, 61, 113])
        self.assertEqual(self.column(self.make(square, kind="PREDERIVED_INCLUSIVE"), 1),
                         [656, 164, 61, 113])

    def test_either_view_of_any_operand(self):
        more = [metric(2, "post", "POSTDERIVED", cubepl="metric::pre()"),
                metric(3, "pre", "PREDERIVED_EXCLUSIVE", cubepl="metric::total()")]
        for name in "time", "total", "pre", "post":
            for view, values in ("e", [3, 7, 11, 15]), ("i", [36, 18, 11, 15]):
                path = self.make(f"metric::{name}({view})", kind="PREDERIVED_EXCLUSIVE", more=more)
                self.assertEqual(self.column(path), values, (name, view))

    def test_the_current_location(self):
        path = self.make("${calculation::sysres::id} * metric::time()", kind="PREDERIVED_EXCLUSIVE")
        self.assertEqual(self.column(path), [2, 4, 6, 8])

    def test_programs_see_the_ids_of_the_file(self):
        program = "${cube::callpath::parent::id}[${calculation::callpath::id}]"
        xml = anchor([metric(0, "m0", "POSTDERIVED", cubepl=program)])
        for old, new in (1, 9), (3, 1), (9, 3):
            xml = xml.replace(b'<cnode id="%d"' % old, b'<cnode id="%d"' % new)
        self.assertEqual(self.column(write(self.folder / "ids.cubex", xml, {})), [-1, 0, 3, 0])

    def test_an_initialization_sets_globals_and_switches_metrics_off(self):
        start = """{ global(mpi); cube::metric::set::total("value", "VOID");
            while (${i} < ${cube::#callpaths}) {
                ${mpi}[${i}] = ${cube::region::name}[${cube::callpath::calleeid}[${i}]] =~ /^MPI_/;
                ${i} = ${i} + 1; };
            return 0; }"""
        path = self.make("${mpi}[${calculation::callpath::id}] * metric::time() + metric::total()",
                         kind="PREDERIVED_EXCLUSIVE", cubeplinit=start)
        self.assertEqual(self.column(path), [0, 0, 11, 0])

    def test_what_cannot_be_computed_is_unavailable(self):
        for programs, texts, cause in (
                (["1 +"], {}, "line 1"), (['env("HOME")'], {}, 'at "env('),
                (["metric::fixed::time()"], {}, "kind of metric reference"),
                (["${cube::filename}"], {}, "does not provide"),
                (["{ while (true) { }; return 1; }"], {}, "too many steps"),
                (["{ ${a}[2000000000] = 1; return 1; }"], {}, "too many steps"),
                (["(" * 100000], {}, "nested too deeply"), (["1" + "+1" * 100000], {}, "too long"),
                (['"a" =~ /((a{60}){60}){60}/'], {}, "too complex"),
                (['"a" =~ /(/'], {}, "not valid"),
                (["metric::m1()", "metric::m0()"], {}, "circle"),
                (["metric::m1()", "random(1)"], {}, "needs m1"),
                (["{ global(a); ${a} = 1; return 1; }"], {}, "changes a global"),
                (["${a}"], {"cubeplinit": "{ ?"}, "initialization of m0"),
                (["1"], {"cubeplaggr": "max(arg1, arg2)"}, "cubeplaggr")):
            with self.subTest(cause):
                path = self.make(*programs, **texts)
                self.assertRegex(profile("table", "--metric=m0", path, status=1).stderr,
                                 "m0 is unavailable: .*" + cause.replace("(", r"\("))
                self.assertEqual({name for name, _ in table(path)}, {"time", "total"})

    def test_a_program_that_fails_at_one_node_fails_the_reading(self):
        path = self.make("{ while (metric::time() == 6) { }; return 1; }",
                         kind="PREDERIVED_EXCLUSIVE")
        self.assertIn("metric m0, node 2, location 1", profile("table", path, status=1).stderr)


if __name__ == "__main__":
    main()
