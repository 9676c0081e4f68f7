/* MPI's order of matching: on one channel, the nth send meets the nth receive. An index holds what
 * has not met anything yet, which on each channel is either sends or receives. */
#ifndef CX_PLAIN_CHANNELS_H
#define CX_PLAIN_CHANNELS_H

#include "support/index.h"

/* A channel's postings form a ring, and the newest stands for them in the index. */
struct cx_posting {
    struct cx_link link;
    struct cx_posting *next;
    bool sending;
};

/* Neighbouring ranks mostly do alike, and so get neighbouring keys. */
static inline struct cx_key cx_channel(bool sending, int rank, int peer, int comm, int tag)
{
    int sender = sending ? rank : peer, receiver = sending ? peer : rank;
    return (struct cx_key){cx_word_of(sender - receiver, tag), cx_word_of(comm, receiver)};
}

/* Takes the oldest posting of the other direction off the channel at `place`; or gives NULL. */
static inline struct cx_posting *cx_take_partner(struct cx_index *channels, struct cx_link **place,
                                                 bool sending)
{
    struct cx_posting *newest = (struct cx_posting *)*place;

    if (!newest || newest->sending == sending)
        return nullptr;
    struct cx_posting *oldest = newest->next;
    if (oldest == newest)
        cx_index_remove(channels, place);
    else
        newest->next = oldest->next;
    return oldest;
}

/* For one that has found no partner there. */
static inline void cx_queue_up(struct cx_index *channels, struct cx_link **place, struct cx_key key,
                               struct cx_posting *posting, bool sending)
{
    struct cx_posting *before = (struct cx_posting *)*place;

    posting->sending = sending;
    posting->next = before ? before->next : posting;
    if (before) {
        before->next = posting;
        cx_index_remove(channels, place);
    }
    cx_index_add(channels, place, &posting->link, key);
}

#endif
