/* Collectives and communicator constructors in one form, for those who write algorithms.
 *
 * A description holds what MPI itself would act on: ignored arguments are replaced from the other
 * side of the call, and counts that the tracer lost come from the other ranks' files. */
#ifndef CORTEX_COLLECTIVE_H
#define CORTEX_COLLECTIVE_H

#include <cortex/comm.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The data that goes to, or comes from, each rank. */
typedef struct cortex_blocks {
    int64_t count;        /* elements, unless there are `counts` */
    int64_t size;         /* bytes per element, unless there are `sizes` */
    const int *counts;    /* by rank */
    const int64_t *sizes; /* by rank */
} cortex_blocks;

static inline int64_t cortex_block_count(const cortex_blocks *blocks, int rank)
{
    return blocks->counts ? blocks->counts[rank] : blocks->count;
}

static inline int64_t cortex_block_bytes(const cortex_blocks *blocks, int rank)
{
    return cortex_block_count(blocks, rank) * (blocks->sizes ? blocks->sizes[rank] : blocks->size);
}

/* Roots on an intercommunicator, for the root itself and for the rest of its group. */
#define CORTEX_ROOT_HERE (-3)
#define CORTEX_ROOT_NEARBY (-2)

typedef struct cortex_collective {
    dumpi_function function;
    const cortex_comm *comm;
    bool rooted;
    int root;

    /* Where a rank has one set of counts to go by, as in a reduction or a gather, both hold it. */
    cortex_blocks send, recv;
    int64_t recv_extent; /* of MPI_Allgatherv's type; may be CORTEX_UNKNOWN */
    bool in_place;       /* told for the all-to-all calls only, where the trace shows it */

    dumpi_op op;
    bool predefined_op, commutative;

    /* For constructors: the result, which is NULL on a rank that was left out. MPI_Intercomm_create
     * has its leader in `root`. MPI_Comm_create on an intercommunicator has the sizes of the two
     * groups in `send.count` and `recv.count`. */
    const cortex_comm *made;
    const cortex_comm *bridge; /* MPI_Intercomm_create's peer communicator, on the leader */
    int remote_leader;         /* a rank of `bridge` */
    bool reorder;              /* a topology that lets MPI change the ranks */
    bool dimensionless;        /* a grid of no dimensions */
} cortex_collective;

/* Those of the one count that the call names, or of all its counts. */
static inline int64_t cortex_collective_bytes(const cortex_collective *call)
{
    bool remote = call->comm->remote_size > 0 && call->function != DUMPI_Reduce_scatter;
    int blocks = !call->send.counts ? 1 : remote ? call->comm->remote_size : call->comm->size;
    int64_t bytes = 0;

    for (int i = 0; i < blocks; i++)
        bytes += cortex_block_bytes(&call->send, i);
    return bytes;
}

/* Describes a call of the current record, until the next description. Returns NULL where the files
 * cannot tell enough; the stream has then failed, unless it is partial. */
const cortex_collective *cortex_describe_collective(cortex_dumpi_profile *profile,
                                                    dumpi_function function, const void *prm);

#ifdef __cplusplus
}
#endif

#endif
