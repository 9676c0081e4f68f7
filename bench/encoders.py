"""The tests' encoders of CUBE profiles and HPCToolkit databases."""

import sys
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / "tests" / name)
             for name in ("common", "cube", "samples")]

import cubefile  # noqa: E402
import hpcdb_samples  # noqa: E402

__all__ = ["cubefile", "hpcdb_samples"]
