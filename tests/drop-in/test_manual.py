"""The manual: its commands run, its code is that of the sources, and its links hold."""

import re
import shutil
import tempfile
from pathlib import Path

import harness
from harness import BUILD, CC, SOURCE, install, shell

README, TUTORIAL = SOURCE / "README.md", SOURCE / "docs" / "tutorial.md"
PAGES = sorted((SOURCE / "docs").glob("*.md"))


def blocks(page, language):
    """The fenced blocks, each with all the text before it."""
    text = page.read_text()
    return [(text[:block.start()], block[1])
            for block in re.finditer(rf"^```{language}\n(.*?)^```$", text, re.M | re.S)]


def links(text):
    return re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text)


def anchors(page):
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower()
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)]


class Commands(harness.TestCase):
    def test_the_tutorial(self):
        root = tempfile.TemporaryDirectory()
        self.addCleanup(root.cleanup)
        site = install(Path(root.name))
        shutil.copytree(next(Path(root.name).rglob("examples")), self.folder, dirs_exist_ok=True)
        setup = (f'cd {self.folder} && cc() {{ command {CC} "$@"; }} && '
                 f'export PATH="{next(Path(root.name).rglob("bin"))}:$PATH" '
                 f"LD_LIBRARY_PATH={site.lib} PKG_CONFIG_PATH={site.lib}/pkgconfig "
                 f"PKG_CONFIG_SYSROOT_DIR={root.name}")
        steps = [step.split("\n", 1) for _, block in blocks(TUTORIAL, "console")
                 for step in re.split(r"^\$ ", block, flags=re.M)[1:]]
        self.assertGreater(len(steps), 10)
        for command, output in steps:
            result = shell(f"{setup} && {command}")
            self.assertEqual(result.stdout + result.stderr, output, command)

    def test_the_readme(self):
        (self.folder / "build").symlink_to(BUILD)
        self.synth("stencil", name="TRACE")
        self.synth("fft", name="PROFILE")
        commands = re.findall(r"^    (build/.*)", README.read_text(), re.M)
        self.assertGreater(len(commands), 3)
        for command in commands:
            self.assertEqual(shell(f"cd {self.folder} && {command}").stderr, "", command)


class Text(harness.TestCase):
    def test_code_is_from_the_file_named_before_it(self):
        for page in TUTORIAL, SOURCE / "docs" / "architecture.md":
            self.assertTrue(blocks(page, "c"))
            for before, code in blocks(page, "c"):
                name = re.findall(r"[\w-]+/[\w-]+\.c\b", before)[-1]
                self.assertIn(code, (SOURCE / name).read_text())

    def test_links_lead_somewhere(self):
        for page in README, *PAGES:
            for path, anchor in links(page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), f"{page.name}: {path}")

    def test_the_readme_lists_every_page(self):
        listed = re.findall(r"^\|.*\]\(docs/(.*?)\)", README.read_text(), re.M)
        self.assertEqual(sorted(listed), [page.name for page in PAGES])


if __name__ == "__main__":
    harness.main()
