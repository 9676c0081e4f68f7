/* Reads a trace as a simulator does, one rank after another or with all open at once,
 * and prints what it was given.
 * The same source is built against Cortex, dumpi-cortex and (with -DLIBUNDUMPI) libundumpi.
 *
 * Usage: client PREFIX RANKS decode|translate|step|hold */
#ifdef LIBUNDUMPI
#include <dumpi/libundumpi/libundumpi.h>
#else
#include <cortex/cortex-mpich.h>
#include <cortex/cortex.h>
#endif

#include <dumpi/libundumpi/bindings.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Not behind the user's pointer, which dumpi-cortex does not always pass on. */
static long long calls, checksum;

static int count(const void *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                 const dumpi_perfinfo *perf, void *user)
{
    (void)thread, (void)cpu, (void)perf, (void)user;
    calls++;
    checksum += *(const char *)prm + wall->stop.nsec;
    return 0;
}

static libundumpi_callbacks callbacks;

static const char *path_of(const char *prefix, int rank)
{
    static char path[4096];

    snprintf(path, sizeof path, "%s-%04d.bin", prefix, rank);
    return path;
}

#ifdef LIBUNDUMPI
static bool read_ranks(const char *prefix, int ranks, const char *mode)
{
    (void)mode;
    for (int rank = 0; rank < ranks; rank++) {
        dumpi_profile *profile = undumpi_open(path_of(prefix, rank));
        if (!profile)
            return false;
        undumpi_read_stream(profile, &callbacks, NULL, false);
        undumpi_close(profile);
    }
    return true;
}
#else
static libundumpi_cbpair pairs[DUMPI_END_OF_STREAM], translators[DUMPI_END_OF_STREAM];

static cortex_dumpi_profile *open_rank(const char *prefix, int ranks, int rank)
{
    cortex_dumpi_profile *profile =
        cortex_undumpi_open(path_of(prefix, rank), 0, (size_t)ranks, rank);

    if (!profile)
        exit(1);
    cortex_dumpi_start_stream_read(profile);
    return profile;
}

static bool step(cortex_dumpi_profile *profile)
{
    int finalized = 0;
    return cortex_undumpi_read_single_call(profile, pairs, translators, NULL, &finalized);
}

/* The ranks take turns, a few calls at a time. */
static bool hold_all_open(const char *prefix, int ranks)
{
    enum { CALLS_PER_TURN = 16 };
    cortex_dumpi_profile **open = calloc((size_t)ranks, sizeof(cortex_dumpi_profile *));

    for (int rank = 0; open && rank < ranks; rank++)
        open[rank] = open_rank(prefix, ranks, rank);
    for (int left = ranks, rank = 0; open && left > 0; rank = (rank + 1) % ranks) {
        for (int call = 0; open[rank] && call < CALLS_PER_TURN; call++) {
            if (step(open[rank]))
                continue;
            cortex_undumpi_close(open[rank]);
            open[rank] = NULL;
            left--;
        }
    }
    bool had_room = open != NULL;
    free(open);
    return had_room;
}

static bool read_ranks(const char *prefix, int ranks, const char *mode)
{
    const libundumpi_callbacks *translation =
        strcmp(mode, "decode") == 0 ? CORTEX_NO_TRANSLATION : CORTEX_MPICH_TRANSLATION;

    libundumpi_populate_callbacks(&callbacks, pairs);
    libundumpi_populate_callbacks(translation, translators);
    if (strcmp(mode, "hold") == 0)
        return hold_all_open(prefix, ranks);
    for (int rank = 0; rank < ranks; rank++) {
        cortex_dumpi_profile *profile = open_rank(prefix, ranks, rank);
        if (strcmp(mode, "step") == 0) {
            while (step(profile))
                continue;
        } else if (!cortex_undumpi_read_stream(profile, &callbacks, translation, NULL)) {
            return false;
        }
        cortex_undumpi_close(profile);
    }
    return true;
}
#endif

int main(int argc, char **argv)
{
    libundumpi_unsafe_fun callback = count;

    if (argc != 4)
        return 2;
    for (size_t offset = 0; offset < sizeof callbacks; offset += sizeof callback)
        memcpy((char *)&callbacks + offset, &callback, sizeof callback);
    if (!read_ranks(argv[1], (int)strtol(argv[2], NULL, 10), argv[3]))
        return 1;
    printf("%lld calls, checksum %lld\n", calls, checksum);
    return 0;
}
