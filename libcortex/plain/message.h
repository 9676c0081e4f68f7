/* One direction of a point-to-point call, on its way into the plain stream. */
#ifndef CX_PLAIN_MESSAGE_H
#define CX_PLAIN_MESSAGE_H

#include "stream/reader.h"

/* What a message needs of its communicator. It stays valid after MPI_Comm_free. */
struct cx_route {
    const int *peers; /* world ranks; NULL if ranks are world ranks already */
    int size;
    int comm; /* its number; CORTEX_UNKNOWN if the peers are not known */
    int context;
};

struct cx_message {
    bool sending;
    bool synchronous, buffered;
    int peer, tag; /* first as recorded, and then as delivered */
    int count;
    dumpi_datatype datatype;
    int64_t bytes; /* or CORTEX_UNKNOWN */
    struct cx_route route;
};

static inline int cx_world_rank(const struct cx_route *route, int rank)
{
    return route->peers ? route->peers[rank] : rank;
}

#endif
