#include "tools/replay/window.h"

#include "tools/replay/crew.h"

struct counter {
    struct channel *channels; /* from the current rank */
};

static void count_send(struct replay *replay, const struct message *message)
{
    const struct diet *diet = replay->context;
    int64_t time = time_since_start(replay, message);

    if (message->direction != SEND)
        return;
    struct counter *counter = replay->state;
    struct channel *channel = channel_at(&counter->channels, key_of(replay->rank, message));
    channel->cut.before_from += time < diet->from;
    channel->cut.before_until += time < diet->until;
}

static void note_channels(struct replay *replay)
{
    struct counter *counter = replay->state;

    for (const struct channel *channel = counter->channels; channel; channel = channel->hh.next) {
        write_bytes(replay->out, &channel->key, sizeof channel->key);
        write_bytes(replay->out, &channel->cut, sizeof channel->cut);
    }
    free_channels(&counter->channels);
}

bool survey_window(const struct replay *model, struct diet *diet)
{
    static const struct writer writer = {
        .state_size = sizeof(struct counter), .message = count_send, .end_rank = note_channels};
    struct diet all = whole_diet(diet->translation);
    struct replay replay = *model;
    cortex_parcel notes;

    if (!has_window(diet))
        return true;
    replay.context = diet;
    bool complete = take_notes(&writer, &replay, &all, &notes);
    for (cortex_parcel rest = notes; rest.size > 0;) {
        struct channel_key key;
        read_bytes(&rest, &key, sizeof key);
        read_bytes(&rest, &channel_at(&diet->surveyed, key)->cut, sizeof(struct cut));
    }
    free((void *)notes.data);
    return complete;
}
