#include "tools/replay/channels.h"

#include "tools/common/command.h"

struct channel *channel_of(struct channel **table, int rank, const struct message *message)
{
    struct channel_key key;
    struct channel *channel;

    memset(&key, 0, sizeof key);
    key.sender = message->direction == SEND ? rank : message->peer;
    key.receiver = message->direction == SEND ? message->peer : rank;
    key.tag = message->tag;
    HASH_FIND(hh, *table, &key, sizeof key, channel);
    if (!channel) {
        channel = allocate(1, sizeof *channel);
        channel->key = key;
        HASH_ADD(hh, *table, key, sizeof key, channel);
    }
    return channel;
}

void free_channels(struct channel **table)
{
    struct channel *channel = *table;

    HASH_CLEAR(hh, *table);
    for (struct channel *next; channel; channel = next) {
        next = channel->hh.next;
        free(channel);
    }
}
