/* MPI_Gather and MPI_Gatherv. */
#include "libcortex-mpich/algorithms.h"
#include "libcortex-mpich/settings.h"

/* Up a binomial tree, each rank passing on the blocks of its subtree. ceil(log2 P) rounds. */
static void binomial(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int place = rank_before(group, call->root), subtree = subtree_size(group, place);

    for (int distance = 1; distance < subtree; distance *= 2)
        receive_from(out, rank_after(group, distance),
                     subtree_size(group, place + distance) * bytes_of(call));
    if (place > 0)
        send_to(out, rank_before(group, subtree_width(group, place)), subtree * bytes_of(call));
}

/* The root receives from one rank after another. */
static void inter_linear(const struct group *group, const cortex_collective *call,
                         struct schedule *out)
{
    for (int rank = 0; call->root == CORTEX_ROOT_HERE && rank < group->remote_size; rank++)
        receive_from(out, rank, cortex_block_bytes(&call->recv, rank));
    if (call->root >= 0)
        send_to(out, call->root, bytes_of(call));
}

/* The other group gathers at its first rank, which sends all to the root. */
static void inter_local(const struct group *group, const cortex_collective *call,
                        struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    if (call->root == CORTEX_ROOT_HERE)
        receive_from(out, 0, bytes_between(&call->recv, 0, group->remote_size));
    if (call->root < 0)
        return;
    run_as(DUMPI_Gather, 0, DEVICE, &own, call, out);
    if (group->rank == 0)
        send_to(out, call->root, group->size * bytes_of(call));
}

/* The root posts all its receives at once. Large groups send synchronously, so as not to flood it.
 */
static void linear(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int ranks = group->remote_size ? group->remote_size : group->size;
    int limit = out->settings->gatherv_synchronous_ranks;

    if (call->root == (group->remote_size ? CORTEX_ROOT_HERE : group->rank)) {
        for (int rank = 0; rank < ranks; rank++)
            if (rank != call->root && cortex_block_count(&call->recv, rank) > 0)
                start_receive(out, rank, cortex_block_bytes(&call->recv, rank));
        wait_for_all(out);
    } else if (call->root >= 0 && call->send.count > 0) {
        add_transfer(out, limit >= 0 && group->size >= limit ? CORTEX_SYNCHRONOUS : CORTEX_BLOCKING,
                     call->root, cortex_block_bytes(&call->send, 0), CORTEX_NOBODY, 0);
    }
}

const struct algorithm cx_gather_binomial = {"binomial", binomial, 0};
const struct algorithm cx_gather_inter_linear = {"linear", inter_linear, INTER};
const struct algorithm cx_gather_inter_local = {"local_gather_remote_send", inter_local, INTER};
const struct algorithm cx_gatherv_linear = {"linear", linear, 0};
