"""Small inputs of each format. One is a dictionary from file names to contents. The first of each
format is whole, and has MPI calls if the format can."""

import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
sys.path += [str(TESTS / name) for name in ("common", "cube", "caliper")]

import blprof_samples  # noqa: E402
import caliper_samples  # noqa: E402
import cube_samples  # noqa: E402
import cubefile  # noqa: E402
import dumpi_samples  # noqa: E402
import hpcdb_samples  # noqa: E402
import hpcrun_samples  # noqa: E402

SAMPLES = {"dumpi": dumpi_samples.traces, "cube": cube_samples.profiles,
           "caliper": caliper_samples.sources, "hpcrun": hpcrun_samples.measurements,
           "hpcdb": hpcdb_samples.databases, "blprof": blprof_samples.folders}
WITH_CALLS = ["dumpi", "caliper", "blprof"]


def first(kind):
    return next(SAMPLES[kind]())


def save(folder, files):
    """CUBE's members become one archive."""
    folder.mkdir(parents=True, exist_ok=True)
    if "anchor.xml" in files:
        cubefile.write(folder / "profile.cubex", files["anchor.xml"], files)
        return folder
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder
