/* Recursive doubling and halving, on a number of ranks that need not be a power of two. */
#ifndef CX_MPICH_DOUBLING_H
#define CX_MPICH_DOUBLING_H

#include "libcortex-mpich/algorithms.h"

/* The group, cut down to a power of two. The first 2 * `extra` ranks form pairs, of which one rank
 * stays and the other sits out. */
struct fold {
    int size, extra;
    int stayer; /* 0 if the even rank of a pair stays, and 1 if the odd one does */
    int rank;   /* among those who stay; -1 for one who sits out */
};

/* Each rank that sits out sends its data to its partner. */
struct fold cx_fold(const struct group *group, int stayer, int64_t bytes, struct schedule *out);

/* And gets a result back. */
void cx_unfold(const struct group *group, const struct fold *fold, int64_t bytes,
               struct schedule *out);

static inline int unfolded(const struct fold *fold, int rank)
{
    return rank < fold->extra ? 2 * rank + fold->stayer : rank + fold->extra;
}

/* The bytes of `width` blocks from `first` on, when the call's elements are cut into a block for
 * each rank of the fold. The first blocks are one element longer. */
int64_t cx_share_bytes(const struct fold *fold, const cortex_collective *call, int first,
                       int width);

/* Partners at distance 1, 2, 4 ... swap halves of what they hold. Gives the block that is left. */
int cx_reduce_by_halving(const struct fold *fold, const cortex_collective *call,
                         struct schedule *out);

/* After a round of doubling without a fold, the ranks whose partner lay beyond the end get its
 * half's data from those that had one. Ranks are counted from `root`. */
void cx_serve_partnerless(const struct group *group, int root, int distance, int64_t send_bytes,
                          int64_t recv_bytes, struct schedule *out);

#endif
