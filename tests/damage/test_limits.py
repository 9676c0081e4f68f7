#!/usr/bin/env python3
"""Files that ask for too much, or for what lies outside their folder: docs/limits.md."""

import contextlib
import ctypes
import gzip
import os
from unittest import mock

import harness
import samples
from harness import run
from samples import blprof_samples, cubefile, dumpi_samples, hpcrun_samples
from tracefile import CALLS, trace


class Case(harness.TestCase):
    def refused(self, files, cause, command=("cortex-profile", "table")):
        folder = samples.save(self.folder / "made", files)
        result = run(*command, folder, status=1, preexec_fn=harness.limit_resources)
        self.assertIn(cause, result.stderr)


class Dumpi(Case):
    def test_the_lowest_count_of_a_vector(self):
        program = dumpi_samples.calling([CALLS["MPI_Type_vector"]], count=-2**31)
        self.refused(dumpi_samples.folder(dumpi_samples.play(2, program)),
                     "size of datatype 30 is not known", ["cortex-replay"])

    def test_an_empty_array_before_a_longer_one_of_the_same_length(self):
        made = trace(self.folder, 1, lambda rank: rank.Comm_spawn_multiple(
            count=0, commands=[], maxprocs=list(range(40))))
        text = run("cortex-dump", made / "t-0000.bin").stdout
        self.assertIn("int count=40", text)
        self.assertRegex(text, r"commands\[\d+\]=<IGNORED>")

    def test_millions_of_missing_ranks(self):
        self.refused({**samples.first("dumpi"), "t.meta": b"numprocs=4194304\n"},
                     "4194304 ranks, but its files end with rank 2")


class Cube(Case):
    def with_xml(self, inserted):
        xml = cubefile.anchor([cubefile.metric(0, "time")])
        return {"anchor.xml": xml.replace(b"<doc>", inserted + b"<doc>")}

    def test_attributes(self):
        for count in 257, 600000:
            tag = b"<doc %s/>" % b" ".join(b"a%d='>'" % i for i in range(count))
            self.refused(self.with_xml(tag), "more than 256 attributes")

    def test_a_long_value_is_one_attribute(self):
        files = self.with_xml(b'<attr key="quotes" value="%s"/>' % (b"'" * 300000))
        run("cortex-profile", "info", samples.save(self.folder, files))

    def test_namespaces(self):
        self.refused(self.with_xml(b'<doc xmlns:a="a">' * 300000), "more than 256 namespaces")

    def test_inflation(self):
        blanks = gzip.compress(b" " * 2**24)
        self.refused({"anchor.xml": gzip.compress(b'<cube version="4.4">') + blanks * 1000},
                     "inflates to more than 200 times")

    def test_gzip_data_that_is_wrong_from_the_start(self):
        self.refused({"anchor.xml": gzip.compress(b"")[:10] + b"\xff" * 20}, "gzip data is damaged")


class Hpcrun(Case):
    def test_many_metrics_of_one_name(self):
        with mock.patch.object(hpcrun_samples, "METRICS", [("same", 1, "")] * 30000):
            folder = samples.save(self.folder, {"many.hpcrun": hpcrun_samples.sparse(4, 0)})
        result = run("cortex-profile", "info", folder, preexec_fn=harness.limit_resources)
        self.assertIn("same.29999", result.stdout)

    def test_entities_that_multiply(self):
        entities = '<!ENTITY e0 "laugh">' + "".join(
            f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(12))
        files = {**samples.first("hpcrun"), "structs/program.hpcstruct":
                 f'<!DOCTYPE s [{entities}]><s><LM n="&e12;"/></s>'.encode()}
        result = run("cortex-profile", "flat", samples.save(self.folder, files),
                     preexec_fn=harness.limit_resources)
        self.assertIn("the XML is unreadable", result.stderr)


