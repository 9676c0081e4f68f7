/* The recorded arguments of the 16 collectives, in one struct. */
#ifndef CX_JOB_ARGUMENTS_H
#define CX_JOB_ARGUMENTS_H

#include "stream/reader.h"

struct cx_recorded_side {
    const int *counts; /* NULL where the tracer left them out */
    const dumpi_datatype *types;
    int count;
    dumpi_datatype type;
    bool varies; /* then there is a count per rank */
};

/* A call with one count and type has them on both sides. */
struct cx_recorded {
    struct cx_recorded_side send, recv;
    int length; /* of the arrays */
    int root;
    dumpi_comm comm;
    dumpi_op op;
    bool rooted, reduces;
};

/* For a constructor, only `comm` is set: to the parent. */
struct cx_recorded cx_recorded_collective(dumpi_function function, const void *arguments);

/* The trace holds the library's own constants: MPI_ROOT is -3 in MPICH and -4 in Open MPI, and
 * MPI_PROC_NULL is -1 and -2. */
static inline int cx_inter_root(int recorded)
{
    return recorded >= 0 ? recorded : recorded <= -3 ? CORTEX_ROOT_HERE : CORTEX_ROOT_NEARBY;
}

/* On an intercommunicator the tracer drops the root's counts, and cuts arrays to the size of the
 * local group. This tells which sides of a call it has lost. */
enum { CX_LOST_SEND = 1, CX_LOST_RECV = 2 };
unsigned cx_lost_sides(dumpi_function function, const struct cx_recorded *call,
                       const cortex_comm *comm);

#endif
