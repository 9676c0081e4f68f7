/* Tries another broadcast: the root sends to every rank in turn. All other calls keep MPICH's
 * translation, and the result is checked to run.
 *
 *     cc own-translator.c $(pkg-config --cflags --libs cortex-mpich) -o own-translator
 *     ./own-translator TRACE */
#include <cortex/cortex-mpich.h>
#include <cortex/mpich-callbacks.h>
#include <cortex/mpich-constants.h>
#include <cortex/stream.h>

/* A translator gets the handle last. It posts in ranks of the call's communicator, and the plain
 * stream turns those into world ranks. A tag below -1 cannot meet one of the program's. */
static int linear_bcast(const dumpi_bcast *call, uint16_t thread, const dumpi_time *cpu,
                        const dumpi_time *wall, const dumpi_perfinfo *perf, void *profile)
{
    const cortex_comm *comm = cortex_comm_find(profile, call->comm);

    if (!comm || !comm->members || comm->remote_size > 0)
        return cortex_mpich_translate_MPI_Bcast(call, thread, cpu, wall, perf, profile);
    if (comm->rank != call->root) {
        dumpi_recv recv = {call->count,      call->datatype, call->root,
                           CORTEX_BCAST_TAG, call->comm,     NULL};
        return cortex_post_MPI_Recv(&recv, thread, cpu, wall, perf, profile);
    }
    for (int rank = 0; rank < comm->size; rank++) {
        dumpi_send send = {call->count, call->datatype, rank, CORTEX_BCAST_TAG, call->comm};
        if (rank != call->root)
            cortex_post_MPI_Send(&send, thread, cpu, wall, perf, profile);
    }
    return 1;
}

int main(int argc, char **argv)
{
    libundumpi_callbacks translation = *CORTEX_MPICH_TRANSLATION;
    cortex_verdict verdict;

    if (argc != 2) {
        fprintf(stderr, "usage: %s TRACE\n", argv[0]);
        return 2;
    }
    translation.on_bcast = linear_bcast;
    cortex_source *trace = cortex_open(argv[1]);
    bool runs = trace && cortex_check(trace, &translation, &verdict) == 0;
    if (runs)
        printf("%lld messages, all received\n", (long long)verdict.messages);
    cortex_close(trace);
    return runs ? 0 : 1;
}
