"""The examples, and programs built against an installation."""

import os
import shlex
import subprocess

import harness
from harness import BUILD, SOURCE, rows, run
from tracefile import trace

# A first program for dumpi-cortex, which counts on the headers to declare printf and exit.
TUTORIAL = r"""
#include <cortex/cortex.h>
#include <cortex/post.h>
#include <string.h>
#ifdef MPICH
#include <cortex/cortex-mpich.h>
#define TRANSLATION CORTEX_MPICH_TRANSLATION
#else
#define TRANSLATION CORTEX_NO_TRANSLATION
#endif

static int greet(const dumpi_init *prm, uint16_t thread, const dumpi_time *cpu,
                 const dumpi_time *wall, const dumpi_perfinfo *perf, void *uarg)
{
    printf("started\n");
    return 0;
}

int main(int argc, char **argv)
{
    cortex_dumpi_profile *profile = cortex_undumpi_open(argv[1], 0, 1, 0);
    libundumpi_callbacks callbacks;

    if (!profile) {
        fprintf(stderr, "cannot open\n");
        exit(1);
    }
    memset(&callbacks, 0, sizeof callbacks);
    callbacks.on_init = greet;
    cortex_dumpi_start_stream_read(profile);
    int complete = cortex_undumpi_read_stream(profile, &callbacks, TRANSLATION, NULL);
    cortex_undumpi_close(profile);
    return !complete;
}
"""


def shell(command):
    result = subprocess.run(command, shell=True, capture_output=True, text=True, check=False)
    assert result.returncode == 0, f"{command}: {result.stderr}"
    return result


class Examples(harness.TestCase):
    def test_on_init(self):
        self.assertEqual(run("examples/on-init", self.synth("fft") / "trace-0003.bin").stdout,
                         "MPI_Init: fft\n")

    def test_count_messages(self):
        # Six faces of 4096 bytes, and three exchanges of a double, in each of ten steps.
        self.assertEqual(run("examples/count-messages", self.synth("stencil")).stdout.splitlines(),
                         [f"rank {rank}: 90 messages, 246000 bytes" for rank in range(8)])

    def test_own_translator(self):
        def program(r):
            r.Comm_split(color=r.rank % 2, key=-r.rank, newcomm=4)
            r.Bcast(count=600000, root=3, comm=4)

        trace(self.folder, 18, program)
        split = sum(row.op == "send" and row.call == "MPI_Comm_split" for row in rows(self.folder))
        self.assertEqual(run("examples/own-translator", self.folder).stdout,
                         f"{split + 2 * 8} messages, all received\n")


class Installation(harness.TestCase):
    def test_programs_build_against_it(self):
        shell(f"MAKEFLAGS= make -C {shlex.quote(str(BUILD))} install DESTDIR={self.folder}")
        lib = next(self.folder.rglob("cortex.pc")).parents[1]
        include = next(self.folder.rglob("cortex.h")).parents[1]
        source, program = self.folder / "first.c", self.folder / "first"
        source.write_text(TUTORIAL)
        cc, cxx = (f"{os.environ.get(name, usual)} {os.environ.get('CFLAGS', '')} -Wall -Werror"
                   for name, usual in (("CC", "cc"), ("CXX", "c++")))
        configured = (f"$(PKG_CONFIG_SYSROOT_DIR={self.folder} PKG_CONFIG_PATH={lib}/pkgconfig "
                      "pkg-config --cflags --libs cortex-mpich)")
        plain = f"-I{include} -L{lib}"
        builds = [f"{cc} {source} {plain} -lcortex", f"{cc} -DMPICH {source} {configured}",
                  f"{cxx} -DMPICH -x c++ {source} {plain} -lcortex-mpich -lcortex",
                  f"{cc} -DMPICH {source} {plain} -Wl,-Bstatic -lcortex-mpich -lcortex "
                  "-Wl,-Bdynamic"]
        rank = self.synth("fft") / "trace-0003.bin"
        for build in builds:
            result = shell(f"{build} -o {program} && LD_LIBRARY_PATH={lib} {program} {rank}")
            self.assertEqual(result.stdout, "started\n")
            self.assertEqual(len(result.stderr.splitlines()), 1, "one notice: the trace wins")

        headers = " ".join(map(str, include.rglob("*.h")))
        shell(f"{cc} -Wextra -std=c99 -fsyntax-only -I{include} -x c {headers}")
        shell(f"{cxx} -Wextra -std=c++11 -pedantic -fsyntax-only -I{include} -x c++ {headers}")
        shell(f"{cc} {SOURCE}/examples/own-translator.c {configured} -o {program}")
        self.assertNotIn(" cx_", shell(f"nm -D --defined-only {lib}/libcortex*.so").stdout)


if __name__ == "__main__":
    harness.main()
