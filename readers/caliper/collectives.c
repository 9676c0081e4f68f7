#include "readers/caliper/collectives.h"

/* Fills `blocks` with the call's sizes from the survey, and then their displacements. */
static bool take_sizes(struct cx_cali_membership *membership, size_t count,
                       struct cx_cali_blocks *blocks)
{
    const struct cx_cali_comm *comm = membership->comm;
    int64_t total = 0;

    if (!CX_RESERVE(*blocks, 2 * count + 1))
        return false;
    for (size_t i = 0; i < count; i++, membership->next_size++) {
        bool told = membership->next_size < comm->sizes.count;
        blocks->items[i] = told ? comm->sizes.items[membership->next_size] - 1 : CORTEX_UNKNOWN;
        blocks->items[count + i] = total < INT32_MAX ? (int)total : INT32_MAX;
        total += blocks->items[i];
    }
    return true;
}

/* MPICH splits a reduction between elements, whose type is not recorded. */
static int width_of(int bytes)
{
    return bytes % 8 == 0 ? 8 : bytes % 4 == 0 ? 4 : 1;
}

static dumpi_datatype type_of(int bytes)
{
    int width = width_of(bytes);
    return (dumpi_datatype)(width == 8 ? DUMPI_DOUBLE : width == 4 ? DUMPI_INT : DUMPI_BYTE);
}

#define BUILD(function, type, ...)                                        \
    case function:                                                        \
        arguments->as_##type = (dumpi_##type){__VA_ARGS__, .comm = comm}; \
        return true
#define SENDS(bytes) .sendcount = (bytes), .sendtype = DUMPI_BYTE, .recvtype = DUMPI_BYTE
#define EXCHANGES(bytes) SENDS(bytes), .recvcount = (bytes)
#define REDUCES(bytes) \
    .count = (bytes) / width_of(bytes), .datatype = type_of(bytes), .op = DUMPI_SUM

bool cx_cali_collective(struct cx_cali_operations *call, const struct cx_cali_message *message,
                        struct cx_cali_membership *membership, struct cx_cali_blocks *blocks,
                        cortex_arguments *arguments)
{
    int count = cx_cali_sizes_of(call->function, membership->comm);

    if (!take_sizes(membership, (size_t)count, blocks))
        return cx_cali_out_of_memory(&call->file);

    dumpi_comm comm = membership->comm->number;
    int size = membership->comm->size, rank = membership->position;
    int own = message->bytes, root = message->peer;
    int *sizes = blocks->items, *starts = sizes + count;
    switch (call->function) {
    case DUMPI_Barrier:
        arguments->as_barrier = (dumpi_barrier){.comm = comm};
        return true;
        BUILD(DUMPI_Bcast, bcast, .count = *sizes, .datatype = DUMPI_BYTE, .root = root);
        BUILD(DUMPI_Scatter, scatter, EXCHANGES(*sizes), .commrank = rank, .root = root);
        BUILD(DUMPI_Gather, gather, EXCHANGES(*sizes), .commrank = rank, .root = root);
        BUILD(DUMPI_Reduce, reduce, REDUCES(*sizes), .root = root);
        BUILD(DUMPI_Allreduce, allreduce, REDUCES(own));
        BUILD(DUMPI_Scan, scan, REDUCES(own));
        BUILD(DUMPI_Exscan, exscan, REDUCES(own));
        BUILD(DUMPI_Allgather, allgather, EXCHANGES(own));
        BUILD(DUMPI_Alltoall, alltoall, EXCHANGES(own / size));
        BUILD(DUMPI_Reduce_scatter, reduce_scatter, .datatype = DUMPI_BYTE, .op = DUMPI_SUM,
              .commsize = size, .recvcounts = sizes);
        BUILD(DUMPI_Allgatherv, allgatherv, SENDS(own), .commsize = size, .recvcounts = sizes,
              .displs = starts);
        BUILD(DUMPI_Gatherv, gatherv, SENDS(own), .commsize = size, .recvcounts = sizes,
              .displs = starts, .commrank = rank, .root = root);
        BUILD(DUMPI_Scatterv, scatterv, .sendtype = DUMPI_BYTE, .recvtype = DUMPI_BYTE,
              .recvcount = CORTEX_UNKNOWN, .commrank = rank, .root = root);
        BUILD(DUMPI_Alltoallv, alltoallv, .sendtype = DUMPI_BYTE, .recvtype = DUMPI_BYTE);
    default:
        return cx_cali_fail(&call->file, "mpi.function does not say which collective this is");
    }
}
