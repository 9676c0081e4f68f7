/* Feeding a writer one rank from the library's callbacks. */
#ifndef CX_TOOLS_REPLAY_FEED_H
#define CX_TOOLS_REPLAY_FEED_H

#include "tools/replay/channels.h"

/* Which stream is fed, and what part of it. */
struct diet {
    const libundumpi_callbacks *translation;
    int64_t from, until; /* nanoseconds since each rank's start */
    double compute_scale;
    int min_bytes;
    struct channel *surveyed; /* see window.h; the caller frees them */
};

static inline struct diet whole_diet(const libundumpi_callbacks *translation)
{
    return (struct diet){translation, INT64_MIN, INT64_MAX, .compute_scale = 1};
}

static inline bool has_window(const struct diet *diet)
{
    return diet->from != INT64_MIN || diet->until != INT64_MAX;
}

/* What is the same for all ranks. */
struct feeding {
    const struct writer *writer;
    const struct diet *diet;
    cortex_callbacks callbacks;
    bool leaves_ranks_out; /* those that are not selected come too, and are empty */
    bool shows_progress;
};

void prepare_feeding(struct feeding *feeding, const struct writer *writer, const struct diet *diet,
                     bool leaves_ranks_out);

struct progress {
    bool shown;
    int ranks_done, ranks;
};

/* Feeds `replay->rank`. Threads may do so at once, each with a replay of its own. */
void feed_rank(const struct feeding *feeding, struct replay *replay, struct progress progress);

#endif
