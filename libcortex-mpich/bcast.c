#include "libcortex-mpich/doubling.h"
#include "libcortex-mpich/nodes.h"
#include "libcortex-mpich/settings.h"

/* The whole message goes down a binomial tree, to the farthest child first. ceil(log2 P) rounds. */
static void binomial(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    int place = rank_before(group, call->root), width = subtree_width(group, place);

    if (bytes_of(call) == 0)
        return;
    if (place > 0)
        receive_from(out, rank_before(group, width), bytes_of(call));
    for (int distance = width / 2; distance > 0; distance /= 2)
        if (place + distance < group->size)
            send_to(out, rank_after(group, distance), bytes_of(call));
}

/* Long messages are cut into a piece per rank, so the last pieces may be short or empty. This gives
 * the bytes of `count` pieces from `first` on. */
static int64_t pieces(const struct group *group, const cortex_collective *call, int first,
                      int count)
{
    int64_t piece = (bytes_of(call) + group->size - 1) / group->size;
    return at_least_0(smaller(count * piece, bytes_of(call) - first * piece));
}

/* A receive is posted for all the rest of the message, not knowing how much will come. */
static int64_t pieces_from(const struct group *group, const cortex_collective *call, int first)
{
    return pieces(group, call, first, group->size);
}

static void scatter_pieces(const struct group *group, const cortex_collective *call,
                           struct schedule *out)
{
    int place = rank_before(group, call->root), width = subtree_width(group, place);

    if (place > 0 && pieces_from(group, call, place) > 0)
        receive_from(out, rank_before(group, width), pieces_from(group, call, place));
    for (int distance = width / 2; distance > 0; distance /= 2)
        if (pieces(group, call, place + distance, distance) > 0)
            send_to(out, rank_after(group, distance),
                    pieces(group, call, place + distance, distance));
}

/* Scatters the pieces; then partners at distance 1, 2, 4 ... swap all they have. 2 log2 P rounds.
 */
static void scatter_doubling(const struct group *group, const cortex_collective *call,
                             struct schedule *out)
{
    int place = rank_before(group, call->root);

    if (bytes_of(call) == 0)
        return;
    scatter_pieces(group, call, out);
    for (int distance = 1; distance < group->size; distance *= 2) {
        int mine = place & -distance, theirs = mine ^ distance;
        if ((place ^ distance) < group->size) {
            int partner = wrap(group, (place ^ distance) + call->root);
            exchange(out, partner, pieces(group, call, mine, distance), partner,
                     pieces_from(group, call, theirs));
        }
        cx_serve_partnerless(group, call->root, distance, pieces(group, call, theirs, distance),
                             pieces_from(group, call, theirs), out);
    }
}

/* Scatters the pieces, and passes them round a ring. log2 P + P - 1 rounds. */
static void scatter_ring(const struct group *group, const cortex_collective *call,
                         struct schedule *out)
{
    int place = rank_before(group, call->root);

    if (bytes_of(call) == 0)
        return;
    scatter_pieces(group, call, out);
    for (int round = 0; round < group->size - 1; round++)
        exchange(out, rank_after(group, 1), pieces(group, call, wrap(group, place - round), 1),
                 rank_before(group, 1), pieces(group, call, wrap(group, place - round - 1), 1));
}

/* The root gives the message to its leader, and gets it back like the rest of its node. */
static void through_leader(const struct group *group, const cortex_collective *call,
                           struct schedule *out)
{
    pass(out, call->root, leader_of(group, call->root), bytes_of(call));
    among_leaders(DUMPI_Bcast, node_of(group, call->root), group, call, out);
    within_node(DUMPI_Bcast, 0, group, call, out);
}

/* A root that is no leader serves its own node first, and so its leader too. */
static void root_node_first(const struct group *group, const cortex_collective *call,
                            struct schedule *out)
{
    bool served_first = shares_my_node(group, call->root) && place_on_node(group, call->root) > 0;

    if (served_first)
        within_node(DUMPI_Bcast, place_on_node(group, call->root), group, call, out);
    among_leaders(DUMPI_Bcast, node_of(group, call->root), group, call, out);
    if (!served_first)
        within_node(DUMPI_Bcast, 0, group, call, out);
}

/* Chooses as the device layer does, but by limits that the user can set. */
static void smp(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    const struct settings *limits = out->settings;

    if (bytes_of(call) == 0)
        return;
    if (bytes_of(call) < limits->bcast_short || group->size < limits->bcast_min_ranks)
        through_leader(group, call, out);
    else if (bytes_of(call) < limits->bcast_long && group->size == power_of_two_in(group->size))
        root_node_first(group, call, out);
    else
        cx_run_algorithm(&cx_bcast_ring, group, call, out);
}

/* The root sends to the other group's first rank, which broadcasts there. */
static void inter(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    if (call->root == CORTEX_ROOT_HERE)
        send_to(out, 0, bytes_of(call));
    if (call->root < 0)
        return;
    if (group->rank == 0)
        receive_from(out, call->root, bytes_of(call));
    run_as(DUMPI_Bcast, 0, RULES, &own, call, out);
}

const struct algorithm cx_bcast_binomial = {"binomial", binomial, 0};
const struct algorithm cx_bcast_doubling = {"scatter_recursive_doubling_allgather",
                                            scatter_doubling, 0};
const struct algorithm cx_bcast_ring = {"scatter_ring_allgather", scatter_ring, 0};
const struct algorithm cx_bcast_smp = {"smp", smp, SHARES_NODES};
const struct algorithm cx_bcast_through_leader = {"smp", through_leader, SHARES_NODES};
const struct algorithm cx_bcast_root_node_first = {"smp", root_node_first, SHARES_NODES};
const struct algorithm cx_bcast_inter = {"remote_send_local_bcast", inter, INTER};
