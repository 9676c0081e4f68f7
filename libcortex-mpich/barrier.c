#include "libcortex-mpich/nodes.h"

/* After round k each rank has heard from the 2^(k+1) - 1 ranks before it. ceil(log2 P) rounds of
 * empty messages. */
static void dissemination(const struct group *group, const cortex_collective *,
                          struct schedule *out)
{
    for (int distance = 1; distance < group->size; distance *= 2)
        exchange(out, rank_after(group, distance), 0, rank_before(group, distance), 0);
}

/* Each node gathers, the leaders meet, and a byte from its leader lets each node go. */
static void smp(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    cortex_collective byte = call_on(1, 1);

    within_node(DUMPI_Barrier, 0, group, call, out);
    among_leaders(DUMPI_Barrier, 0, group, call, out);
    within_node(DUMPI_Bcast, 0, group, &byte, out);
}

/* Each group gathers, and tells the other so with a byte. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    cx_run_collective(DEVICE, &own, call, out);
    for (int turn = 0; turn < 2; turn++)
        broadcast(1, root_in_turn(group, turn), DEVICE, group, out);
}

const struct algorithm cx_barrier_dissemination = {"dissemination", dissemination, 0};
const struct algorithm cx_barrier_smp = {"smp", smp, SHARES_NODES};
const struct algorithm cx_barrier_inter = {"bcast", inter, INTER};
