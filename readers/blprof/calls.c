/* The call trace of all ranks. Unless events are wanted, threads add up parts of it side by side,
 * and the ranks are then delivered in their order. Those that are not selected are read too, so
 * that the nodes are always numbered alike. */
#include "readers/blprof/walk.h"
#include "support/text.h"

#include <cortex/log.h>
#include <cortex/parallel.h>

#include <sys/param.h>

enum { PARTS_PER_THREAD = 8, SHORTEST_PART = 1 << 13, MOST_STRETCHES = 32, SLOTS_PER_THREAD = 4 };

/* Some consecutive records of a rank. */
struct part {
    int location;
    int64_t first, end;
};

struct trace {
    const struct cx_bl_folder *folder;
    struct cx_bl_span span;
    CX_VECTOR(struct part) parts;
    struct cx_bl_nodes nodes;
    struct cx_bl_doubts doubts;
};

/* Of a part: the start of its rank's walk, or stretches. They may end before the part does. */
struct walks {
    struct cx_bl_walk items[MOST_STRETCHES];
    int count;
};

/* ---- Parts ---- */

/* As a real, since a damaged header may claim any number. */
static double records_of(const struct trace *trace, int location)
{
    double count = 0;

    CX_EACH (block, trace->folder->ranks[trace->span.first + location].blocks[CX_BL_TRACE])
        count += (double)block->records;
    return MIN(count, 0x1p60);
}

/* Only a rank that has much of all records is divided. */
static bool plan_parts(struct trace *trace, int threads)
{
    double total = 0;

    for (int location = 0; location < trace->span.count; location++)
        total += records_of(trace, location);
    double usual = MAX(total / PARTS_PER_THREAD / threads, SHORTEST_PART);
    for (int location = 0; location < trace->span.count; location++) {
        double records = records_of(trace, location);
        int count = threads > 1 ? MAX((int)(records / usual + 0.5), 1) : 1;
        int64_t length = (int64_t)records / count;

        for (int i = 0; i < count; i++) {
            struct part part = {location, i * length, i + 1 < count ? (i + 1) * length : CX_BL_ALL};
            if (!CX_APPEND(trace->parts, part))
                return false;
        }
    }
    return true;
}

static struct cx_bl_walk walk_from(const struct trace *trace, int location, int64_t first)
{
    return (struct cx_bl_walk){trace->folder, trace->span.first + location, location, first,
                               .next = first};
}

static void clear_walks(void *slot)
{
    struct walks *walks = slot;

    while (walks->count > 0)
        cx_bl_walk_free(&walks->items[--walks->count]);
}

static void tally_part(size_t index, void *slot, void *user)
{
    const struct trace *trace = user;
    const struct part *part = &trace->parts.items[index];
    struct walks *walks = slot;

    clear_walks(walks);
    for (int64_t next = part->first; next < part->end && walks->count < MOST_STRETCHES;) {
        struct cx_bl_walk *walk = &walks->items[walks->count++];

        *walk = walk_from(trace, part->location, next);
        cx_bl_tally_calls(walk, part->end);
        next = walk->next > next ? walk->next : part->end;
    }
}

/* What the stretches lack, the walk goes through itself. */
static void add_part(struct cx_bl_walk *walk, const struct part *part, struct walks *walks)
{
    for (int i = 0; i < walks->count; i++) {
        cx_bl_tally_calls(walk, walks->items[i].first);
        cx_bl_join(walk, &walks->items[i]);
    }
    cx_bl_tally_calls(walk, part->end);
}

/* ---- Ranks ---- */

static void deliver_tallies(const struct cx_bl_walk *walk, struct cx_bl_nodes *nodes)
{
    struct cx_profile *profile = nodes->profile;

    CX_EACH (path, walk->paths) {
        if (!cx_goes_on(profile) ||
            (*path)->tally.calls == 0) /* only a damaged record's has none */
            break;
        cx_bl_define_path(nodes, *path);
        cx_deliver_tally(profile, &(*path)->tally);
    }
}

static void finish_rank(struct trace *trace, struct cx_bl_walk *walk, struct cx_profile *profile)
{
    cx_bl_add_doubts(&trace->doubts, &walk->doubts);
    if (walk->exhausted)
        cx_profile_out_of_memory(profile);
    else if (walk->error)
        cx_profile_fail(profile, cx_text("%s", walk->error));
    cx_profile_progress(profile, (walk->location + 1.0) / trace->span.count);
    cx_bl_walk_free(walk);
}

static void tally_ranks(struct trace *trace, struct cx_profile *profile)
{
    int threads = trace->span.alone ? 1 : cortex_threads(profile->source);
    struct cx_ahead *ahead = nullptr;

    if (plan_parts(trace, threads))
        ahead =
            cx_prepare_ahead(profile, threads,
                             (struct cx_pieces){trace->parts.count, sizeof(struct walks),
                                                SLOTS_PER_THREAD, tally_part, clear_walks, trace});
    else
        cx_profile_out_of_memory(profile);
    for (size_t i = 0; i < trace->parts.count && cx_goes_on(profile); i++) {
        struct walks *walks = cx_ahead_next(ahead);
        struct cx_bl_walk walk = walks->items[--walks->count];

        while (trace->parts.items[i].end != CX_BL_ALL)
            add_part(&walk, &trace->parts.items[++i], cx_ahead_next(ahead));
        if (!walk.exhausted) {
            cx_bl_end_calls(&walk, nullptr);
            deliver_tallies(&walk, &trace->nodes);
        }
        finish_rank(trace, &walk, profile);
    }
    cx_ahead_end(ahead);
    free(trace->parts.items);
}

static void play_ranks(struct trace *trace, struct cx_profile *profile)
{
    for (int location = 0; location < trace->span.count && cx_goes_on(profile); location++) {
        struct cx_bl_walk walk = walk_from(trace, location, 0);

        cx_bl_play_calls(&walk, &trace->nodes);
        cx_bl_end_calls(&walk, &trace->nodes);
        finish_rank(trace, &walk, profile);
    }
}

static void tell(const struct cx_bl_folder *folder, int64_t count, const char *what)
{
    if (count > 0 && !folder->told_of_calls)
        cortex_log(CORTEX_LOG_NOTICE, "%s: %lld %s", folder->path, (long long)count, what);
}

void cx_bl_deliver_calls(struct cx_bl_folder *folder, struct cx_profile *profile,
                         struct cx_bl_span span)
{
    struct trace trace = {folder, span, .nodes.profile = profile};

    if (cx_needs_events(profile))
        play_ranks(&trace, profile);
    else
        tally_ranks(&trace, profile);
    cx_bl_nodes_free(&trace.nodes);
    if (span.alone)
        return;
    tell(folder, trace.doubts.unfinished,
         "calls have no recorded duration, and are taken to end with their last child");
    tell(folder, trace.doubts.crossed,
         "calls are cut short to fit the tree, as timers were stopped out of order");
    tell(folder, trace.doubts.merged,
         "records stand for several calls, and count as one visit each");
    folder->told_of_calls = true;
}
