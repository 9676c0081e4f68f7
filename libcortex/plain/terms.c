#include "plain/terms.h"

#include "job/arguments.h"

struct cx_comm *cx_comm_entered(struct cx_handle *handle)
{
    const struct cx_call *call = handle->call;
    cortex_role role = cortex_calls[call->function].role;

    if ((role != CORTEX_ROLE_COLLECTIVE && role != CORTEX_ROLE_CONSTRUCTOR) ||
        call->phase == CX_END || handle->error)
        return nullptr;
    struct cx_comm *comm = cx_comm_get(
        handle, &handle->comms, cx_recorded_collective(call->function, call->arguments).comm);
    const cortex_comm *facts = comm ? &comm->facts.public : nullptr;
    return facts && facts->members && facts->size + facts->remote_size > 1 ? comm : nullptr;
}

static int64_t agreed_bytes(const cortex_collective *call)
{
    int64_t total = 0;

    if (call->function != DUMPI_Allgatherv && call->function != DUMPI_Reduce_scatter)
        return call->recv.counts || call->function == DUMPI_Gatherv ||
                       call->function == DUMPI_Scatterv
                   ? CORTEX_UNKNOWN
                   : cortex_block_bytes(&call->recv, 0);
    for (int rank = 0; rank < call->comm->size; rank++)
        total += cortex_block_bytes(&call->recv, rank);
    return total;
}

struct cx_terms cx_terms_of(struct cx_handle *handle)
{
    dumpi_function function = handle->call->function;
    const cortex_collective *call =
        cortex_describe_collective(&handle->public, function, handle->call->arguments);

    if (!call || call->comm->remote_size > 0)
        return (struct cx_terms){function, CORTEX_UNKNOWN, CORTEX_UNKNOWN, CORTEX_UNKNOWN};
    return (struct cx_terms){function, call->root, call->predefined_op ? call->op : CORTEX_UNKNOWN,
                             agreed_bytes(call)};
}
