"""What an installation and a tarball hold."""

import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

import harness
from harness import BUILD, CC, SOURCE, install, run, shell

COMMANDS = "cortex-dump", "cortex-profile", "cortex-replay", "cortex-synth"


def need_help2man():
    if not shutil.which("help2man"):
        harness.lacking("help2man is missing")


class Installed(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        root = tempfile.TemporaryDirectory()
        cls.addClassCleanup(root.cleanup)
        cls.root = Path(root.name)
        cls.site = install(cls.root)

    def installed(self, name):
        return next(self.root.rglob(name))

    def libraries(self):
        return list(self.site.lib.glob("libcortex*.so"))

    def test_libraries_are_versioned(self):
        for library in self.libraries():
            self.assertRegex(shell(f"readelf -d {library}").stdout,
                             rf"SONAME.*\[{library.name}\.\d+\]")

    def test_libraries_export_what_the_headers_declare(self):
        exported = {line.split()[-1] for library in self.libraries()
                    for line in shell(f"nm -D --defined-only {library}").stdout.splitlines()}
        headers = "".join(f" -include {path}" for path in self.site.include.rglob("*.h"))
        text = shell(f"{CC} -E -P {self.site.flags('cortex')}{headers} -w -x c /dev/null").stdout

        # Without bodies and brackets, a declaration ends in its name.
        for inner, rest in (r"\{[^{}]*\}", "#"), (r"\([^()]*\)|\[[^\[\]]*\]", "@"):
            while re.search(inner, text):
                text = re.sub(inner, rest, text)
        declared = {name for statement in re.sub(r"@\s*#|__attribute__\s*@", ";", text).split(";")
                    if not re.search(r"\b(typedef|static)\b", statement)
                    for name in re.findall(r"(\w+)\s*@*\s*(?:,|$)", statement)
                    if "@" in statement or "extern" in statement}
        ours = {name for name in declared if re.search("cortex|dumpi", name, re.IGNORECASE)}
        self.assertGreater(len(ours), 1000)
        self.assertEqual(exported, ours | {"dragonfly_dally_cortex_topology"})  # CODES declares it

    def test_the_commands_run_there(self):
        programs = self.installed("bin")
        shell(f"{programs}/cortex-synth stencil -o {self.folder}/made && "
              f"{programs}/cortex-replay --check {self.folder}/made && "
              f"{programs}/cortex-profile tree {self.folder}/made | grep MPI_Allreduce")

    def test_commands_load_no_library_that_they_do_not_use(self):
        for command, uses_xml in ("cortex-dump", False), ("cortex-profile", True):
            needed = shell(f"readelf -d {self.installed('bin') / command}").stdout
            self.assertEqual("libxml2" in needed, uses_xml, command)

    def test_a_static_link_of_all_readers(self):
        libraries = self.site.flags("--static cortex-mpich")
        shell(f"{CC} {SOURCE}/examples/costliest-paths.c -o {self.folder}/program "
              f"$(echo {libraries} | sed -E 's/-l(cortex[-a-z]*)/-l:lib\\1.a/g')")
        self.assertIn("MPI_", shell(f"{self.folder}/program {self.synth('fft')}").stdout)

    def test_links_in_the_manual_hold(self):
        for page in self.installed("README.md").parent.rglob("*.md"):
            for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text()):
                if (SOURCE / page.parent.name / target).parent.name in ("docs", "examples"):
                    self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_man_pages_have_every_option(self):
        need_help2man()
        for command in COMMANDS:
            page = self.installed(f"{command}.1").read_text().replace("\\-", "-")
            for option in re.findall(r"--[a-z-]+", run(command, "--usage").stdout):
                self.assertIn(option, page)

    def complete(self, line):
        command, *words = re.split(" |(=)", line)
        words = shlex.join([command, *(word for word in words if word is not None)])
        script = (f"source {self.installed(f'completions/{command}')}; COMP_WORDS=({words}); "
                  f"COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _cortex {BUILD}/{command}; "
                  'echo "${COMPREPLY[@]}"')
        return subprocess.check_output(["bash", "-c", script], text=True).split()

    def test_completion(self):
        for line, expected in (("cortex-replay --pp", ["--ppn"]),
                               ("cortex-replay --format=s", ["summary", "simgrid"]),
                               ("cortex-replay -f te", ["text"]),
                               ("cortex-replay --nodes ", []),
                               ("cortex-replay ", []),
                               ("cortex-profile --format ", ["text", "tsv", "jsonl"]),
                               ("cortex-profile --partial t", ["tree", "table", "times"]),
                               ("cortex-profile -m t", []),
                               ("cortex-profile tree t", []),
                               ("cortex-profile convert --to=h", ["hpcrun", "hatchet"]),
                               ("cortex-synth ste", ["stencil"]),
                               ("cortex-dump --fo", ["--footer"])):
            self.assertEqual(self.complete(line), expected, line)


class Tarball(harness.TestCase):
    def test_it_holds_every_source_and_what_is_generated(self):
        need_help2man()
        if not (SOURCE / ".git").exists():
            self.skipTest("this is no checkout")
        shell(f"MAKEFLAGS= make -C {BUILD} distdir distdir={self.folder}/cortex")
        wanted = shell(f"git -C {SOURCE} ls-files").stdout.splitlines() + [
            "configure", "cortex-replay.1", "readers/dumpi/decode.inc"]
        self.assertEqual([name for name in wanted if "/." not in f"/{name}" and
                          not (self.folder / "cortex" / name).exists()], [])


if __name__ == "__main__":
    harness.main()
