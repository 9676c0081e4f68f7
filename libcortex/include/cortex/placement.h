/* Which node each rank runs on. By default rank r has node r to itself. */
#ifndef CORTEX_PLACEMENT_H
#define CORTEX_PLACEMENT_H

#include <cortex/comm.h>
#include <cortex/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Places a rank, for this handle. Every handle of a job must be told the same, or their
 * collectives will not fit together. Both return 0, or -1 for a NULL handle or a wrong rank. */
int cortex_placement_set(cortex_dumpi_profile *profile, uint32_t rank, uint32_t node);
int cortex_placement_get(const cortex_dumpi_profile *profile, uint32_t rank, uint32_t *node);

/* Places all ranks, unless the handle has a placement already. With `nodes` NULL, each node takes
 * `ranks_per_node` consecutive ranks. Otherwise `nodes` is "trace", for the recorded host names,
 * or a file with a line per rank that names its node. Returns 0, or fails the stream and
 * returns -1. */
int cortex_placement_suggest(cortex_dumpi_profile *profile, int ranks_per_node, const char *nodes);

/* How the ranks of a communicator share nodes. Ranks are those of its local group, and nodes are
 * numbered in the order of their lowest ranks. */
typedef struct cortex_layout {
    int node_count;
    const int *leaders;  /* by node: its lowest rank */
    const int *node;     /* by rank */
    const int *position; /* by rank: how many lower ranks share its node */
    const int *first;    /* node n holds ranks[first[n]] up to ranks[first[n + 1] - 1] */
    const int *ranks;
    bool consecutive; /* whether each node's ranks follow one another */
} cortex_layout;

/* NULL if no two members share a node. It lives until the placement changes. */
const cortex_layout *cortex_comm_layout(cortex_dumpi_profile *profile, const cortex_comm *comm);

#ifdef __cplusplus
}
#endif

#endif
