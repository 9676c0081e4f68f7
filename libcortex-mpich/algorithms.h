/* MPICH's blocking algorithms, and how one collective runs another. */
#ifndef CX_MPICH_ALGORITHMS_H
#define CX_MPICH_ALGORITHMS_H

#include "libcortex-mpich/arithmetic.h"

/* What rules and algorithms ask of a call. */
enum fact {
    INTER = 1 << 0,
    POWER_OF_TWO = 1 << 1,  /* ranks */
    SHARES_NODES = 1 << 2,  /* some node holds two or more of the ranks */
    SEVERAL_NODES = 1 << 3, /* and not one node all of them */
    CONSECUTIVE = 1 << 4,   /* and each node's ranks follow one another */
    COMMUTATIVE = 1 << 5,
    PREDEFINED_OP = 1 << 6,
    ENOUGH_ELEMENTS = 1 << 7, /* one for each of the power of two in the group */
    IN_PLACE = 1 << 8,
    NOT_IN_PLACE = 1 << 9,
    EQUAL_BLOCKS = 1 << 10
};

typedef void algorithm_steps(const struct group *group, const cortex_collective *call,
                             struct schedule *out);

struct algorithm {
    const char *name;
    algorithm_steps *steps;
    unsigned needs; /* if it is forced, and these facts do not hold, the rules choose */
};

/* MPICH chooses in three layers. A collective inside another enters at one of them. */
enum layer {
    DEVICE,   /* splits some collectives by node */
    SETTINGS, /* takes an algorithm that the user forces */
    RULES
};

void cx_run_collective(enum layer layer, const struct group *group, const cortex_collective *call,
                       struct schedule *out);
void cx_run_algorithm(const struct algorithm *algorithm, const struct group *group,
                      const cortex_collective *call, struct schedule *out);

/* A whole communicator, and the own side of an intercommunicator. */
struct group cx_whole(const cortex_comm *comm, const struct schedule *out);
struct group cx_own_side(const cortex_comm *comm, const struct schedule *out);

/* Runs another collective on the same data. */
static inline void run_as(dumpi_function function, int root, enum layer layer,
                          const struct group *group, const cortex_collective *call,
                          struct schedule *out)
{
    cortex_collective inner = *call;

    inner.function = function;
    inner.root = root;
    cx_run_collective(layer, group, &inner, out);
}

/* A call on `count` elements of `size` bytes, and a predefined operation if it takes one. */
static inline cortex_collective call_on(int64_t count, int64_t size)
{
    cortex_blocks blocks = {.count = count, .size = size};
    return (cortex_collective){.send = blocks,
                               .recv = blocks,
                               .recv_extent = size,
                               .predefined_op = true,
                               .commutative = true};
}

static inline void broadcast(int64_t bytes, int root, enum layer layer, const struct group *group,
                             struct schedule *out)
{
    cortex_collective call = call_on(bytes, 1);
    run_as(DUMPI_Bcast, root, layer, group, &call, out);
}

/* On an intercommunicator: the root argument with which rank 0 of this group is the root. */
static inline int first_rank_as_root(const struct group *group)
{
    return group->rank == 0 ? CORTEX_ROOT_HERE : CORTEX_ROOT_NEARBY;
}

/* The same, for something that happens in both directions: in `turn` 0 the root is in the low
 * group, and in turn 1 in the other. */
static inline int root_in_turn(const struct group *group, int turn)
{
    return group->comm->low == (turn == 0) ? first_rank_as_root(group) : 0;
}

extern const struct algorithm cx_barrier_dissemination, cx_barrier_smp, cx_barrier_inter;
extern const struct algorithm cx_bcast_binomial, cx_bcast_doubling, cx_bcast_ring, cx_bcast_smp,
    cx_bcast_through_leader, cx_bcast_root_node_first, cx_bcast_inter;
extern const struct algorithm cx_reduce_binomial, cx_reduce_scatter_gather, cx_reduce_smp,
    cx_reduce_through_first, cx_reduce_inter;
extern const struct algorithm cx_allreduce_doubling, cx_allreduce_scatter_allgather,
    cx_allreduce_smp, cx_allreduce_inter;
extern const struct algorithm cx_gather_binomial, cx_gather_inter_linear, cx_gather_inter_local,
    cx_gatherv_linear;
extern const struct algorithm cx_scatter_binomial, cx_scatter_inter_linear, cx_scatter_inter_local,
    cx_scatterv_linear;
extern const struct algorithm cx_allgather_brucks, cx_allgather_doubling, cx_allgather_ring,
    cx_allgather_inter, cx_allgatherv_ring, cx_allgatherv_inter;
extern const struct algorithm cx_alltoall_brucks, cx_alltoall_scattered, cx_alltoall_pairwise,
    cx_alltoall_replace, cx_alltoall_inter;
extern const struct algorithm cx_reduce_scatter_halving, cx_reduce_scatter_pairwise,
    cx_reduce_scatter_doubling, cx_reduce_scatter_noncommutative, cx_reduce_scatter_inter;
extern const struct algorithm cx_scan_doubling, cx_scan_smp;

/* The collectives inside a communicator constructor. */
extern const struct algorithm cx_constructor;

#endif
