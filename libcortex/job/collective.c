/* Turns a recorded collective into what MPI acted on. */
#include "job/collective.h"

#include "job/arguments.h"
#include "job/survey.h"
#include "stream/errors.h"
#include "stream/handle.h"

struct storage {
    CX_VECTOR(int) counts;
    CX_VECTOR(int64_t) sizes;
};

struct cx_description {
    cortex_collective public;
    struct storage send, recv;
};

void cx_description_free(struct cx_description *description)
{
    if (!description)
        return;
    free(description->send.counts.items);
    free(description->send.sizes.items);
    free(description->recv.counts.items);
    free(description->recv.sizes.items);
    free(description);
}

/* The size of a type, which does not matter if there are no elements. */
static bool size_for(struct cx_handle *handle, int count, dumpi_datatype type, int64_t *size)
{
    *size = cx_size_of(handle, &handle->datatypes, type);
    if (count == 0 && *size < 0)
        *size = 0;
    if (cx_fits(count, *size))
        return true;
    cx_report_misfit(handle, count, *size, type);
    return false;
}

static bool take_varying(struct cx_handle *handle, const struct cx_recorded_side *side, int ranks,
                         struct storage *storage, cortex_blocks *blocks)
{
    *blocks = (cortex_blocks){.counts = side->counts};
    if (!side->types) {
        unsigned largest = 0; /* a negative count comes out on top, and is refused */
        for (int i = 0; i < ranks; i++)
            largest = (unsigned)side->counts[i] > largest ? (unsigned)side->counts[i] : largest;
        return size_for(handle, (int)largest, side->type, &blocks->size);
    }
    if (!CX_RESERVE(storage->sizes, (size_t)ranks))
        return cx_out_of_memory(handle);
    blocks->sizes = storage->sizes.items;
    for (int i = 0; i < ranks; i++)
        if (!size_for(handle, side->counts[i], side->types[i], &storage->sizes.items[i]))
            return false;
    return true;
}

/* Takes a side from this rank's own record. */
static bool take(struct cx_handle *handle, const struct cx_recorded *call, bool sending,
                 cortex_blocks *blocks)
{
    struct cx_description *description = handle->description;
    const struct cx_recorded_side *side = sending ? &call->send : &call->recv;
    const cortex_comm *comm = description->public.comm;
    bool local = comm->remote_size == 0 || description->public.function == DUMPI_Reduce_scatter;
    int ranks = local ? comm->size : comm->remote_size;

    if (!side->varies) {
        *blocks = (cortex_blocks){.count = side->count};
        return size_for(handle, side->count, side->type, &blocks->size);
    }
    if (!side->counts || (local ? call->length != ranks : call->length < ranks))
        return cx_cannot_tell(handle, "it has %d counts, but its communicator has %d ranks",
                              side->counts ? call->length : 0, ranks);
    return take_varying(handle, side, ranks, sending ? &description->send : &description->recv,
                        blocks);
}

/* Takes a side from what the remote ranks recorded for the opposite one. */
static bool recover(struct cx_handle *handle, bool sending, cortex_blocks *blocks)
{
    struct cx_description *description = handle->description;
    struct storage *storage = sending ? &description->send : &description->recv;
    int ranks = description->public.comm->remote_size;

    if (!CX_RESERVE(storage->counts, (size_t)ranks) || !CX_RESERVE(storage->sizes, (size_t)ranks))
        return cx_out_of_memory(handle);
    if (!cx_survey_blocks(handle, sending, ranks, storage->counts.items, storage->sizes.items))
        return false;
    *blocks = (cortex_blocks){storage->counts.items[0], storage->sizes.items[0],
                              storage->counts.items, storage->sizes.items};
    return true;
}

static bool is_null(dumpi_datatype type)
{
    return type == DUMPI_DATATYPE_NULL || type == DUMPI_DATATYPE_ERROR;
}

/* Buffers are not recorded. An all-to-all was in place if its send side, which MPI then ignores,
 * could not have been real: it has no type, or the rank's own block would change its size. */
