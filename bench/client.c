/* Reads a trace as a simulator does, one rank after another, and prints what it was given.
 * The same source is built against Cortex, dumpi-cortex and (with -DLIBUNDUMPI) libundumpi.
 *
 * Usage: client PREFIX RANKS decode|translate|step */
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

static bool read_rank(const char *path, int ranks, int rank, const char *mode)
{
#ifdef LIBUNDUMPI
    dumpi_profile *profile = undumpi_open(path);

    (void)ranks, (void)rank, (void)mode;
    if (!profile)
        return false;
    undumpi_read_stream(profile, &callbacks, NULL, false);
    undumpi_close(profile);
#else
    static libundumpi_cbpair pairs[DUMPI_END_OF_STREAM], translators[DUMPI_END_OF_STREAM];
    cortex_dumpi_profile *profile = cortex_undumpi_open(path, 0, (size_t)ranks, rank);

    if (!profile)
        return false;
    cortex_dumpi_start_stream_read(profile);
    if (strcmp(mode, "step") == 0) {
        libundumpi_populate_callbacks(&callbacks, pairs);
        libundumpi_populate_callbacks(CORTEX_MPICH_TRANSLATION, translators);
        for (int finalized = 0;
             cortex_undumpi_read_single_call(profile, pairs, translators, NULL, &finalized);)
            continue;
    } else if (!cortex_undumpi_read_stream(profile, &callbacks,
                                           strcmp(mode, "translate") == 0 ? CORTEX_MPICH_TRANSLATION
                                                                          : CORTEX_NO_TRANSLATION,
                                           NULL)) {
        return false;
    }
    cortex_undumpi_close(profile);
#endif
    return true;
}

int main(int argc, char **argv)
{
    libundumpi_unsafe_fun callback = count;
    char path[4096];

    if (argc != 4)
        return 2;
    for (size_t offset = 0; offset < sizeof callbacks; offset += sizeof callback)
        memcpy((char *)&callbacks + offset, &callback, sizeof callback);
    int ranks = (int)strtol(argv[2], NULL, 10);
    for (int rank = 0; rank < ranks; rank++) {
        snprintf(path, sizeof path, "%s-%04d.bin", argv[1], rank);
        if (!read_rank(path, ranks, rank, argv[3]))
            return 1;
    }
    printf("%lld calls, checksum %lld\n", calls, checksum);
    return 0;
}
