"""The examples, and programs built against an installation."""

import harness
from harness import CC, CXX, SOURCE, install, rows, run, shell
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


class Simulator(harness.TestCase):
    """At a latency of 0.5 s and 1000 bytes a second. A trace has 1 ms between calls."""

    def assert_ends(self, program, seconds):
        trace(self.folder, len(seconds), program)
        self.assertEqual(run("examples/simulator", self.folder, 0.5, 1000).stdout.splitlines(),
                         [f"rank {rank}: {end:.9f} s" for rank, end in enumerate(seconds)])

    def test_a_binomial_broadcast(self):
        # Rank 0 sends to 2 and then to 1, for 2 s each. Rank 2 passes it on to 3.
        self.assert_ends(lambda r: r.Bcast(count=2000, root=0),
                         [0.002 + end for end in (2 + 2, 2 + 2 + 0.5, 2.5 + 2, 2.5 + 2.5)])

    def test_a_barrier_waits_for_the_rank_that_computes(self):
        # Rank 0 comes after 10 s. Ranks 1 and 2 hear from it directly, and rank 3 through rank 1.
        self.assert_ends(lambda r: r.Barrier(at=(1.002 + (10 if r.rank == 0 else 0), 20)),
                         [10.001 + 0.5 * hops for hops in (0, 1, 1, 2)])

    def test_messages_overlap_computation_and_match_by_tag(self):
        def program(r):
            if r.rank == 0:
                r.Isend(count=1000, dest=1, tag=1, request=2)
                r.Isend(count=3000, dest=1, tag=2, request=3)
                r.Waitall(requests=[2, 3], at=(3, 3))
            else:
                r.Irecv(count=3000, source=0, tag=2, request=2)
                r.Wait(request=2, at=(2, 2))
                r.Recv(count=1000, source=0, tag=1, at=(9, 9))

        self.assert_ends(program, [0.002 + 1 + 3, 0.002 + 1 + 3 + 0.5 + 7])

    def test_a_deadlock_is_a_failure(self):
        def program(r):
            r.Recv(count=1, source=1 - r.rank)
            r.Send(count=1, dest=1 - r.rank)

        result = run("examples/simulator", trace(self.folder, 2, program), 0, 1, status=1)
        self.assertIn("rank 1 does not finish", result.stderr)


class Installation(harness.TestCase):
    def test_programs_build_against_it(self):
        site = install(self.folder)
        lib, include, configured = site.lib, site.include, site.flags("cortex-mpich")
        source, program = self.folder / "first.c", self.folder / "first"
        source.write_text(TUTORIAL)
        includes = f"-I{include} -I{next(include.rglob('dumpi')).parent}"
        plain = f"{includes} -L{lib}"
        builds = [f"{CC} {source} {plain} -lcortex", f"{CC} -DMPICH {source} {configured}",
                  f"{CXX} -DMPICH -x c++ {source} {plain} -lcortex-mpich -lcortex",
                  f"{CC} -DMPICH {source} {plain} -Wl,-Bstatic -lcortex-mpich -lcortex "
                  "-Wl,-Bdynamic"]
        rank = self.synth("fft") / "trace-0003.bin"
        for build in builds:
            result = shell(f"{build} -o {program} && LD_LIBRARY_PATH={lib} {program} {rank}")
            self.assertEqual(result.stdout, "started\n")
            self.assertEqual(len(result.stderr.splitlines()), 1, "one notice: the trace wins")

        headers = " ".join(map(str, include.rglob("*.h")))
        alone = f"-Wextra -Wno-unused-function -fsyntax-only {includes}"
        shell(f"{CC} -std=c99 {alone} -x c {headers}")
        shell(f"{CXX} -std=c++11 -pedantic {alone} -x c++ {headers}")
        shell(f"{CC} {SOURCE}/examples/own-translator.c {configured} -o {program}")


if __name__ == "__main__":
    harness.main()
