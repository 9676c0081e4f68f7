/* MPI_Allgather and MPI_Allgatherv. */
#include "libcortex-mpich/algorithms.h"
#include "libcortex-mpich/settings.h"

static bool has_no_elements(const struct group *group, const cortex_collective *call)
{
    return count_between(&call->recv, 0, group->size) == 0;
}

/* The bytes of `count` blocks from this rank's on, round the ring. */
static int64_t blocks_from_mine(const struct group *group, const cortex_blocks *blocks, int count)
{
    int end = group->rank + count;
    return bytes_between(blocks, group->rank, (int)smaller(end, group->size)) +
           bytes_between(blocks, 0, (int)at_least_0(end - group->size));
}

/* Each rank passes all it has to the rank 1, 2, 4 ... before it. ceil(log2 P) rounds. With uneven
 * blocks, a receive is posted for all that is still missing. */
static void brucks(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int64_t total = bytes_between(&call->recv, 0, group->size);

    if (has_no_elements(group, call))
        return;
    for (int held = 1; held < group->size; held *= 2) {
        int64_t sent = blocks_from_mine(group, &call->recv, (int)smaller(held, group->size - held));
        exchange(out, rank_before(group, held), sent, rank_after(group, held),
                 call->recv.counts ? total - blocks_from_mine(group, &call->recv, held) : sent);
    }
}

/* Partners at distance 1, 2, 4 ... swap all they have. A receive is posted for all the rest of the
 * buffer. log2 P rounds. */
static void recursive_doubling(const struct group *group, const cortex_collective *call,
                               struct schedule *out)
{
    if (has_no_elements(group, call))
        return;
    for (int distance = 1; distance < group->size; distance *= 2) {
        int partner = group->rank ^ distance, mine = group->rank & -distance;
        exchange(out, partner, bytes_between(&call->recv, mine, mine + distance), partner,
                 bytes_between(&call->recv, mine ^ distance, group->size));
    }
}

/* Blocks go round a ring. P - 1 rounds. */
static void ring(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    exchange_repeatedly(out, group->size - 1, rank_after(group, 1), rank_before(group, 1),
                        bytes_of(call));
}

/* The elements of the longest piece in a ring of uneven blocks. MPICH goes by extent, not size. */
static int64_t longest_piece(const struct group *group, const cortex_collective *call,
                             struct schedule *out)
{
    int64_t limit = out->settings->allgatherv_piece, extent = call->recv_extent, longest = 0;

    for (int rank = 0; rank < group->size; rank++)
        longest = call->recv.counts[rank] > longest ? call->recv.counts[rank] : longest;
    if (extent == CORTEX_UNKNOWN && limit > 0 && longest > 1)
        cortex_notice(out->profile,
                      "the trace does not give the extent of its datatype, which decides how MPICH "
                      "cuts blocks into pieces; the size is used instead");
    if (extent == CORTEX_UNKNOWN)
        extent = call->recv.size;
    if (limit <= 0 || extent == 0 || longest <= limit / extent)
        return longest;
    return limit >= extent ? limit / extent : 1;
}

/* One direction of that ring: the blocks of the ranks before this one, piece by piece. */
struct flow {
    int block;
    int64_t done, left; /* elements of this block, and of all */
};

/* An empty block takes a turn like any piece. */
static int64_t next_piece(struct flow *flow, const struct group *group, const int *counts,
                          int64_t longest)
{
    int64_t piece = flow->left ? smaller(counts[flow->block] - flow->done, longest) : 0;

    flow->left -= piece;
    flow->done += piece;
    if (flow->done == counts[flow->block]) {
        flow->done = 0;
        flow->block = wrap(group, flow->block - 1);
    }
    return piece;
}

/* Uneven blocks go round in pieces, so that a long one does not hold up the ring. */
static void ring_of_pieces(const struct group *group, const cortex_collective *call,
                           struct schedule *out)
{
    const int *counts = call->recv.counts;
    int next = rank_after(group, 1), previous = rank_before(group, 1);
    int64_t total = count_between(&call->recv, 0, group->size),
            longest = longest_piece(group, call, out);
    struct flow outward = {group->rank, 0, total - counts[next]},
                inward = {previous, 0, total - counts[group->rank]};

    while ((outward.left > 0 || inward.left > 0) && !has_failed(out)) {
        int64_t sent = next_piece(&outward, group, counts, longest);
        exchange_nonempty(out, next, sent, previous, next_piece(&inward, group, counts, longest),
                          call->recv.size);
    }
}

/* Each group gathers at its first rank, which broadcasts to the other group. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);
    cortex_collective mine = call_on(call->send.count, call->send.size);

    if (call->send.count > 0)
        run_as(DUMPI_Gather, 0, DEVICE, &own, &mine, out);
    for (int turn = 0; turn < 2; turn++) {
        int root = root_in_turn(group, turn);
        if (root < 0 && call->send.count > 0)
            broadcast(group->size * bytes_of(&mine), root, DEVICE, group, out);
        if (root == 0 && call->recv.count > 0)
            broadcast(group->remote_size * bytes_of(call), root, DEVICE, group, out);
    }
}

/* Each group's first rank gathers from the other group, and broadcasts in its own. */
static void inter_uneven(const struct group *group, const cortex_collective *call,
                         struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    for (int turn = 0; turn < 2; turn++)
        run_as(DUMPI_Gatherv, root_in_turn(group, turn), DEVICE, group, call, out);
    broadcast(bytes_between(&call->recv, 0, group->remote_size), 0, RULES, &own, out);
}

const struct algorithm cx_allgather_brucks = {"brucks", brucks, 0};
const struct algorithm cx_allgather_doubling = {"recursive_doubling", recursive_doubling,
                                                POWER_OF_TWO};
const struct algorithm cx_allgather_ring = {"ring", ring, 0};
const struct algorithm cx_allgather_inter = {"local_gather_remote_bcast", inter, INTER};
const struct algorithm cx_allgatherv_ring = {"ring", ring_of_pieces, 0};
const struct algorithm cx_allgatherv_inter = {"remote_gather_local_bcast", inter_uneven, INTER};
