/* What MPICH's ch4 device sends in order to make a communicator. */
#include "libcortex-mpich/algorithms.h"

enum { INT = 4, CONTEXT_ID = 2, PROCESS_ID = 8, CONTEXT_MASK_WORDS = 65 };

/* What is certain goes out before the stream can fail. */
static bool is_usable(const cortex_comm *comm, struct schedule *out)
{
    if (comm && !comm->members)
        cx_post_held(out, false);
    return comm && cortex_comm_usable(out->profile, comm);
}

static void allreduce_integers(int count, enum layer layer, const struct group *group,
                               struct schedule *out)
{
    cortex_collective call = call_on(count, INT);
    run_as(DUMPI_Allreduce, 0, layer, group, &call, out);
}

/* The ranks intersect their masks of free context ids. */
static void agree_on_context(const struct group *group, struct schedule *out)
{
    allreduce_integers(CONTEXT_MASK_WORDS, SETTINGS, group, out);
}

/* A new communicator gets a sequence number from its first rank. */
static void commit(const cortex_comm *made, struct schedule *out)
{
    if ((made && made->from_inter) || !is_usable(made, out))
        return;
    struct group group = cx_whole(made, out);
    broadcast(INT, 0, RULES, &group, out);
}

/* On an intercommunicator, the first ranks swap a value and tell their groups. */
static void swap_value(const struct group *both, int64_t bytes, enum layer layer,
                       struct schedule *out)
{
    struct group own = cx_own_side(both->comm, out);

    if (both->rank == 0)
        exchange(out, 0, bytes, 0, bytes);
    broadcast(bytes, 0, layer, &own, out);
}

static void duplicate(const struct group *group, const cortex_collective *call,
                      struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    agree_on_context(&own, out);
    if (group->remote_size)
        swap_value(group, CONTEXT_ID, SETTINGS, out);
    else
        commit(call->made, out);
}

static void split(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);
    cortex_collective colour_and_key = call_on(2, INT);

    run_as(DUMPI_Allgather, 0, DEVICE, &own, &colour_and_key, out);
    if (group->remote_size)
        run_as(DUMPI_Allgather, 0, DEVICE, group, &colour_and_key, out);
    agree_on_context(&own, out);
    if (group->remote_size)
        swap_value(group, CONTEXT_ID, DEVICE, out);
    else
        commit(call->made, out);
}

/* The first ranks swap a context id and a size, and then their groups' members. */
static void create_inter(const struct group *group, const cortex_collective *call,
                         struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);
    int64_t head = 2 * (int64_t)INT;

    agree_on_context(&own, out);
    if (group->rank == 0) {
        exchange(out, 0, head, 0, head);
        exchange(out, 0, call->send.count * INT, 0, call->recv.count * INT);
    }
    broadcast(head, 0, DEVICE, &own, out);
    broadcast(call->recv.count * INT, 0, DEVICE, &own, out);
}

static void exchange_as_leader(const cortex_collective *call, int64_t sent, int64_t received,
                               struct schedule *out)
{
    const struct group *own = out->group;

    if (!is_usable(call->bridge, out))
        return;
    struct group bridge = cx_whole(call->bridge, out);
    out->group = &bridge;
    exchange(out, call->remote_leader, sent, call->remote_leader, received);
    out->group = own;
}

/* The leaders swap their groups' sizes and members, and later their context ids. */
static void connect_groups(const struct group *group, const cortex_collective *call,
                           struct schedule *out)
{
    if (!is_usable(call->made, out))
        return;
    int64_t own_ids = (int64_t)group->size * PROCESS_ID,
            remote_ids = (int64_t)call->made->remote_size * PROCESS_ID;
    exchange_as_leader(call, INT, INT, out);
    exchange_as_leader(call, own_ids, remote_ids, out);
    broadcast(4 * (int64_t)INT, call->root, RULES, group, out);
    broadcast(remote_ids, call->root, RULES, group, out);
    agree_on_context(group, out);
    exchange_as_leader(call, CONTEXT_ID, CONTEXT_ID, out);
    broadcast(INT, call->root, DEVICE, group, out);
}

/* Each group checks that its ranks agree on `high`, and learns the other's. The context is then
 * agreed on a provisional communicator, which knows nothing of nodes. */
static void merge(const struct group *group, const cortex_collective *call, struct schedule *out)
{
    struct group own = cx_own_side(group->comm, out);

    allreduce_integers(1, DEVICE, &own, out);
    swap_value(group, INT, DEVICE, out);
    if (!is_usable(call->made, out))
        return;
    struct group merged = cx_whole(call->made, out);
    merged.layout = nullptr;
    agree_on_context(&merged, out);
}

static void construct(const struct group *group, const cortex_collective *call,
                      struct schedule *out)
{
    if (call->dimensionless)
        return; /* a copy of MPI_COMM_SELF */
    if (call->function == DUMPI_Intercomm_create)
        connect_groups(group, call, out);
    else if (call->function == DUMPI_Intercomm_merge)
        merge(group, call, out);
    else if (call->function == DUMPI_Comm_create && group->remote_size)
        create_inter(group, call, out);
    else if (call->function == DUMPI_Comm_split || call->function == DUMPI_Cart_sub ||
             call->reorder)
        split(group, call, out);
    else
        duplicate(group, call, out);
}

const struct algorithm cx_constructor = {"leader_exchange", construct, 0};
