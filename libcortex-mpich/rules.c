#include "libcortex-mpich/rules.h"

#include <cortex/mpich-constants.h>

#define LIST(...) ((const struct rule[]){__VA_ARGS__, {}})
#define UP_TO(bytes) ((bytes) + 1)

/* clang-format off */

static const struct collective barrier = {
    "BARRIER", CORTEX_BARRIER_TAG, IF_ALONE, BLOCK_BYTES,
    .device = LIST(
        {SHARES_NODES, 0, 0, &cx_barrier_smp}),
    .rules = LIST(
        {INTER,        0, 0, &cx_barrier_inter},
        {SHARES_NODES, 0, 0, &cx_barrier_smp},
        {0,            0, 0, &cx_barrier_dissemination}),
    .choices = {{&cx_barrier_dissemination, &cx_barrier_smp}, {&cx_barrier_inter}}};

static const struct collective bcast = {
    "BCAST", CORTEX_BCAST_TAG, IF_ALONE, BLOCK_BYTES,
    .device = LIST(
        {SHARES_NODES, CORTEX_BCAST_MIN_PROCS, 0,                    &cx_bcast_through_leader},
        {SHARES_NODES, 0, CORTEX_BCAST_SHORT_MSG_SIZE,               &cx_bcast_through_leader},
        {SHARES_NODES | POWER_OF_TWO, 0, CORTEX_BCAST_LONG_MSG_SIZE, &cx_bcast_root_node_first}),
    .rules = LIST(
        {INTER,        0, 0,                                  &cx_bcast_inter},
        {0,            CORTEX_BCAST_MIN_PROCS, 0,             &cx_bcast_binomial},
        {0,            0, UP_TO(CORTEX_BCAST_SHORT_MSG_SIZE), &cx_bcast_binomial},
        {POWER_OF_TWO, 0, UP_TO(CORTEX_BCAST_LONG_MSG_SIZE),  &cx_bcast_doubling},
        {0,            0, 0,                                  &cx_bcast_ring}),
    .choices = {{&cx_bcast_binomial, &cx_bcast_doubling, &cx_bcast_ring, &cx_bcast_smp},
                {&cx_bcast_inter}}};

static const struct collective reduce = {
    "REDUCE", CORTEX_REDUCE_TAG, IF_ALONE | IF_COUNT_IS_0, BLOCK_BYTES,
    .device = LIST(
        {SHARES_NODES | COMMUTATIVE, 0, UP_TO(CORTEX_REDUCE_SHORT_MSG_SIZE), &cx_reduce_smp},
        {SHARES_NODES | COMMUTATIVE, 0, 0, &cx_reduce_through_first}),
    .rules = LIST(
        {INTER,                           0, 0,        &cx_reduce_inter},
        {SHARES_NODES | COMMUTATIVE,      0, UP_TO(0), &cx_reduce_smp},
        {0,    0, UP_TO(CORTEX_REDUCE_SHORT_MSG_SIZE), &cx_reduce_binomial},
        {PREDEFINED_OP | ENOUGH_ELEMENTS, 0, 0,        &cx_reduce_scatter_gather},
        {0,                               0, 0,        &cx_reduce_binomial}),
    .choices = {{&cx_reduce_binomial, &cx_reduce_scatter_gather, &cx_reduce_smp},
                {&cx_reduce_inter}}};

static const struct collective allreduce = {
    "ALLREDUCE", CORTEX_ALLREDUCE_TAG, IF_ALONE, BLOCK_BYTES,
    .device = LIST(
        {SEVERAL_NODES | COMMUTATIVE,     0, 0,        &cx_allreduce_smp}),
    .rules = LIST(
        {INTER,                           0, 0,        &cx_allreduce_inter},
        {COMMUTATIVE,                     0, UP_TO(0), &cx_allreduce_smp},
        {0, 0, UP_TO(CORTEX_ALLREDUCE_SHORT_MSG_SIZE), &cx_allreduce_doubling},
        {PREDEFINED_OP | ENOUGH_ELEMENTS, 0, 0,        &cx_allreduce_scatter_allgather},
        {0,                               0, 0,        &cx_allreduce_doubling}),
    .choices = {{&cx_allreduce_doubling, &cx_allreduce_scatter_allgather, &cx_allreduce_smp},
                {&cx_allreduce_inter}}};

static const struct collective gather = {
    "GATHER", CORTEX_GATHER_TAG, IF_COUNT_IS_0, TOTAL_ELEMENTS,
    .rules = LIST(
        {INTER, 0, CORTEX_INTER_SHORT_MSG_SIZE, &cx_gather_inter_local},
        {INTER, 0, 0,                           &cx_gather_inter_linear},
        {0,     0, 0,                           &cx_gather_binomial}),
    .choices = {{&cx_gather_binomial}, {&cx_gather_inter_linear, &cx_gather_inter_local}}};

static const struct collective scatter = {
    "SCATTER", CORTEX_SCATTER_TAG, IF_COUNT_IS_0, TOTAL_ELEMENTS,
    .rules = LIST(
        {INTER, 0, CORTEX_INTER_SHORT_MSG_SIZE, &cx_scatter_inter_local},
        {INTER, 0, 0,                           &cx_scatter_inter_linear},
        {0,     0, 0,                           &cx_scatter_binomial}),
    .choices = {{&cx_scatter_binomial}, {&cx_scatter_inter_linear, &cx_scatter_inter_local}}};

static const struct collective gatherv = {
    "GATHERV", CORTEX_GATHERV_TAG, 0, BLOCK_BYTES,
    .rules = LIST({0, 0, 0, &cx_gatherv_linear}),
    .choices = {{&cx_gatherv_linear}, {&cx_gatherv_linear}}};

