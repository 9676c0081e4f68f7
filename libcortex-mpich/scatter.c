/* MPI_Scatter and MPI_Scatterv. */
#include "libcortex-mpich/algorithms.h"

/* Down a binomial tree, each rank getting the blocks of its subtree. Ranks at even places post room
 * for half of all blocks, whatever they will get. ceil(log2 P) rounds. */
static void binomial(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int place = rank_before(group, call->root), width = subtree_width(group, place);

    if (place > 0)
        receive_from(out, rank_before(group, width),
                     place % 2 ? bytes_of(call) : group->size * bytes_of(call) / 2);
    for (int distance = width / 2; distance > 0; distance /= 2)
        if (place + distance < group->size)
            send_to(out, rank_after(group, distance),
                    subtree_size(group, place + distance) * bytes_of(call));
}

/* The root sends to one rank after another. */
static void inter_linear(const struct group *group, const cortex_collective *call,
                         struct schedule *out)
{
    for (int rank = 0; call->root == CORTEX_ROOT_HERE && rank < group->remote_size; rank++)
        send_to(out, rank, cortex_block_bytes(&call->send, rank));
    if (call->root >= 0)
        receive_from(out, call->root, bytes_of(call));
}

/* The root sends all to the other group's first rank, which scatters there. */
static void inter_local(const struct group *group, const cortex_collective *call,
                        struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    if (call->root == CORTEX_ROOT_HERE)
        send_to(out, 0, bytes_between(&call->send, 0, group->remote_size));
    if (call->root < 0)
        return;
    if (group->rank == 0)
        receive_from(out, call->root, group->size * bytes_of(call));
    run_as(DUMPI_Scatter, 0, DEVICE, &own, call, out);
}

/* The root posts all its sends at once. */
static void linear(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int ranks = group->remote_size ? group->remote_size : group->size;

    if (call->root == (group->remote_size ? CORTEX_ROOT_HERE : group->rank)) {
        for (int rank = 0; rank < ranks; rank++)
            if (rank != call->root && cortex_block_count(&call->send, rank) > 0)
                start_send(out, rank, cortex_block_bytes(&call->send, rank));
        wait_for_all(out);
    } else if (call->root >= 0 && cortex_block_count(&call->recv, group->rank) > 0) {
        receive_from(out, call->root, cortex_block_bytes(&call->recv, group->rank));
    }
}

const struct algorithm cx_scatter_binomial = {"binomial", binomial, 0};
const struct algorithm cx_scatter_inter_linear = {"linear", inter_linear, INTER};
const struct algorithm cx_scatter_inter_local = {"remote_send_local_scatter", inter_local, INTER};
const struct algorithm cx_scatterv_linear = {"linear", linear, 0};
