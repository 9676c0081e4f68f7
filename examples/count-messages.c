/* Counts the messages and bytes that each rank sends, with its collectives as MPICH runs them.
 *
 *     cc count-messages.c $(pkg-config --cflags --libs cortex-mpich) -o count-messages
 *     ./count-messages TRACE */
#include <cortex/cortex-mpich.h>
#include <cortex/stream.h>

struct tally {
    cortex_dumpi_profile *rank;
    long long messages, bytes;
};

/* The plain stream has three calls that send. Their arguments differ, but the origin has the
 * bytes of any, so one function serves all. */
static int on_any_send(const void *call, uint16_t thread, const dumpi_time *cpu,
                       const dumpi_time *wall, const dumpi_perfinfo *perf, void *user)
{
    struct tally *tally = user;

    (void)call, (void)thread, (void)cpu, (void)wall, (void)perf;
    tally->messages++;
    tally->bytes += cortex_origin_of(tally->rank)->send_bytes;
    return 0;
}

static void on_rank_begin(cortex_dumpi_profile *rank, void *user)
{
    *(struct tally *)user = (struct tally){.rank = rank};
}

static void on_rank_end(cortex_dumpi_profile *rank, void *user)
{
    const struct tally *tally = user;
    printf("rank %d: %lld messages, %lld bytes\n", rank->rank, tally->messages, tally->bytes);
}

int main(int argc, char **argv)
{
    cortex_callbacks callbacks = {.mpi.on_send = (dumpi_send_call)on_any_send,
                                  .mpi.on_isend = (dumpi_isend_call)on_any_send,
                                  .mpi.on_sendrecv = (dumpi_sendrecv_call)on_any_send,
                                  .on_rank_begin = on_rank_begin,
                                  .on_rank_end = on_rank_end};
    struct tally tally;

    if (argc != 2) {
        fprintf(stderr, "usage: %s TRACE\n", argv[0]);
        return 2;
    }
    cortex_source *trace = cortex_open(argv[1]);
    int status = trace ? cortex_read(trace, &callbacks, CORTEX_MPICH_TRANSLATION, &tally) : -1;
    cortex_close(trace);
    return status == 0 ? 0 : 1;
}
