#!/usr/bin/env python3
"""Runs fuzz targets, one after another, on seeds that it generates."""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.append(str(Path(__file__).resolve().parents[1] / "samples"))
from samples import SAMPLES, cube_samples, dumpi_samples  # noqa: E402

PARTIAL, PER_LOCATION, FIRST_FILE, SHARED_NODES = 1, 2, 4, 8  # as in fuzzer.c
TARGETS = {**SAMPLES, "cubepl": cube_samples.programs, "translation": dumpi_samples.jobs}


def pack(files, choices=0):
    return bytes([choices]) + b"".join(b"\n@@@ %s\n%s" % (name.encode(), content)
                                       for name, content in files.items())


def seeds(target):
    for number, files in enumerate(TARGETS[target]()):
        yield pack(files)
        yield pack(files, PARTIAL | SHARED_NODES | (PER_LOCATION if number % 2 else 0))
    if target == "cube":
        yield pack(cube_samples.version_3(), FIRST_FILE)
    if target == "translation":
        yield from (pack(files, PARTIAL) for files in dumpi_samples.extreme_jobs())


def fuzz(build, target, flags):
    """Returns whether nothing was found."""
    work = build / "fuzzing" / target
    (work / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(target)):
        (work / "corpus" / f"seed-{number}").write_bytes(seed)
    with open(work / "log", "w") as log:
        status = subprocess.call(
            [build / "tests/fuzz/fuzzer", f"--target={target}", "-max_len=20000", "-timeout=20",
             "-rss_limit_mb=2048", f"-artifact_prefix={work}/", *flags, work / "corpus"],
            stderr=log, env={"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ})
    lines = (work / "log").read_text(errors="replace").splitlines()
    last = max((i for i, line in enumerate(lines) if re.match(r"#\d+\t", line)), default=0)
    print(f"{target}:", *lines[last:None if status else last + 1], sep="\n    ", flush=True)
    return status == 0


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Flags such as -runs=1000 or -max_total_time=600 go to "
        "libFuzzer. Corpora, logs and finds are kept in BUILD/fuzzing.", add_help=False)
    parser.add_argument("--help", action="help")
    parser.add_argument("build", type=Path, help="the folder that tests/fuzz/fuzzer is built in")
    parser.add_argument("--target", action="append", choices=TARGETS, help="by default, all")
    options, flags = parser.parse_known_args()
    clean = [fuzz(options.build.resolve(), target, flags) for target in options.target or TARGETS]
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
