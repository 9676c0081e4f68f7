/* The nonblocking messages of a rank that have not been waited for. */
#ifndef CX_TOOLS_REPLAY_PENDING_H
#define CX_TOOLS_REPLAY_PENDING_H

#include "tools/writers/writer.h"

/* A zeroed one is empty. */
struct pending {
    struct message *slots;  /* a free one has no request */
    dumpi_request *numbers; /* of those */
    uint32_t count, room;
    struct message *completed; /* has room for all */
};

void add_pending(struct pending *pending, const struct message *message);

/* Moves the messages of these requests to `completed`, and gives their number. A request that was
 * never added is passed over. */
int complete_pending(struct pending *pending, const dumpi_request *requests, int count);

void clear_pending(struct pending *pending);

#endif
