#include "libcortex-mpich/doubling.h"

struct fold cx_fold(const struct group *group, int stayer, int64_t bytes, struct schedule *out)
{
    struct fold fold = {.size = power_of_two_in(group->size), .stayer = stayer};
    int pair = group->rank & ~1;

    fold.extra = group->size - fold.size;
    if (group->rank >= 2 * fold.extra) {
        fold.rank = group->rank - fold.extra;
    } else {
        pass(out, pair + !stayer, pair + stayer, bytes);
        fold.rank = group->rank % 2 == stayer ? group->rank / 2 : -1;
    }
    return fold;
}

void cx_unfold(const struct group *group, const struct fold *fold, int64_t bytes,
               struct schedule *out)
{
    int pair = group->rank & ~1;

    if (group->rank < 2 * fold->extra)
        pass(out, pair + fold->stayer, pair + !fold->stayer, bytes);
}

int64_t cx_share_bytes(const struct fold *fold, const cortex_collective *call, int first, int width)
{
    int64_t count = call->recv.count,
            longer = at_least_0(smaller(count % fold->size - first, width));
    return (count / fold->size * width + longer) * call->recv.size;
}

int cx_reduce_by_halving(const struct fold *fold, const cortex_collective *call,
                         struct schedule *out)
{
    int kept = 0;

    for (int distance = 1, width = fold->size / 2; width > 0; distance *= 2, width /= 2) {
        int partner = unfolded(fold, fold->rank ^ distance);
        kept += fold->rank & distance ? width : 0;
        exchange(out, partner, cx_share_bytes(fold, call, kept ^ width, width), partner,
                 cx_share_bytes(fold, call, kept, width));
    }
    return kept;
}

void cx_serve_partnerless(const struct group *group, int root, int distance, int64_t send_bytes,
                          int64_t recv_bytes, struct schedule *out)
{
    int place = rank_before(group, root);
    int served = group->size - (place & -distance) - distance; /* of this half, by their partners */

    if (place & distance || served <= 0 || served >= distance)
        return;
    for (int step = distance / 2; step > 0; step /= 2) {
        int lower = place & (step - 1);
        if (lower >= served || lower + step < served)
            continue;
        if (place & step)
            receive_from(out, rank_before(group, step), recv_bytes);
        else
            send_to(out, rank_after(group, step), send_bytes);
    }
}
