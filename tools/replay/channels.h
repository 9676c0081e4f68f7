/* The messages with one sender, receiver and tag. They arrive in order, so both ends can number
 * them alike, and agree on which of them a cut keeps. */
#ifndef CX_TOOLS_REPLAY_CHANNELS_H
#define CX_TOOLS_REPLAY_CHANNELS_H

#include "tools/common/hash.h"
#include "tools/writers/writer.h"

struct channel {
    struct channel_key {
        int sender, receiver, tag;
    } key;
    int64_t seen[RECEIVE + 1]; /* by direction */
    struct cut {
        int64_t before_from, before_until; /* how many were sent before each end of the window */
    } cut;
    UT_hash_handle hh;
};

static inline struct channel_key key_of(int rank, const struct message *message)
{
    return message->direction == SEND ? (struct channel_key){rank, message->peer, message->tag}
                                      : (struct channel_key){message->peer, rank, message->tag};
}

/* An empty table is NULL. The first gives NULL for a channel that is not there, and the second
 * adds it. */
struct channel *find_channel(struct channel *table, struct channel_key key);
struct channel *channel_at(struct channel **table, struct channel_key key);

void free_channels(struct channel **table);

#endif
