#include "plain/terms.h"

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
