# flake8: noqa: F403,F405
# mypy: ignore-errors

from pathlib import Path

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import *


class Cortex(AutotoolsPackage):
    """Reads DUMPI traces and CUBE, Caliper, HPCToolkit and AMReX profiles through callbacks, and
    rewrites MPI collectives into the messages that MPICH sends."""

    # The clone that this recipe lies in.
    git = Path(__file__).resolve().parents[5].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("libdw", default=True, description="Take function names from binaries")
    variant("mpi", default=False, description="Build cortex-replay-mpi")
    variant("otf2", default=False, description="Write OTF2 traces")
    variant("python", default=True, description="Run translators that are written in Python")
    variant("undumpi", default=True, description="Provide libundumpi in place of sst-dumpi")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("autoconf@2.71:", type="build")
    depends_on("automake@1.16:", type="build")
    depends_on("libtool", type="build")
    depends_on("m4", type="build")
    depends_on("help2man", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("python@3.10:", type="build")
    depends_on("check", type="test")

    depends_on("libdeflate")
    depends_on("libxml2@2.9:")
    depends_on("uthash@2.1:")
    depends_on("zlib-api")
    depends_on("elfutils", when="+libdw")
    depends_on("mpi", when="+mpi")
    depends_on("otf2@3:", when="+otf2")
    depends_on("python@3.10:+shared", type=("build", "link", "run"), when="+python")

    conflicts("%gcc@:15", msg="Cortex needs GCC 16")
    conflicts("%clang@:21", msg="Cortex needs clang 22")
    requires("platform=linux", msg="Cortex needs the GNU C library")

    def configure_args(self):
        args = [
            *self.with_or_without("libdw"),
            *self.with_or_without("mpi"),
            *self.with_or_without("otf2"),
            *self.with_or_without("python"),
            *self.enable_or_disable("undumpi"),
        ]
        if self.spec.satisfies("+mpi"):
            mpi = self.spec["mpi"]
            args += [f"MPI_CFLAGS={mpi.headers.include_flags}", f"MPI_LIBS={mpi.libs.ld_flags}"]
        return args
