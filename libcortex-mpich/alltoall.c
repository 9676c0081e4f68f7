/* MPI_Alltoall, MPI_Alltoallv and MPI_Alltoallw. */
#include "libcortex-mpich/algorithms.h"
#include "libcortex-mpich/settings.h"

static void exchange_blocks(const cortex_collective *call, int dest, int source,
                            struct schedule *out)
{
    exchange(out, dest, dest < 0 ? 0 : cortex_block_bytes(&call->send, dest), source,
             source < 0 ? 0 : cortex_block_bytes(&call->recv, source));
}

/* A block that has d ranks to go makes a hop for each bit of d. ceil(log2 P) rounds, each with
 * about half of all blocks. */
static void brucks(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    for (int hop = 1; hop < group->size; hop *= 2) {
        int64_t blocks =
            (int64_t)(group->size / (2 * hop)) * hop + at_least_0(group->size % (2 * hop) - hop);
        exchange(out, rank_after(group, hop), blocks * bytes_of(call), rank_before(group, hop),
                 blocks * bytes_of(call));
    }
}

/* Batches of nonblocking messages, in which each rank starts with itself and so all have different
 * peers. Only the calls with uneven blocks leave out the empty ones. */
static void scattered(const struct group *group, const cortex_collective *call,
                      struct schedule *out)
{
    int batch = out->settings->alltoall_batch ? out->settings->alltoall_batch : group->size;
    bool even = call->function == DUMPI_Alltoall;

    for (int first = 0, end; first < group->size; first = end) {
        end = (int)smaller((int64_t)first + batch, group->size);
        for (int distance = first; distance < end; distance++) {
            int source = rank_after(group, distance);
            if (even || cortex_block_bytes(&call->recv, source) > 0)
                start_receive(out, source, cortex_block_bytes(&call->recv, source));
        }
        for (int distance = first; distance < end; distance++) {
            int dest = rank_before(group, distance);
            if (even || cortex_block_bytes(&call->send, dest) > 0)
                start_send(out, dest, cortex_block_bytes(&call->send, dest));
        }
        wait_for_all(out);
    }
}

/* P - 1 exchanges: between pairs if P is a power of two, and otherwise along ever longer shifts. */
static void pairwise(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    bool paired = group->size == power_of_two_in(group->size);

    for (int round = 1; round < group->size; round++)
        exchange_blocks(call, paired ? group->rank ^ round : rank_after(group, round),
                        paired ? group->rank ^ round : rank_before(group, round), out);
}

/* In place, blocks are swapped with one rank after another, this one included. */
static void replace(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    for (int partner = 0; partner < group->size; partner++)
        exchange_blocks(call, partner, partner, out);
}

/* Shifts on a ring as long as the larger group, in which the smaller one has gaps. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int length = group->size > group->remote_size ? group->size : group->remote_size;

    for (int shift = 0; shift < length; shift++) {
        int dest = (group->rank + shift) % length, source = (group->rank - shift + length) % length;
        exchange_blocks(call, dest < group->remote_size ? dest : CORTEX_NOBODY,
                        source < group->remote_size ? source : CORTEX_NOBODY, out);
    }
}

const struct algorithm cx_alltoall_brucks = {"brucks", brucks, NOT_IN_PLACE};
const struct algorithm cx_alltoall_scattered = {"scattered", scattered, NOT_IN_PLACE};
const struct algorithm cx_alltoall_pairwise = {"pairwise", pairwise, NOT_IN_PLACE};
const struct algorithm cx_alltoall_replace = {"pairwise_sendrecv_replace", replace, IN_PLACE};
const struct algorithm cx_alltoall_inter = {"pairwise_exchange", inter, INTER};
