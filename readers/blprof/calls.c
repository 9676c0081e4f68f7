/* The call trace. It has a record for each call, in the order of entry, with its depth. */
#include "readers/blprof/records.h"
#include "stream/profile.h"

#include <cortex/log.h>

#include <sys/param.h>

enum { CACHED_NODES = 1 << 12 };

struct call {
    int function, node;
    int64_t start, inclusive, exclusive; /* as recorded */
    int64_t limit;                       /* the time by which it has to end */
    int64_t unexplained;                 /* its time in children that have not come yet */
};

struct walk {
    struct cx_profile *profile;
    struct cx_bl_cursor cursor;
    CX_VECTOR(struct call) open;
    int64_t unfinished, crossed, merged;

    /* It saves most calls the two hash lookups by name and by parent. */
    struct cached_node {
        const char *name;
        int parent, node;
    } cache[CACHED_NODES];
};

static inline int node_for(struct walk *walk, int parent, int function, const char *name)
{
    struct cached_node *cached =
        &walk->cache[((unsigned)parent * 61 + (unsigned)function) % CACHED_NODES];

    if (cached->name != name || cached->parent != parent)
        *cached = (struct cached_node){
            name, parent, cx_child(walk->profile, parent, cx_region_named(walk->profile, name))};
    return cached->node;
}

/* A call that returns also writes its times into the newest record, if that is of the same
 * function. The true time of that leaf is what its parent's times leave over. The calls from
 * `depth` on are about to end. */
static inline void repair_recursion(struct walk *walk, size_t depth)
{
    struct call *leaf = &walk->open.items[walk->open.count - 1];

    for (const struct call *above = &walk->open.items[depth]; above < leaf; above++) {
        if (above->function == leaf->function && above->inclusive == leaf->inclusive &&
            above->exclusive == leaf->exclusive) {
            leaf->inclusive += leaf[-1].unexplained;
            leaf->limit = MIN(leaf->limit, leaf->start + leaf->inclusive);
            return;
        }
    }
}

/* Whether a call outlives its limit by more than rounding explains. */
static inline bool is_crossed(const struct call *call, int64_t stop)
{
    return call->start + call->inclusive - stop > 1000 + (stop >> 21);
}

/* Ends the calls from `depth` on. One without times ends with its last child. */
static inline void leave_calls(struct walk *walk, size_t depth, int64_t next_start)
{
    if (!walk->open.items)
        return;
    if (walk->open.count > depth + 1)
        repair_recursion(walk, depth);
    while (walk->open.count > depth) {
        const struct call *call = &walk->open.items[--walk->open.count];
        int64_t stop = call->inclusive ? MIN(call->limit, next_start) : call->start;
        walk->unfinished += call->inclusive == 0;
        walk->crossed += is_crossed(call, stop);
        cx_leave(walk->profile, walk->cursor.rank, stop);
    }
}

static inline bool enter_call(struct walk *walk, struct call call, const char *name)
{
    int above = CORTEX_NONE;

    call.limit = call.inclusive ? call.start + call.inclusive : INT64_MAX;
    call.unexplained = call.inclusive - call.exclusive;
    if (walk->open.count > 0) {
        struct call *parent = &walk->open.items[walk->open.count - 1];
        above = parent->node;
        call.limit = MIN(call.limit, parent->limit);
        if (parent->unexplained >= 0)
            parent->unexplained -= llabs(call.inclusive);
    }
    call.node = node_for(walk, above, call.function, name);
    cx_enter(walk->profile, walk->cursor.rank, call.node, call.start);
    return CX_APPEND(walk->open, call) || cx_profile_out_of_memory(walk->profile);
}

static inline bool take_record(struct walk *walk, const struct cx_bl_rank *rank,
                               const uint8_t *record)
{
    struct cx_bl_cursor *cursor = &walk->cursor;
    const uint8_t *times = record + 16;
    size_t real_size = (size_t)cursor->folder->real_size;
    int depth = cx_bl_int(record);
    struct call call = {.function = cx_bl_int(record + 4)};

    if (call.function < 0) /* the placeholder that starts each block */
        return true;
    if ((size_t)call.function >= rank->functions.count || !rank->functions.items[call.function])
        return cx_bl_refuse(cursor, cx_text("function %d has no name", call.function));
    if ((size_t)depth > walk->open.count)
        return cx_bl_refuse(cursor, cx_text("a call has depth %d, but %zu calls are open", depth,
                                            walk->open.count));
    if (!cx_bl_time(cursor, times, &call.inclusive) ||
        !cx_bl_time(cursor, times + real_size, &call.exclusive) ||
        !cx_bl_time(cursor, times + 2 * real_size, &call.start))
        return false;
    walk->merged += cx_bl_long(record + 8) != 1;
    leave_calls(walk, (size_t)depth, call.start);
    return enter_call(walk, call, rank->functions.items[call.function]);
}

static void walk_rank(struct walk *walk, const struct cx_bl_folder *folder, int rank)
{
    const uint8_t *record;

    walk->cursor = cx_bl_start(folder, rank, CX_BL_CALLS);
    while (cx_goes_on(walk->profile) && (record = cx_bl_next(&walk->cursor)))
        if (!take_record(walk, &folder->ranks[rank], record))
            break;
    leave_calls(walk, 0, INT64_MAX);
    if (cx_bl_finish(&walk->cursor))
        cx_profile_fail(walk->profile, walk->cursor.error);
}

static void tell(const struct cx_bl_folder *folder, int64_t count, const char *what)
{
    if (count > 0 && !folder->told_of_calls)
        cortex_log(CORTEX_LOG_NOTICE, "%s: %lld %s", folder->path, (long long)count, what);
}

/* Ranks that are not selected are read too, so that the nodes are always numbered alike. */
void cx_bl_deliver_calls(struct cx_bl_folder *folder, struct cx_profile *profile)
{
    struct walk *walk = calloc(1, sizeof *walk);

    if (!walk) {
        cx_profile_out_of_memory(profile);
        return;
    }
    walk->profile = profile;
    for (int rank = 0; rank < folder->run.size && cx_goes_on(profile); rank++) {
        walk_rank(walk, folder, rank);
        cx_profile_progress(profile, (rank + 1.0) / folder->run.size);
    }
    tell(folder, walk->unfinished,
         "calls have no recorded duration, and are taken to end with their last child");
    tell(folder, walk->crossed,
         "calls are cut short to fit the tree, as timers were stopped out of order");
    tell(folder, walk->merged, "records stand for several calls, and count as one visit each");
    folder->told_of_calls = true;
    free(walk->open.items);
    free(walk);
}
