/* The messages with one sender, receiver and tag. They arrive in order, so both ends can number
 * them alike, and agree on which of them a cut keeps. */
#ifndef CX_TOOLS_REPLAY_CHANNELS_H
#define CX_TOOLS_REPLAY_CHANNELS_H

#include "tools/writers/writer.h"

#include <uthash.h>

struct channel {
    struct channel_key {
        int sender, receiver, tag;
    } key;
    int64_t seen[RECEIVE + 1];         /* by direction */
    bool surveyed;                     /* its sender was read, and so the next two are known */
    int64_t before_from, before_until; /* how many were sent before each end of the window */
    UT_hash_handle hh;
};

/* Finds or adds the channel of a message of `rank`. An empty table is NULL. */
struct channel *channel_of(struct channel **table, int rank, const struct message *message);

void free_channels(struct channel **table);

#endif
