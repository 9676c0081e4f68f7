/* The two levels of a group whose ranks share nodes. A node's lowest rank leads it. */
#ifndef CX_MPICH_NODES_H
#define CX_MPICH_NODES_H

#include "libcortex-mpich/algorithms.h"

static inline int node_of(const struct group *group, int rank)
{
    return group->layout->node[rank];
}

static inline int leader_of(const struct group *group, int rank)
{
    return group->layout->leaders[node_of(group, rank)];
}

/* The rank that `rank` has in its node's group. */
static inline int place_on_node(const struct group *group, int rank)
{
    return group->layout->position[rank];
}

static inline bool shares_my_node(const struct group *group, int rank)
{
    return node_of(group, rank) == node_of(group, group->rank);
}

/* Runs a collective among the ranks on this rank's node, if it is not alone there. */
static inline void within_node(dumpi_function function, int root, const struct group *group,
                               const cortex_collective *call, struct schedule *out)
{
    const int *first = &group->layout->first[node_of(group, group->rank)];
    struct group node = {.rank = place_on_node(group, group->rank),
                         .size = first[1] - first[0],
                         .comm = group->comm,
                         .comm_ranks = group->layout->ranks + *first};

    if (node.size > 1)
        run_as(function, root, SETTINGS, &node, call, out);
}

/* Runs a collective among the leaders, if this rank is one. `root` is a node. */
static inline void among_leaders(dumpi_function function, int root, const struct group *group,
                                 const cortex_collective *call, struct schedule *out)
{
    struct group leaders = {.rank = node_of(group, group->rank),
                            .size = group->layout->node_count,
                            .comm = group->comm,
                            .comm_ranks = group->layout->leaders};

    if (place_on_node(group, group->rank) == 0)
        run_as(function, root, SETTINGS, &leaders, call, out);
}

#endif
