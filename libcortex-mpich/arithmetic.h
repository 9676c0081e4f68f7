/* Ranks and sizes, as the algorithms reckon with them. */
#ifndef CX_MPICH_ARITHMETIC_H
#define CX_MPICH_ARITHMETIC_H

#include "libcortex-mpich/schedule.h"

static inline int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t at_least_0(int64_t value)
{
    return value > 0 ? value : 0;
}

/* The largest power of two that is not above `size`. */
static inline int power_of_two_in(int size)
{
    return 1 << (31 - __builtin_clz((unsigned)size));
}

/* A rank from -size up to 2 size, taken round the ring. */
static inline int wrap(const struct group *group, int rank)
{
    return rank < 0 ? rank + group->size : rank >= group->size ? rank - group->size : rank;
}

static inline int rank_after(const struct group *group, int distance)
{
    return wrap(group, group->rank + distance);
}

static inline int rank_before(const struct group *group, int distance)
{
    return wrap(group, group->rank - distance);
}

/* In a binomial tree on places counted from the root, a place heads the next `width` of them: its
 * parent is that far before it, and its children are half, a quarter ... as far after it. */
static inline int subtree_width(const struct group *group, int place)
{
    return place ? place & -place : 2 * power_of_two_in(group->size);
}

/* How many ranks there really are in such a subtree. */
static inline int subtree_size(const struct group *group, int place)
{
    return (int)smaller(subtree_width(group, place), group->size - place);
}

/* Of a call that has one count. */
static inline int64_t bytes_of(const cortex_collective *call)
{
    return call->recv.count * call->recv.size;
}

/* The elements of blocks `first` up to `end`. */
static inline int64_t count_between(const cortex_blocks *blocks, int first, int end)
{
    int64_t sum = 0;

    if (!blocks->counts)
        return (end - first) * blocks->count;
    for (int rank = first; rank < end; rank++)
        sum += blocks->counts[rank];
    return sum;
}

static inline int64_t bytes_between(const cortex_blocks *blocks, int first, int end)
{
    int64_t sum = 0;

    if (!blocks->sizes)
        return count_between(blocks, first, end) * blocks->size;
    for (int rank = first; rank < end; rank++)
        sum += cortex_block_bytes(blocks, rank);
    return sum;
}

static inline bool has_equal_blocks(const struct group *group, const cortex_blocks *blocks)
{
    for (int rank = 1; rank < group->size; rank++)
        if (cortex_block_count(blocks, rank) != cortex_block_count(blocks, 0))
            return false;
    return true;
}

#endif
