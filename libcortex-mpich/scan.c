/* MPI_Scan and MPI_Exscan, which send the same. */
#include "libcortex-mpich/nodes.h"

/* Partners at distance 1, 2, 4 ... swap their partial results. ceil(log2 P) rounds. */
static void recursive_doubling(const struct group *group, const cortex_collective *call,
                               struct schedule *out)
{
    for (int distance = 1; distance < group->size; distance *= 2) {
        int partner = group->rank ^ distance;
        if (partner < group->size)
            exchange(out, partner, bytes_of(call), partner, bytes_of(call));
    }
}

/* Each node scans, the leaders scan the nodes' totals, and each hands its result on to the next
 * node. An integer tells a node's ranks whether there is one to come. */
static void smp(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    const cortex_layout *layout = group->layout;
    int node = node_of(group, group->rank), leader = layout->leaders[node];
    cortex_collective flag = call_on(1, 4);

    within_node(DUMPI_Scan, 0, group, call, out);
    pass(out, layout->ranks[layout->first[node + 1] - 1], leader, bytes_of(call));
    among_leaders(DUMPI_Scan, 0, group, call, out);
    if (node + 1 < layout->node_count)
        pass(out, leader, layout->leaders[node + 1], bytes_of(call));
    if (node > 0)
        pass(out, layout->leaders[node - 1], leader, bytes_of(call));
    within_node(DUMPI_Bcast, 0, group, &flag, out);
    if (node > 0)
        within_node(DUMPI_Bcast, 0, group, call, out);
}

const struct algorithm cx_scan_doubling = {"recursive_doubling", recursive_doubling, 0};
const struct algorithm cx_scan_smp = {"smp", smp, CONSECUTIVE | COMMUTATIVE};
