"""The HTML report, opened in headless Chromium and compared with the TSV output."""

import collections
import json
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path
from xml.etree import ElementTree

import harness
from harness import data, replay, rows, run, some
from tracefile import Rank, save

DRIVER = Path(__file__).with_name("report-driver.js")
PROFILES = ["cube/scalasca-summary/*.cubex", "caliper/made-threads/*.cali",
            "hpcrun/v4-small/measurements", "hpctoolkit-db/*/meta.db", "blprof/np8/bl_prof"]
ODD = '</script><!-- a<b>&" é 日本'


def number(text):
    return None if text == "no value" else float(text.replace(",", ""))


def amounts(tip):
    return tuple(map(number, re.search(r"\n(\S+) messages, (\S+) bytes", tip).groups()))


def add_up(messages, key):
    sums = collections.defaultdict(lambda: (0, 0))
    for message in messages:
        count, size = sums[key(message)]
        sums[key(message)] = count + 1, size + message.bytes
    return sums


def table(path, *options, command="tree"):
    text = run("cortex-profile", command, "--format=jsonl", *options, path).stdout
    return [json.loads(line) for line in text.splitlines()]


class Report(harness.TestCase):
    def use(self, page):
        if not shutil.which("chromium"):
            harness.lacking("Chromium is not installed")
        file = self.folder / "report.html"
        file.write_text(page.replace("</body>", f"<script>{DRIVER.read_text()}</script></body>"))
        result = subprocess.run(
            ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--enable-logging=stderr",
             "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
             f"--user-data-dir={self.folder / 'browser'}", "--dump-dom", file.as_uri()],
            capture_output=True, text=True, timeout=300, check=True)
        self.assertEqual([line for line in result.stderr.splitlines() if "CONSOLE" in line], [])
        return json.loads(urllib.parse.unquote(result.stdout.split("SEEN")[1]))

    def assert_shows_tree(self, seen, path):
        def values(*options):
            return {(row["name"], *(row[view] for view in ("inclusive", "exclusive")
                                    if any(other[view] is not None for other in tree)))
                    for tree in [table(path, *options)] for row in tree}

        for shown, options in ((seen["rows"], []),
                               (seen["lastMetric"][1], ["--metric", seen["lastMetric"][0]])):
            self.assertTrue(shown)
            self.assertLessEqual({(name, *map(number, rest)) for name, *rest in shown
                                  if not name.endswith("…")}, values(*options))
        self.assertCountEqual(seen["byName"], seen["rows"])
        self.assertIn(seen["rows"][-1], seen["found"])
        self.assertEqual(seen["zoomed"][1], "1100")
        self.assertIn("flame.svg", seen["saved"])
        self.assertEqual(ElementTree.fromstring(seen["flame"]).tag,
                         "{http://www.w3.org/2000/svg}svg")

    def test_a_trace(self):
        path = data("dumpi", "lulesh-8")
        seen = self.use(replay("--format=html", "--ppn=2", path).stdout)
        sends = [row for row in rows("--ppn=2", path) if row.op == "send"]
        self.assertEqual({tip.split("\n")[0]: amounts(tip) for tip in seen["cells"]},
                         add_up(sends, lambda m: f"rank {m.rank} → rank {m.peer}"))
        self.assertEqual({tip.split("\n")[0]: amounts(tip) for tip in seen["cellsOfCollectives"]},
                         add_up([m for m in sends if m.algorithm != "-"],
                                lambda m: f"node {m.rank // 2} → node {m.peer // 2}"))
        self.assertEqual({(call, how): (number(count), number(size))
                          for call, how, count, size in seen["uses"]},
                         add_up(sends, lambda m: (m.call, m.algorithm.replace("-", "–"))))
        self.assertEqual({int(number(tip.split()[0])).bit_length(): amounts(tip)
                          for tip in seen["sizes"] if amounts(tip)[0]},
                         add_up(sends, lambda m: m.bytes.bit_length()))
        self.assertEqual(sum(amounts(tip)[0] for tip in seen["periods"]), len(sends))

        self.assert_shows_tree(seen, path)
        self.assertEqual(seen["byName"], sorted(seen["rows"]))
        self.assertEqual(seen["found"], [seen["rows"][-1]])
        self.assertEqual([number(tip.split()[-2]) for tip in seen["spread"]],
                         [row["inclusive"] for row in table(path, "--per-location", "-m", "time",
                                                            command="table")
                          if row["name"] == seen["rows"][0][0]])
        self.assertEqual((seen["lanes"], seen["timelineZooms"]), (8, True))

    def test_a_profile_of_each_format(self):
        for pattern in some(PROFILES):
            with self.subTest(pattern):
                path = min(data().glob(pattern))
                seen = self.use(run("cortex-profile", "report", path).stdout)
                self.assert_shows_tree(seen, path)
                self.assertNotEqual(seen["toggled"], seen["rows"])

    def test_metrics_can_be_chosen(self):
        path = self.synth("stencil", "--ranks=4", "--steps=3")
        seen = self.use(run("cortex-profile", "report", "-m", "bytes", "-m", "visits", path).stdout)
        self.assertEqual(seen["lastMetric"][0], "visits")
        self.assertCountEqual([(row[0], number(row[1])) for row in seen["rows"]],
                              [(row["name"], row["inclusive"]) for row in table(path, "-mbytes")])
        self.assertIn("the choices are",
                      run("cortex-profile", "report", "-m", "weight", path, status=2).stderr)

    def test_names_stay_text(self):
        file = self.folder / "odd.cali"
        file.write_text("\n".join([
            "__rec=node,id=20,attr=10,data=276,parent=3",
            "__rec=node,id=21,attr=8,data=region,parent=20",
            "__rec=node,id=22,attr=10,data=65,parent=5",
            "__rec=node,id=23,attr=8,data=sum#time,parent=22",
            f"__rec=node,id=30,attr=21,data={ODD}", "__rec=ctx,ref=30,attr=23,data=1.5", ""]))
        seen = self.use(run("cortex-profile", "report", file).stdout)
        self.assertEqual(seen["rows"], [[ODD, "1.5", "1.5"]])
        self.assertIn(ODD, ElementTree.fromstring(seen["flame"]).itertext())

    def test_what_is_missing_is_said(self):
        ranks = [Rank(rank, 2) for rank in range(2)]
        for rank in ranks:
            rank.Init()
            rank.Wait(request=9)
        (self.folder / "<").mkdir()
        path = save(self.folder / ODD, ranks)
        file = path / "t-0001.bin"
        file.write_bytes(file.read_bytes()[:60])
        page = run("cortex-profile", "report", "--partial", path).stdout
        notes = "".join(self.use(page)["notes"])
        self.assertIn(str(file), notes)
        self.assertIn("never recorded", notes)
        run("cortex-profile", "report", "-o", self.folder / "out.html", path, status=1)
        self.assertFalse((self.folder / "out.html").exists())

    def test_a_large_input_is_cut_down_and_the_page_says_so(self):
        page = replay("--format=html", self.synth("stencil", "--ranks=600", "--steps=150")).stdout
        notes = "".join(self.use(page)["notes"])
        for words in ("sums 5 ranks", "mean of 5 locations", "64 of 600 locations", "instants"):
            self.assertIn(words, notes)

        rank = Rank(0, 1)
        rank.Init(at=(1, 100))
        for function in range(1, 10000):
            rank.Function_enter(fn=function)
            rank.Function_exit(fn=function)
        page = run("cortex-profile", "report", save(self.folder / "wide", [rank])).stdout
        self.assertIn("8,000 heaviest of 10,000 nodes", "".join(self.use(page)["notes"]))


if __name__ == "__main__":
    harness.main()
