/* The call trace of all ranks. Unless events are wanted, ranks are added up side by side, and then
 * delivered in their order. Those that are not selected are read too, so that the nodes are always
 * numbered alike. */
#include "readers/blprof/walk.h"
#include "support/text.h"

#include <cortex/log.h>
#include <cortex/parallel.h>

#include <sys/param.h>

enum { RANKS_AT_ONCE = 64 };

static void tally_rank(int index, int thread, void *walks)
{
    (void)thread;
    cx_bl_tally_calls((struct cx_bl_walk *)walks + index);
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
    if (!cx_goes_on(profile))
        return;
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
    cx_profile_progress(profile, (walk->rank + 1.0) / walk->folder->run.size);
}

static void tell(const struct cx_bl_folder *folder, int64_t count, const char *what)
{
    if (count > 0 && !folder->told_of_calls)
        cortex_log(CORTEX_LOG_NOTICE, "%s: %lld %s", folder->path, (long long)count, what);
}

void cx_bl_deliver_calls(struct cx_bl_folder *folder, struct cx_profile *profile)
{
    struct cx_bl_walk walks[RANKS_AT_ONCE];
    struct cx_bl_doubts doubts = {0};
    bool as_events = cx_needs_events(profile);

    for (int first = 0; first < folder->run.size && cx_goes_on(profile); first += RANKS_AT_ONCE) {
        int count = MIN(folder->run.size - first, RANKS_AT_ONCE);
        for (int i = 0; i < count; i++)
            walks[i] = (struct cx_bl_walk){.folder = folder, .rank = first + i};
        if (!as_events)
            cortex_in_parallel(cortex_threads(profile->source), count, tally_rank, walks);
        for (struct cx_bl_walk *walk = walks; walk < walks + count; walk++) {
            deliver_rank(walk, profile, as_events, &doubts);
            cx_text_free(walk->error);
            free(walk->paths.items);
            cx_arena_free(&walk->arena);
        }
    }
    tell(folder, doubts.unfinished,
         "calls have no recorded duration, and are taken to end with their last child");
    tell(folder, doubts.crossed,
         "calls are cut short to fit the tree, as timers were stopped out of order");
    tell(folder, doubts.merged, "records stand for several calls, and count as one visit each");
    folder->told_of_calls = true;
}