static const struct collective scatterv = {
    "SCATTERV", CORTEX_SCATTERV_TAG, 0, BLOCK_BYTES,
    .rules = LIST({0, 0, 0, &cx_scatterv_linear}),
    .choices = {{&cx_scatterv_linear}, {&cx_scatterv_linear}}};

#define ALLGATHER(name, shortcuts, ring, inter) {                                     \
    #name, CORTEX_##name##_TAG, shortcuts, TOTAL_BYTES,                               \
    .rules = LIST(                                                                   \
        {INTER,        0, 0,                               &(inter)},                 \
        {POWER_OF_TWO, 0, CORTEX_ALLGATHER_LONG_MSG_SIZE,  &cx_allgather_doubling},   \
        {0,            0, CORTEX_ALLGATHER_SHORT_MSG_SIZE, &cx_allgather_brucks},     \
        {0,            0, 0,                               &(ring)}),                 \
    .choices = {{&cx_allgather_brucks, &cx_allgather_doubling, &(ring)}, {&(inter)}}}

static const struct collective allgather =
    ALLGATHER(ALLGATHER, IF_COUNT_IS_0, cx_allgather_ring, cx_allgather_inter);
static const struct collective allgatherv =
    ALLGATHER(ALLGATHERV, IF_ALONE, cx_allgatherv_ring, cx_allgatherv_inter);

/* MPICH's tuning file says "fewer than 8 ranks" here, but its code compares with <=. */
static const struct collective alltoall = {
    "ALLTOALL", CORTEX_ALLTOALL_TAG, IF_COUNT_IS_0, BLOCK_BYTES,
    .rules = LIST(
        {INTER,    0, 0,                                      &cx_alltoall_inter},
        {IN_PLACE, 0, 0,                                      &cx_alltoall_replace},
        {0, UP_TO(8), UP_TO(CORTEX_ALLTOALL_MEDIUM_MSG_SIZE), &cx_alltoall_scattered},
        {0,        0, UP_TO(CORTEX_ALLTOALL_SHORT_MSG_SIZE),  &cx_alltoall_brucks},
        {0,        0, UP_TO(CORTEX_ALLTOALL_MEDIUM_MSG_SIZE), &cx_alltoall_scattered},
        {0,        0, 0,                                      &cx_alltoall_pairwise}),
    .choices = {{&cx_alltoall_brucks, &cx_alltoall_scattered, &cx_alltoall_pairwise,
                 &cx_alltoall_replace}, {&cx_alltoall_inter}}};

#define UNEVEN_ALLTOALL(name) {                    \
    #name, CORTEX_##name##_TAG, 0, BLOCK_BYTES,    \
    .rules = LIST(                                \
        {INTER,    0, 0, &cx_alltoall_inter},      \
        {IN_PLACE, 0, 0, &cx_alltoall_replace},    \
        {0,        0, 0, &cx_alltoall_scattered}), \
    .choices = {{&cx_alltoall_scattered, &cx_alltoall_replace}, {&cx_alltoall_inter}}}

static const struct collective alltoallv = UNEVEN_ALLTOALL(ALLTOALLV);
static const struct collective alltoallw = UNEVEN_ALLTOALL(ALLTOALLW);

static const struct collective reduce_scatter = {
    "REDUCE_SCATTER", CORTEX_REDUCE_SCATTER_TAG, IF_ALONE, TOTAL_BYTES,
    .rules = LIST(
        {INTER,                       0, 0, &cx_reduce_scatter_inter},
        {COMMUTATIVE, 0, CORTEX_REDUCE_SCATTER_LONG_MSG_SIZE, &cx_reduce_scatter_halving},
        {COMMUTATIVE,                 0, 0, &cx_reduce_scatter_pairwise},
        {POWER_OF_TWO | EQUAL_BLOCKS, 0, 0, &cx_reduce_scatter_noncommutative},
        {0,                           0, 0, &cx_reduce_scatter_doubling}),
    .choices = {{&cx_reduce_scatter_halving, &cx_reduce_scatter_pairwise,
                 &cx_reduce_scatter_doubling, &cx_reduce_scatter_noncommutative},
                {&cx_reduce_scatter_inter}}};

static const struct collective scan = {
    "SCAN", CORTEX_SCAN_TAG, IF_COUNT_IS_0, BLOCK_BYTES,
    .device = LIST(
        {CONSECUTIVE, 0, 0, &cx_scan_smp}),
    .rules = LIST(
        {CONSECUTIVE, 0, 0, &cx_scan_smp},
        {0,           0, 0, &cx_scan_doubling}),
    .choices = {{&cx_scan_doubling, &cx_scan_smp}}};

static const struct collective exscan = {
    "EXSCAN", CORTEX_EXSCAN_TAG, IF_COUNT_IS_0, BLOCK_BYTES,
    .rules = LIST({0, 0, 0, &cx_scan_doubling}),
    .choices = {{&cx_scan_doubling}}};

/* clang-format on */

const struct collective *const cx_collectives[] = {
    [DUMPI_Barrier] = &barrier,     [DUMPI_Bcast] = &bcast,
    [DUMPI_Reduce] = &reduce,       [DUMPI_Allreduce] = &allreduce,
    [DUMPI_Gather] = &gather,       [DUMPI_Gatherv] = &gatherv,
    [DUMPI_Scatter] = &scatter,     [DUMPI_Scatterv] = &scatterv,
    [DUMPI_Allgather] = &allgather, [DUMPI_Allgatherv] = &allgatherv,
    [DUMPI_Alltoall] = &alltoall,   [DUMPI_Alltoallv] = &alltoallv,
    [DUMPI_Alltoallw] = &alltoallw, [DUMPI_Reduce_scatter] = &reduce_scatter,
    [DUMPI_Scan] = &scan,           [DUMPI_Exscan] = &exscan,
};
