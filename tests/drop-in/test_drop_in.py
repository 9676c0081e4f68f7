"""Programs written for libundumpi, built against an installation."""

import gzip
import os
import tempfile
from pathlib import Path

import harness
from harness import CC, CXX, SOURCE, install, shell
from tracefile import DOUBLE, INT, trace

HERE = Path(__file__).resolve().parent
BOTH = "-lcortex-mpich -lcortex"


def static(libraries):
    return f"-Wl,-Bstatic {libraries} -Wl,-Bdynamic"


def greeting(r):
    r.sizes = [0] * 5
    if r.rank == 0:
        r.Send(count=7, dest=1)
    else:
        r.Recv(count=7, source=0)
    r.Bcast(count=800, root=0)


RECORDED = ["second: 7 to 1", "node0: 4 calls, 0 keys, 5 types", "recorded: 7 to 1", "finalized: 1"]
TRANSLATED = RECORDED + ["translated: 7 to 1", "translated: 800 to 1"]


class Installed(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        root = tempfile.TemporaryDirectory()
        cls.addClassCleanup(root.cleanup)
        cls.site = install(Path(root.name))

    def build(self, compiler, source, options, libraries):
        if not (self.site.lib / "pkgconfig/undumpi.pc").exists():
            self.skipTest("configured with --disable-undumpi")
        shell(f"{compiler} {options} {HERE / source} -I{self.site.include} -L{self.site.lib} "
              f"{libraries} -Wl,-rpath,{self.site.lib} -o {self.folder}/program")
        return self.folder / "program"

    def stepwise(self, options, libraries):
        program = self.build(CC, "stepwise.c", options, libraries)
        return shell(f"{program} {trace(self.folder, 2, greeting)}/t-0000.bin").stdout.splitlines()

    def test_libundumpi_links_alone(self):
        for libraries in "-lundumpi", static("-lundumpi"), self.site.flags("undumpi"):
            self.assertEqual(self.stepwise("", libraries), RECORDED)

    def test_libundumpi_links_with_cortex(self):
        for libraries in (f"{BOTH} -lundumpi", f"-lundumpi {BOTH}", static(f"{BOTH} -lundumpi"),
                          static(f"-lundumpi {BOTH}"), f"{static(BOTH)} -lundumpi"):
            self.assertEqual(self.stepwise("-DENABLE_CORTEX", libraries), TRANSLATED)

    def test_a_program_may_define_the_dragonfly_topology(self):
        for libraries in BOTH, static(BOTH):
            self.assertEqual(self.stepwise("-DENABLE_CORTEX -DOWN_TOPOLOGY", libraries), TRANSLATED)

    def test_gzipped_files_under_their_plain_names(self):
        path = trace(self.folder, 2, greeting) / "t-0000.bin"
        for plain in list(self.folder.glob("t*")):
            Path(f"{plain}.gz").write_bytes(gzip.compress(plain.read_bytes()))
            plain.unlink()
        for libraries in BOTH, f"{static(BOTH)} -Wl,-u,cx_gzip -lz":
            program = self.build(CC, "stepwise.c", "-DENABLE_CORTEX", libraries)
            self.assertEqual(shell(f"{program} {path}").stdout.splitlines(), TRANSLATED)
        program = self.build(CC, "stepwise.c", "-DENABLE_CORTEX", static(BOTH))
        self.assertIn("linked without zlib; gunzip it", shell(f"! {program} {path}").stderr)

    def test_threads_and_processes_inflate_at_once(self):
        def program(r):
            for _ in range(20):
                r.Send(count=r.rank, dest=0)

        for path in trace(self.folder, 300, program).glob("*.bin"):
            path.write_bytes(gzip.compress(path.read_bytes(), 1))
        together = self.build(CC, "together.c", "-pthread", "-lundumpi")
        self.assertEqual(shell(f"{together} {self.folder}/*.bin").stdout.split(),
                         [str(20 * sum(range(300)))] * 8)

    def test_a_missing_file_gives_no_handle(self):
        program = self.build(CC, "stepwise.c", "", "-lundumpi")
        self.assertIn("absent.bin", shell(f"! {program} {self.folder}/absent.bin").stderr)

    def test_thousands_of_fibers_change_their_arrays_and_throw(self):
        size, cut = 3000, 2998

        def requests(rank):
            # A few are long enough to need several buffers.
            return [[rank + 2, 5], list(range(rank + 3, rank + (4 if rank % 100 else 9000)))]

        def program(r):
            r.Type_struct(lengths=[1, 1], indices=[0, 8], oldtypes=[INT, DOUBLE], newtype=28)
            for numbers in requests(r.rank):
                r.Waitall(requests=numbers)
            if r.rank % 3 == 0:
                r.Barrier()
                r.Waitall(requests=[99])

        def expected(rank):
            ending = "caught" if rank % 3 == 0 else f"returned {int(rank != cut)}"
            return 2 * " ".join(map(str, sum(requests(rank), [INT, DOUBLE]) + [ending + ";"]))

        folder = trace(self.folder / "trace", size, program)
        damaged = folder / f"t-{cut}.bin"
        os.truncate(damaged, damaged.read_bytes().index(b"node") - 20)
        for path in folder.glob("t-1*.bin"):
            path.write_bytes(gzip.compress(path.read_bytes(), 1))
        fibers = self.build(CXX, "fibers.cc", "-std=c++23", "-lundumpi")
        result = shell(f"cd {folder} && ulimit -n 64 && {fibers} t-*.bin")
        for rank, line in enumerate(result.stdout.splitlines()):
            self.assertEqual(line, expected(rank))
        self.assertEqual(result.stdout.count("\n"), size)
        self.assertIn(f"{damaged.name}: the file is cut short", result.stderr)


class BesideTheOriginal(harness.TestCase):
    def test_nothing_of_the_original_is_overwritten_or_removed(self):
        if (SOURCE / "config.status").exists():
            self.skipTest("a tree that is configured in place cannot be configured elsewhere")
        build, root = self.folder / "build", self.folder / "root"
        original = root / "site/lib/libundumpi.so"
        original.parent.mkdir(parents=True)
        original.write_text("the original")
        original.with_name("libcortex.so").touch()  # spares the test a build
        shell(f"mkdir {build} && cd {build} && "
              f"{SOURCE}/configure --disable-undumpi --prefix=/site HELP2MAN=no")
        site = install(root, build, "install-data install-exec-hook uninstall-hook")

        self.assertEqual(original.read_text(), "the original")
        self.assertEqual(os.listdir(site.include), ["cortex"])
        self.assertFalse((site.lib / "pkgconfig/undumpi.pc").exists())
        shell(f"{CC} -fsyntax-only -Wno-unused-command-line-argument "
              f"{SOURCE}/examples/simulator.c {site.flags('cortex-mpich')}")


if __name__ == "__main__":
    harness.main()
