#!/usr/bin/env python3
"""Cut and corrupted copies of real inputs. CORTEX_COPIES says how many of each format."""

import gzip
import os
import random
import re
import shutil
import tarfile

import harness
from harness import SEED, data, limit_resources, run
from samples import cubefile

COPIES = int(os.environ.get("CORTEX_COPIES", "20"))
PROFILE = ["info", "tree", "flat --partial", "table --per-location --format=tsv", "events", "dump",
           "calls", "stats", "regions", "report", "convert --to=cubex", "convert --to=folded",
           "convert --to=hpcrun", "convert --to=perfetto", "convert --to=hatchet"]
REPLAY = ["--check", "--check --partial", "--ppn=2", "--partial --format=tsv", "--no-translate",
          "--format=summary --partial", "--format=matrix", "--format=goal", "--format=html",
          "--format=perfetto", "--format=simgrid", "--format=dumpi"]
EXTREMES = [0, 1, 255, 2**15, 2**16 - 1, 2**24 - 1, 10**6, 2**31 - 1, 2**32 - 1, 2**63 - 1]


def cut(content, rng):
    return content[:rng.randrange(len(content))]


def place(content, rng):
    """Headers and indexes are at the ends."""
    near = rng.randrange(min(len(content), 400))
    return rng.choice([near, len(content) - 1 - near, *rng.choices(range(len(content)), k=4)])


def overwrite(content, rng, make):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 2, 5, 20])):
        at, new = place(content, rng), make()
        content[at:at + len(new)] = new[:len(content) - at]
    return bytes(content)


def change_bytes(content, rng):
    return overwrite(content, rng, lambda: rng.randbytes(1))


def change_integers(content, rng):
    def integer():
        size = rng.choice([1, 2, 4, 8])
        return (rng.choice(EXTREMES) % 256**size).to_bytes(size, rng.choice(["big", "little"]))

    return overwrite(content, rng, integer)


def change_numeral(content, rng):
    found = re.compile(rb"\d+").search(content, place(content, rng))
    if not found:
        return change_integers(content, rng)
    numeral = rng.choice([*EXTREMES, -1, "1e308", "nan", rng.randrange(64)])
    return content[:found.start()] + str(numeral).encode() + content[found.end():]


def splice(content, rng):
    """Loses or repeats a stretch."""
    at = place(content, rng)
    return content[:at] + content[max(0, at + rng.choice([-1, 1]) * rng.randint(1, 600)):]


def damage(content, rng):
    return rng.choice([cut, change_bytes, change_integers, change_numeral, splice])(content, rng)


def write_damaged(original, copy, rng):
    """Half of the time, the damage is beneath the packing, where no checksum finds it."""
    def inflated(content):
        return gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content

    if rng.random() < 0.5:
        copy.write_bytes(damage(original.read_bytes(), rng))
    elif original.suffix == ".cubex" and tarfile.is_tarfile(original):
        with tarfile.open(original, ignore_zeros=True) as archive:
            files = {member.name: inflated(archive.extractfile(member).read())
                     for member in archive if member.size}
        name = rng.choice(["anchor.xml", rng.choice(list(files))])
        files[name] = damage(files[name], rng)
        cubefile.write(copy, files["anchor.xml"], files)
    else:
        copy.write_bytes(damage(inflated(original.read_bytes()), rng))


def files_of(source):
    files = [source] if source.is_file() else sorted(source.rglob("*"))
    return [file for file in files if file.is_file() and file.stat().st_size and
            not re.search(r"\.(txt|tsv|md|log|c|out|jsonl?)(\.gz)?$|/cct\.db$", str(file))]


def folders_with(*patterns):
    return sorted({path.parent for pattern in patterns for path in data().glob(pattern)})


class Copies(harness.TestCase):
    def copy(self, source, rng):
        """Returns what to open, and the one damaged file."""
        shutil.rmtree(self.folder)
        files = files_of(source)
        victim = rng.choice(files)
        for file in files:
            copy = self.folder / file.relative_to(source.parent)
            copy.parent.mkdir(parents=True, exist_ok=True)
            if file == victim:
                write_damaged(file, copy, rng)
            else:
                copy.symlink_to(file)
        return self.folder / source.name, self.folder / victim.relative_to(source.parent)

    def survive(self, sources, replayed=False, profiled=PROFILE):
        for number in range(COPIES):
            rng = random.Random(f"{SEED} {number}")
            source = rng.choice(sources)
            path, victim = self.copy(source, rng)
            commands = [["cortex-profile", *rng.choice(profiled).split(), path]]
            if replayed:
                commands.append(["cortex-replay", *rng.choice(REPLAY).split(), path])
            if victim.suffix == ".bin":
                commands.append(["cortex-dump", "-a", victim])
            for program, *arguments in commands:
                if "--check" not in arguments:
                    arguments += ["-o", self.folder / program]
                with self.subTest(copy=number, of=source):
                    result = run(program, *arguments, status=None, preexec_fn=limit_resources,
                                 errors="replace")
                    if result.returncode:
                        self.assertRegex(result.stderr, f"(?m)^{program}: (?!note: ).", arguments)
                        self.assertNotRegex(result.stderr, "out of memory|allocate memory")

    def test_dumpi(self):
        self.survive(folders_with("*/*/*.bin"), replayed=True)

    def test_cube(self):
        self.survive(sorted(path for path in data("cube").rglob("*")
                            if path.name.endswith((".cubex", ".cube", ".cube.gz"))))

    def test_caliper(self):
        self.survive(folders_with("caliper/*/*.cali"), True, [*PROFILE, *["records"] * 3])

    def test_hpcrun(self):
        self.survive(folders_with("hpcrun/*/measurements/*.hpcrun"))

    def test_hpctoolkit_databases(self):
        self.survive(folders_with("**/meta.db"))

    def test_blprof(self):
        self.survive(sorted(data("blprof").glob("*/bl_prof")), replayed=True)


if __name__ == "__main__":
    harness.main()
