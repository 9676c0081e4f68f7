/* Feeding a writer from the library's callbacks. */
#ifndef CX_TOOLS_REPLAY_FEED_H
#define CX_TOOLS_REPLAY_FEED_H

#include "tools/replay/channels.h"

/* Which stream is fed, and what part of it. */
struct diet {
    const libundumpi_callbacks *translation;
    int64_t from, until; /* nanoseconds since each rank's start; INT64_MIN and INT64_MAX for all */
    double compute_scale;
    int min_bytes;
    struct channel *channels; /* NULL at first; the caller frees them */
};

/* A message belongs to the time when it is sent, and its receive goes with it, so that what remains
 * of a stream that runs still runs. If there is a window, this reads the source to learn which
 * messages are in it. Call it before ranks are selected. Returns whether it could. */
bool survey_window(struct diet *diet, cortex_source *source);

/* Returns whether all of the source was read and written. */
bool feed_writer(const struct writer *writer, struct replay *replay, struct diet *diet);

#endif
