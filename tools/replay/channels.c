#include "tools/replay/channels.h"

struct channel *find_channel(struct channel *table, struct channel_key key)
{
    struct channel *channel;

    HASH_FIND(hh, table, &key, sizeof key, channel);
    return channel;
}

struct channel *channel_at(struct channel **table, struct channel_key key)
{
    struct channel *channel = find_channel(*table, key);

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
