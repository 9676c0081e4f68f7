#include "libcortex-mpich/doubling.h"
#include "libcortex-mpich/nodes.h"

/* Partners at distance 1, 2, 4 ... swap the whole message. log2 P rounds. */
static void recursive_doubling(const struct group *group, const cortex_collective *call,
                               struct schedule *out)
{
    struct fold fold = cx_fold(group, 1, bytes_of(call), out);

    for (int distance = 1; fold.rank >= 0 && distance < fold.size; distance *= 2) {
        int partner = unfolded(&fold, fold.rank ^ distance);
        exchange(out, partner, bytes_of(call), partner, bytes_of(call));
    }
    cx_unfold(group, &fold, bytes_of(call), out);
}

/* Rabenseifner's: halving leaves each rank with one reduced block, and the same steps backwards
 * give everyone all of them. 2 log2 P rounds, and about twice the message's bytes per rank. */
static void scatter_allgather(const struct group *group, const cortex_collective *call,
                              struct schedule *out)
{
    struct fold fold = cx_fold(group, 1, bytes_of(call), out);
    int held = fold.rank < 0 ? 0 : cx_reduce_by_halving(&fold, call, out);

    for (int distance = fold.size / 2, width = 1; fold.rank >= 0 && distance > 0;
         distance /= 2, width *= 2) {
        int partner = unfolded(&fold, fold.rank ^ distance);
        exchange(out, partner, cx_share_bytes(&fold, call, held, width), partner,
                 cx_share_bytes(&fold, call, held ^ width, width));
        held &= ~width;
    }
    cx_unfold(group, &fold, bytes_of(call), out);
}

/* The rules also choose this for empty calls on groups that share no node, where it does nothing.
 */
static void smp(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    if (!group->layout)
        return;
    within_node(DUMPI_Reduce, 0, group, call, out);
    among_leaders(DUMPI_Allreduce, 0, group, call, out);
    within_node(DUMPI_Bcast, 0, group, call, out);
}

/* The groups' first ranks swap their groups' results. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    run_as(DUMPI_Reduce, 0, DEVICE, &own, call, out);
    if (group->rank == 0)
        exchange(out, 0, bytes_of(call), 0, bytes_of(call));
    run_as(DUMPI_Bcast, 0, DEVICE, &own, call, out);
}

const struct algorithm cx_allreduce_doubling = {"recursive_doubling", recursive_doubling, 0};
const struct algorithm cx_allreduce_scatter_allgather = {
    "reduce_scatter_allgather", scatter_allgather, PREDEFINED_OP | ENOUGH_ELEMENTS};
const struct algorithm cx_allreduce_smp = {"smp", smp, SHARES_NODES | COMMUTATIVE};
const struct algorithm cx_allreduce_inter = {"reduce_exchange_bcast", inter, INTER};
