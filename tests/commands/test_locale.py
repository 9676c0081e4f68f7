"""A locale with decimal commas, in which i is not the small letter of I, changes no result."""

import shutil
import tempfile
from pathlib import Path

import harness
from harness import data, rows, run, shell
from tracefile import trace


class Turkish(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        if not shutil.which("localedef") or not Path("/usr/share/i18n/locales").is_dir():
            harness.lacking("the sources of locales are missing (Debian: locales)")
        shell(f"localedef -i tr_TR -f ISO-8859-9 {folder.name}/tr_TR")
        cls.turkish = {"LOCPATH": folder.name, "LC_ALL": "tr_TR",
                       "LSAN_OPTIONS": "detect_leaks=0"}  # setlocale loses its copy of LOCPATH

    def hosted(self, *arguments):
        """What the library prints in a host program, which must be the same in both locales."""
        plain, local = (run("tests/common/localized", *arguments, env=env, text=False).stdout
                        for env in ({"LC_ALL": "C"}, self.turkish))
        self.assertEqual((plain[-4:], local[-4:]), (b"0.5\n", b"0,5\n"))
        self.assertEqual(local[:-4].splitlines(), plain[:-4].splitlines())
        return local.decode(errors="replace")

    def test_a_trace_with_capitals_and_a_setting(self):
        trace(self.folder, 2, lambda r: r.Barrier(at=(2, 3.25)))
        for path in list(self.folder.glob("*.bin")):
            path.rename(path.with_suffix(".BIN"))
        trace(self.folder, 1, lambda r: r.Barrier(), prefix="other")
        (self.folder / "t.meta").unlink()
        (self.folder / "u.meta").write_text("NUMPROCS=2\nFILEPREFIX=t\n")
        text = self.hosted(self.folder / "u.meta", "mpir_cvar_bcast_intra_algorithm=BINOMIAL")
        self.assertRegex(text, r" 2\.5 +2\.5 +MPI_Barrier")

    def test_profiles_of_every_format(self):
        def smallest(kind, pattern, count):
            return sorted(data(kind).rglob(pattern), key=lambda path: path.stat().st_size)[:count]

        paths = [*smallest("cube", "*.cubex", 6), *smallest("cube", "*.cube", 1),
                 *smallest("hpcrun", "*.hpcrun", 3), *smallest("hpctoolkit-db", "meta.db", 3),
                 data("caliper", "spot-example"), data("caliper", "made-region-profile"),
                 *smallest("blprof", "bl_prof", 1)]
        self.assertGreaterEqual(len(paths), 15)
        for path in paths:
            with self.subTest(path):
                self.hosted(path)

    def test_the_commands(self):
        trace(self.folder, 2, lambda r: r.Barrier(at=(1.5, 2.75)))
        self.assertEqual({float(row.time) for row in rows(self.folder, env=self.turkish)}, {1.5})
        for command in (["cortex-replay", "--until", "1.25", "--format", "summary"],
                        ["cortex-profile", "table", "--format", "tsv"]):
            self.assertEqual(run(*command, self.folder, env=self.turkish).stdout,
                             run(*command, self.folder, env={"LC_ALL": "C"}).stdout)


if __name__ == "__main__":
    harness.main()