static bool looks_in_place(struct cx_handle *handle, const struct cx_recorded_side *send,
                           const cortex_collective *c)
{
    int rank = c->comm->rank;
    bool typeless = is_null(send->type);

    if (send->varies && !send->counts)
        return true;
    for (int i = 0; send->types && i < c->comm->size; i++)
        typeless &= is_null(send->types[i]);
    if (typeless)
        return true;
    int64_t count = send->varies ? send->counts[rank] : send->count;
    int64_t size = cx_size_of(handle, &handle->datatypes,
                              (dumpi_datatype)(send->types ? send->types[rank] : send->type));
    return (cx_fits(count, size) ? count * size : 0) != cortex_block_bytes(&c->recv, rank);
}

enum { SEND = CX_LOST_SEND, RECV = CX_LOST_RECV };

/* The sides whose arguments count on this rank, whether or not the call was in place. */
static unsigned meaningful_sides(const cortex_collective *c)
{
    bool inter = c->comm->remote_size > 0;
    bool at_root = c->root == (inter ? CORTEX_ROOT_HERE : c->comm->rank);

    if (c->root == CORTEX_ROOT_NEARBY)
        return 0;
    switch (c->function) {
    case DUMPI_Barrier:
        return 0;
    case DUMPI_Gather:
    case DUMPI_Gatherv:
        return at_root ? RECV : SEND;
    case DUMPI_Scatter:
    case DUMPI_Scatterv:
        return at_root ? SEND : RECV;
    case DUMPI_Allgather:
    case DUMPI_Allgatherv:
        return inter ? SEND | RECV : RECV;
    case DUMPI_Alltoall:
    case DUMPI_Alltoallv:
    case DUMPI_Alltoallw:
        return SEND | RECV;
    default:
        return RECV;
    }
}

static bool describe_data(struct cx_handle *handle, const struct cx_recorded *call,
                          cortex_collective *c)
{
    unsigned sides = meaningful_sides(c), lost = cx_lost_sides(c->function, call, c->comm);

    if (sides & RECV &&
        !(lost & RECV ? recover(handle, false, &c->recv) : take(handle, call, false, &c->recv)))
        return false;
    if (sides == (SEND | RECV) && c->comm->remote_size == 0 &&
        looks_in_place(handle, &call->send, c)) {
        c->in_place = true;
        sides = RECV;
    }
    if (sides & SEND &&
        !(lost & SEND ? recover(handle, true, &c->send) : take(handle, call, true, &c->send)))
        return false;
    if (sides == SEND)
        c->recv = c->send;
    else if (sides == RECV)
        c->send = c->recv;
    if (c->function == DUMPI_Allgatherv) {
        const cortex_datatype *type = cortex_datatype_find(&handle->public, call->recv.type);
        c->recv_extent = type ? type->extent : CORTEX_UNKNOWN;
    }
    return true;
}

static bool describe_root(struct cx_handle *handle, int root, cortex_collective *c)
{
    bool inter = c->comm->remote_size > 0;
    int ranks = inter ? c->comm->remote_size : c->comm->size;

    c->root = inter ? cx_inter_root(root) : root;
    return (root < ranks && (inter || root >= 0)) ||
           cx_cannot_tell(handle, "the root is %d, but its communicator has %d ranks", root, ranks);
}

static bool describe_operation(struct cx_handle *handle, dumpi_op op, cortex_collective *c)
{
    const struct cx_datatypes *types = &handle->datatypes;
    int kind =
        (uint8_t)op < types->operations.count ? types->operations.items[(uint8_t)op] : CX_OP_UNSEEN;

    c->op = op;
    c->predefined_op = op < DUMPI_FIRST_USER_OP;
    c->commutative = kind != CX_OP_NOT_COMMUTATIVE;
    if (c->root == CORTEX_ROOT_NEARBY || c->predefined_op == (kind == CX_OP_UNSEEN))
        return true;
    if (c->predefined_op)
        return cx_cannot_tell(handle,
                              "the tracer's numbers wrap after 255 operations, so %d may be a "
                              "predefined one or the program's",
                              op);
    return cx_cannot_tell(handle,
                          "no record shows how operation %d was made, or whether it commutes", op);
}

