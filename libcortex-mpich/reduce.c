#include "libcortex-mpich/doubling.h"
#include "libcortex-mpich/nodes.h"

/* Up a binomial tree, from the nearest child first. An operation that does not commute needs the
 * ranks in order, so its tree is on rank 0, which passes the result on. */
static void binomial(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int top = call->commutative ? call->root : 0;
    int place = rank_before(group, top), width = subtree_width(group, place);

    for (int distance = 1; distance < subtree_size(group, place); distance *= 2)
        receive_from(out, rank_after(group, distance), bytes_of(call));
    if (place > 0)
        send_to(out, rank_before(group, width), bytes_of(call));
    pass(out, top, call->root, bytes_of(call));
}

/* Rabenseifner's: halving leaves each rank with one reduced block, and the same steps backwards
 * gather the blocks at the root. About twice the message's bytes per rank. */
static void scatter_gather(const struct group *group, const cortex_collective *call,
                           struct schedule *out)
{
    struct fold fold = cx_fold(group, 0, bytes_of(call), out);
    int held = fold.rank < 0 ? 0 : cx_reduce_by_halving(&fold, call, out);
    int root = call->root < 2 * fold.extra ? call->root / 2 : call->root - fold.extra;

    if (unfolded(&fold, root) != call->root) { /* it sat out, and now stands in for rank 0 */
        root = 0;
        pass(out, 0, call->root, cx_share_bytes(&fold, call, 0, 1));
        fold.rank = group->rank == call->root ? 0 : group->rank == 0 ? -1 : fold.rank;
    }
    for (int distance = fold.size / 2, width = 1; fold.rank >= 0 && distance > 0;
         distance /= 2, width *= 2) {
        int partner =
            (fold.rank ^ distance) == root ? call->root : unfolded(&fold, fold.rank ^ distance);
        if ((fold.rank ^ root) & distance) {
            send_to(out, partner, cx_share_bytes(&fold, call, held, width));
            return;
        }
        receive_from(out, partner, cx_share_bytes(&fold, call, held ^ width, width));
        held &= ~width;
    }
}

/* The other nodes' sums go to the root's leader, and the root's node reduces last. */
static void smp(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    if (!shares_my_node(group, call->root))
        within_node(DUMPI_Reduce, 0, group, call, out);
    among_leaders(DUMPI_Reduce, node_of(group, call->root), group, call, out);
    if (shares_my_node(group, call->root))
        within_node(DUMPI_Reduce, place_on_node(group, call->root), group, call, out);
}

/* All nodes reduce at once; the result forms on rank 0, which passes it on. */
static void through_first(const struct group *group, const cortex_collective *call,
                          struct schedule *out)
{
    within_node(DUMPI_Reduce, 0, group, call, out);
    among_leaders(DUMPI_Reduce, 0, group, call, out);
    pass(out, 0, call->root, bytes_of(call));
}

/* The other group reduces to its first rank, which sends to the root. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    if (call->root == CORTEX_ROOT_HERE)
        receive_from(out, 0, bytes_of(call));
    if (call->root < 0)
        return;
    run_as(DUMPI_Reduce, 0, DEVICE, &own, call, out);
    if (group->rank == 0)
        send_to(out, call->root, bytes_of(call));
}

const struct algorithm cx_reduce_binomial = {"binomial", binomial, 0};
const struct algorithm cx_reduce_scatter_gather = {"reduce_scatter_gather", scatter_gather,
                                                   PREDEFINED_OP | ENOUGH_ELEMENTS};
const struct algorithm cx_reduce_smp = {"smp", smp, SHARES_NODES | COMMUTATIVE};
const struct algorithm cx_reduce_through_first = {"smp", through_first, SHARES_NODES | COMMUTATIVE};
const struct algorithm cx_reduce_inter = {"local_reduce_remote_send", inter, INTER};
