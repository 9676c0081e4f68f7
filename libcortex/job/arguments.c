#include "job/arguments.h"

#include "job/comms.h"

static struct cx_recorded_side one(int count, dumpi_datatype type)
{
    return (struct cx_recorded_side){.count = count, .type = type};
}

static struct cx_recorded_side each(const int *counts, dumpi_datatype type,
                                    const dumpi_datatype *types)
{
    return (struct cx_recorded_side){
        .type = type, .varies = true, .counts = counts, .types = types};
}

#define SEND .send = one(a->sendcount, a->sendtype)
#define RECV .recv = one(a->recvcount, a->recvtype)
#define BOTH .send = one(a->count, a->datatype), .recv = one(a->count, a->datatype)
#define SENDS .send = each(a->sendcounts, a->sendtype, nullptr)
#define RECVS .recv = each(a->recvcounts, a->recvtype, nullptr)
#define LENGTH .length = a->commsize
#define ROOT .rooted = true, .root = a->root
#define OP .reduces = true, .op = a->op

#define CALL(number, type, ...)                                    \
    case number: {                                                 \
        const type *a = arguments;                                 \
        return (struct cx_recorded){.comm = a->comm, __VA_ARGS__}; \
    }

struct cx_recorded cx_recorded_collective(dumpi_function function, const void *arguments)
{
    switch (function) {
        CALL(DUMPI_Barrier, dumpi_barrier, .length = 0)
        CALL(DUMPI_Bcast, dumpi_bcast, BOTH, ROOT)
        CALL(DUMPI_Gather, dumpi_gather, SEND, RECV, ROOT)
        CALL(DUMPI_Gatherv, dumpi_gatherv, SEND, RECVS, LENGTH, ROOT)
        CALL(DUMPI_Scatter, dumpi_scatter, SEND, RECV, ROOT)
        CALL(DUMPI_Scatterv, dumpi_scatterv, SENDS, RECV, LENGTH, ROOT)
        CALL(DUMPI_Allgather, dumpi_allgather, SEND, RECV)
        CALL(DUMPI_Allgatherv, dumpi_allgatherv, SEND, RECVS, LENGTH)
        CALL(DUMPI_Alltoall, dumpi_alltoall, SEND, RECV)
        CALL(DUMPI_Alltoallv, dumpi_alltoallv, SENDS, RECVS, LENGTH)
        CALL(DUMPI_Alltoallw, dumpi_alltoallw, LENGTH,
             .send = each(a->sendcounts, DUMPI_DATATYPE_NULL, a->sendtypes),
             .recv = each(a->recvcounts, DUMPI_DATATYPE_NULL, a->recvtypes))
        CALL(DUMPI_Reduce, dumpi_reduce, BOTH, OP, ROOT)
        CALL(DUMPI_Allreduce, dumpi_allreduce, BOTH, OP)
        CALL(DUMPI_Reduce_scatter, dumpi_reduce_scatter, LENGTH, OP,
             .send = each(a->recvcounts, a->datatype, nullptr),
             .recv = each(a->recvcounts, a->datatype, nullptr))
        CALL(DUMPI_Scan, dumpi_scan, BOTH, OP)
        CALL(DUMPI_Exscan, dumpi_exscan, BOTH, OP)
    default:
        return (struct cx_recorded){.comm = cx_lineage_of(function, arguments).parent};
    }
}

unsigned cx_lost_sides(dumpi_function function, const struct cx_recorded *call,
                       const cortex_comm *comm)
{
    bool at_root = comm->remote_size > 0 && cx_inter_root(call->root) == CORTEX_ROOT_HERE;
    bool cut = comm->remote_size > 0 && comm->remote_size > call->length;

    switch (function) {
    case DUMPI_Gather:
    case DUMPI_Gatherv:
        return at_root ? CX_LOST_RECV : 0;
    case DUMPI_Scatter:
    case DUMPI_Scatterv:
        return at_root ? CX_LOST_SEND : 0;
    case DUMPI_Allgatherv:
        return cut ? CX_LOST_RECV : 0;
    case DUMPI_Alltoallv:
    case DUMPI_Alltoallw:
        return cut ? CX_LOST_SEND | CX_LOST_RECV : 0;
    default:
        return 0;
    }
}