static bool describe_bridge(struct cx_handle *handle, const dumpi_intercomm_create *call,
                            cortex_collective *c)
{
    if (!describe_root(handle, call->localleader, c))
        return false;
    if (c->comm->rank != c->root)
        return true;
    struct cx_comm *bridge = cx_comm_get(handle, &handle->comms, call->remotecomm);
    c->remote_leader = call->remoteleader;
    c->bridge = bridge ? &bridge->facts.public : nullptr;
    return bridge != nullptr;
}

static void describe_topology(const cortex_arguments *a, cortex_collective *c)
{
    if (c->function == DUMPI_Graph_create) {
        c->reorder = a->as_graph_create.reorder;
    } else if (c->function == DUMPI_Cart_create) {
        c->reorder = a->as_cart_create.reorder;
        c->dimensionless = a->as_cart_create.ndim == 0;
    } else if (c->function == DUMPI_Cart_sub) {
        c->dimensionless = true;
        for (int i = 0; a->as_cart_sub.remain_dims && i < a->as_cart_sub.ndim; i++)
            c->dimensionless &= !a->as_cart_sub.remain_dims[i];
    }
}

static bool describe_constructor(struct cx_handle *handle, const void *arguments,
                                 cortex_collective *c)
{
    dumpi_comm child = cx_lineage_of(c->function, arguments).child;
    struct cx_comm_facts facts;

    if (child < 0 || child >= DUMPI_FIRST_USER_COMM) {
        struct cx_comm *made = cx_comm_get(handle, &handle->comms, child);
        if (!made)
            return false;
        c->made = &made->facts.public;
    }
    describe_topology(arguments, c);
    if (c->function == DUMPI_Intercomm_create)
        return describe_bridge(handle, arguments, c);
    if (c->function != DUMPI_Comm_create || c->comm->remote_size == 0)
        return true;
    if (!cx_survey_comm(handle, handle->call->index, &facts))
        return false;
    c->send.count = facts.public.size;
    c->recv.count = facts.public.remote_size;
    return !facts.unknown || cx_cannot_tell(handle, "the groups are not known: %s", facts.unknown);
}

const cortex_collective *cortex_describe_collective(cortex_dumpi_profile *profile,
                                                    dumpi_function function, const void *prm)
{
    struct cx_handle *handle = cx_handle_of(profile);
    cortex_role role =
        (unsigned)function < DUMPI_END_OF_STREAM ? cortex_calls[function].role : CORTEX_ROLE_LOCAL;

    if (role != CORTEX_ROLE_COLLECTIVE && role != CORTEX_ROLE_CONSTRUCTOR) {
        cx_fail(handle, "%s is not a collective", dumpi_function_label(function));
        return nullptr;
    }
    if (!handle->description)
        handle->description = calloc(1, sizeof *handle->description);
    if (!handle->description) {
        cx_out_of_memory(handle);
        return nullptr;
    }
    struct cx_recorded call = cx_recorded_collective(function, prm);
    struct cx_comm *comm = cx_comm_get(handle, &handle->comms, call.comm);
    if (!comm || !cortex_comm_usable(profile, &comm->facts.public))
        return nullptr;

    static const cortex_collective blank; /* copying this is faster than zeroing */
    cortex_collective *c = memcpy(&handle->description->public, &blank, sizeof blank);
    c->function = function;
    c->comm = &comm->facts.public;
    c->rooted = call.rooted;
    bool described = role == CORTEX_ROLE_CONSTRUCTOR
                         ? describe_constructor(handle, prm, c)
                         : (!call.rooted || describe_root(handle, call.root, c)) &&
                               (!call.reduces || describe_operation(handle, call.op, c)) &&
                               describe_data(handle, &call, c);
    handle->plain.omissions.counts[CX_COLLECTIVES_LEFT_OUT] += !described && handle->partial;
    return described ? c : nullptr;
}
