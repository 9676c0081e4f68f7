/* The call trace of all ranks. Unless events are wanted, ranks are added up side by side, and then
 * delivered in their order. Those that are not selected are read too, so that the nodes are always
 * numbered alike. */
#include "readers/blprof/walk.h"
#include "support/text.h"

#include <cortex/log.h>

#include <limits.h>

static void clear_walk(void *slot)
{
    struct cx_bl_walk *walk = slot;

    cx_text_free(walk->error);
    free(walk->paths.items);
    cx_arena_free(&walk->arena);
}

/* `first` is the walk of location 0, before it has begun. */
static void begin_walk(size_t location, void *slot, void *first)
{
    struct cx_bl_walk *walk = slot;

    clear_walk(walk);
    *walk = *(const struct cx_bl_walk *)first;
    walk->location = (int)location;
    walk->rank += walk->location;
}

static void tally_rank(size_t location, void *walk, void *first)
{
    begin_walk(location, walk, first);
    cx_bl_tally_calls(walk);
}

static void deliver_tallies(const struct cx_bl_walk *walk, struct cx_profile *profile)
{
    CX_EACH (path, walk->paths) {
        if (!cx_goes_on(profile) ||
            (*path)->tally.calls == 0) /* only a damaged record's has none */
            break;
        cx_bl_define_path(profile, *path);
        cx_deliver_tally(profile, &(*path)->tally);
    }
}

static void deliver_rank(struct cx_bl_walk *walk, struct cx_profile *profile, bool as_events,
                         struct cx_bl_doubts *doubts)
{
    if (as_events)
        cx_bl_play_calls(walk, profile);
    else if (!walk->exhausted)
        deliver_tallies(walk, profile);
    doubts->unfinished += walk->doubts.unfinished;
    doubts->crossed += walk->doubts.crossed;
    doubts->merged += walk->doubts.merged;
    if (walk->exhausted)
        cx_profile_out_of_memory(profile);
    else if (walk->error)
        cx_profile_fail(profile, cx_text("%s", walk->error));
}

static void tell(const struct cx_bl_folder *folder, int64_t count, const char *what)
{
    if (count > 0 && !folder->told_of_calls)
        cortex_log(CORTEX_LOG_NOTICE, "%s: %lld %s", folder->path, (long long)count, what);
}

void cx_bl_deliver_calls(struct cx_bl_folder *folder, struct cx_profile *profile,
                         struct cx_bl_span span)
{
    struct cx_bl_walk first = {.folder = folder, .rank = span.first};
    struct cx_bl_doubts doubts = {0};
    bool as_events = cx_needs_events(profile);
    struct cx_ahead *ahead = cx_prepare_ahead(
        profile, as_events ? 1 : INT_MAX,
        (struct cx_pieces){(size_t)span.count, sizeof(struct cx_bl_walk), 4,
                           as_events ? begin_walk : tally_rank, clear_walk, &first});

    for (struct cx_bl_walk *walk; cx_goes_on(profile) && (walk = cx_ahead_next(ahead));) {
        deliver_rank(walk, profile, as_events, &doubts);
        cx_profile_progress(profile, (walk->location + 1.0) / span.count);
    }
    cx_ahead_end(ahead);
    if (span.alone)
        return;
    tell(folder, doubts.unfinished,
         "calls have no recorded duration, and are taken to end with their last child");
    tell(folder, doubts.crossed,
         "calls are cut short to fit the tree, as timers were stopped out of order");
    tell(folder, doubts.merged, "records stand for several calls, and count as one visit each");
    folder->told_of_calls = true;
}
