/* One direction of a point-to-point call, on its way into the plain stream. */
#ifndef CX_PLAIN_MESSAGE_H
#define CX_PLAIN_MESSAGE_H

#include "job/comms.h"

struct cx_message {
    bool sending;
    bool synchronous, buffered;
    int peer, tag; /* first as recorded, and then as delivered */
    int count;
    dumpi_datatype datatype;
    int64_t bytes; /* or CORTEX_UNKNOWN */
    int comm;      /* its number */
};

#endif
