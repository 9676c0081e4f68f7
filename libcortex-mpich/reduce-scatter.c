#include "libcortex-mpich/doubling.h"

static int64_t total_count(const struct group *group, const cortex_collective *call)
{
    return count_between(&call->recv, 0, group->size);
}

/* The elements that belong to `width` ranks of the fold, and to those who sit out for them. */
static int64_t folded_count(const struct fold *fold, const cortex_collective *call, int first,
                            int width)
{
    int end = first + width;
    return count_between(&call->recv, first + (int)smaller(first, fold->extra),
                         end + (int)smaller(end, fold->extra));
}

/* Partners at distance P/2, P/4 ... each send what the other's half needs. log2 P rounds. */
static void recursive_halving(const struct group *group, const cortex_collective *call,
                              struct schedule *out)
{
    int64_t size = call->recv.size, total = total_count(group, call);

    if (total == 0)
        return;
    struct fold fold = cx_fold(group, 1, total * size, out);
    for (int distance = fold.size / 2; fold.rank >= 0 && distance > 0; distance /= 2) {
        int partner = unfolded(&fold, fold.rank ^ distance), mine = fold.rank & -distance;
        exchange_nonempty(out, partner, folded_count(&fold, call, mine ^ distance, distance),
                          partner, folded_count(&fold, call, mine, distance), size);
    }
    int64_t of_pair = cortex_block_count(&call->recv, group->rank & ~1);
    if (of_pair > 0)
        cx_unfold(group, &fold, of_pair * size, out);
}

/* Each rank sends every other its block directly. P - 1 rounds. */
static void pairwise(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    if (total_count(group, call) == 0)
        return;
    for (int shift = 1; shift < group->size; shift++) {
        int dest = rank_after(group, shift);
        exchange(out, dest, cortex_block_bytes(&call->recv, dest), rank_before(group, shift),
                 cortex_block_bytes(&call->recv, group->rank));
    }
}

/* Partners at distance 1, 2, 4 ... swap all but the blocks of their own part, which keeps the
 * operands in order. log2 P rounds. */
static void recursive_doubling(const struct group *group, const cortex_collective *call,
                               struct schedule *out)
{
    int64_t total = total_count(group, call), size = call->recv.size;

    for (int distance = 1; total > 0 && distance < group->size; distance *= 2) {
        int partner = group->rank ^ distance;
        int64_t bytes[2];
        for (int theirs = 0; theirs < 2; theirs++) {
            int first = (int)smaller((theirs ? partner : group->rank) & -distance, group->size);
            bytes[theirs] = (total - count_between(&call->recv, first,
                                                   (int)smaller(first + distance, group->size))) *
                            size;
        }
        if (partner < group->size)
            exchange(out, partner, bytes[0], partner, bytes[1]);
        cx_serve_partnerless(group, 0, distance, bytes[1], bytes[1], out);
    }
}

/* With the blocks reordered first, halving from the nearest partner on keeps the operands in order.
 */
static void noncommutative(const struct group *group, const cortex_collective *call,
                           struct schedule *out)
{
    int64_t bytes = bytes_between(&call->recv, 0, group->size);

    /* MPICH does not fall back from this one. */
    if (group->size != power_of_two_in(group->size) || !has_equal_blocks(group, &call->recv)) {
        cortex_fail(out->profile, "MPICH aborts here: the forced algorithm noncommutative needs a "
                                  "power of two of ranks, and equal counts");
        return;
    }
    for (int distance = 1; distance < group->size; distance *= 2) {
        bytes /= 2;
        exchange(out, group->rank ^ distance, bytes, group->rank ^ distance, bytes);
    }
}

/* Each group's first rank has the other group reduce to it, and scatters in its own. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);
    cortex_collective whole = *call;

    whole.send = whole.recv =
        (cortex_blocks){.count = total_count(group, call), .size = call->recv.size};
    for (int turn = 0; turn < 2; turn++)
        run_as(DUMPI_Reduce, root_in_turn(group, turn), RULES, group, &whole, out);
    run_as(DUMPI_Scatterv, 0, DEVICE, &own, call, out);
}

const struct algorithm cx_reduce_scatter_halving = {"recursive_halving", recursive_halving,
                                                    COMMUTATIVE};
const struct algorithm cx_reduce_scatter_pairwise = {"pairwise", pairwise, COMMUTATIVE};
const struct algorithm cx_reduce_scatter_doubling = {"recursive_doubling", recursive_doubling, 0};
const struct algorithm cx_reduce_scatter_noncommutative = {"noncommutative", noncommutative, 0};
const struct algorithm cx_reduce_scatter_inter = {"remote_reduce_local_scatter", inter, INTER};