class BLProf(Case):
    def test_high_numbers_on_many_ranks(self):
        blocks = (f"CallStatsProc {rank} nRSS 0 nTraceStats 0 datafile calls seekpos 0\n"
                  'fName "main()" 999999' for rank in range(20000))
        self.refused({"bl_call_stats_H": blprof_samples.lines("NProcs 20000", *blocks)},
                     "fName has '999999'")

    def test_a_region_that_stops_before_it_starts(self):
        with mock.patch.object(blprof_samples, "REGION_EVENTS", [(1, 0, 1), (5, 1, 1), (3, 1, 0)]):
            folder = samples.save(self.folder, blprof_samples.trace("d"))
        rows = cubefile.tsv(run("cortex-profile", "regions", "--format=tsv", folder).stdout)
        self.assertEqual([(float(row["start"]), float(row["stop"])) for row in rows], [(5, 5)] * 2)


class Outside(Case):
    """Each names something in `outside`, which inotify watches."""

    def setUp(self):
        super().setUp()
        self.outside = self.folder / "outside"
        self.outside.mkdir()

    @contextlib.contextmanager
    def untouched(self):
        any_event, libc = 0xfff, ctypes.CDLL(None)
        with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
            libc.inotify_add_watch(events.fileno(), bytes(self.outside), any_event)
            yield
            self.assertIsNone(events.read(4096))
            os.listdir(self.outside)
            self.assertTrue(events.read(4096), "the watch does not work")

    def ways_to(self, name):
        return [f"{self.outside}/{name}", f"../outside/{name}", f"./../outside/{name}"]

    def test_the_prefix_of_a_trace(self):
        samples.save(self.outside, samples.first("dumpi"))
        for prefix in self.ways_to("t"):
            with self.untouched():
                self.refused({"t.meta": f"numprocs=3\nfileprefix={prefix}\n".encode()},
                             f"not followed; put it beside {prefix}-0000.bin")
        (self.folder / "above.meta").write_text("numprocs=3\nfileprefix=outside/t\n")
        run("cortex-replay", "--check", self.folder / "above.meta")

    def test_the_files_of_a_bl_prof_folder(self):
        files = samples.first("blprof")
        samples.save(self.outside, files)
        for header, word, name in (("bl_prof_H", "datafile", "base"),
                                   ("calls_H", "datafile", "calls"),
                                   ("bl_comm_prof_H", "HeaderFile", "messages_H")):
            for path in self.ways_to(name):
                changed = files[header].decode().replace(f"{word} {name}", f"{word} {path}")
                with self.untouched():
                    self.refused({**files, header: changed.encode()}, "of a file in this folder")

    def test_the_members_of_an_archive(self):
        files = samples.first("cube")
        samples.save(self.outside, {"0.data": files["0.data"]})
        for path in self.ways_to("0.data"):
            with self.untouched():
                self.refused({path if name == "0.data" else name: content
                              for name, content in files.items()}, "(metric time): it is missing")

    def test_the_paths_in_a_database(self):
        (self.outside / "a").touch()
        files = samples.first("hpcdb")
        self.assertIn(b"/bin/program", files["meta.db"])
        files["meta.db"] = files["meta.db"].replace(b"/bin/program", b"../outside/a")
        with self.untouched():
            run("cortex-profile", "report", samples.save(self.folder / "made", files),
                cwd=self.folder / "made")

    def test_external_entities(self):
        (self.outside / "text").write_text("<!-- nothing -->")
        url = (self.outside / "text").as_uri()
        for doctype in (f'SYSTEM "{url}" [<!ENTITY e "">]', f'[<!ENTITY e SYSTEM "{url}">]',
                        f'[<!ENTITY % p SYSTEM "{url}"> %p;]'):
            xml = f'<!DOCTYPE cube {doctype}><cube version="4.4">&e;</cube>'.encode()
            hpcrun = {**samples.first("hpcrun"), "structs/program.hpcstruct": xml}
            with self.untouched():
                self.refused({"anchor.xml": xml}, "has no DOCTYPE")
                result = run("cortex-profile", "flat", samples.save(self.folder / "run", hpcrun))
                self.assertIn("program+0x10", result.stdout)


if __name__ == "__main__":
    harness.main()
