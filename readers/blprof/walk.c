/* Every record passes through here, so the loop is compiled for each precision, with and without
 * events. The latest call stays off the stack until it has a child, which most never do. */
#include "readers/blprof/walk.h"

#include "readers/blprof/records.h"

#include <sys/param.h>

#define SELDOM(condition) __builtin_expect(condition, false)

enum { FUNCTION = 4, COUNT = 8, TIMES = 16 }; /* where the fields are, after the depth */

struct times {
    int64_t start, inclusive;
    double exclusive; /* in seconds, as it is seldom needed */
};

struct call {
    struct cx_bl_path *path;
    struct times recorded;
    int64_t entered; /* its start, or later, since time must not run backwards */
};

struct parent {
    struct call call;
    int64_t limit; /* the time by which its children have to end */
    int64_t in_children;
} __attribute__((aligned(16))); /* for a size that is a power of two */

/* What changes seldom. */
struct reading {
    struct cx_bl_walk *walk;
    struct cx_bl_cursor cursor;
    struct cx_index paths; /* by parent and function number */
    struct cx_bl_path run; /* stands above the outermost calls, and is first on the stack */
    CX_VECTOR(struct parent) stack;
};

/* What changes with each record. Only inlined functions see it, so it can live in registers. */
struct position {
    struct cx_profile *profile; /* NULL unless events are wanted */
    struct call latest;
    size_t open; /* calls, and also entries of the stack */
    int64_t now;
};

/* ---- Paths ---- */

void cx_bl_define_path(struct cx_profile *profile, struct cx_bl_path *path)
{
    path->tally.node = cx_child(profile, path->parent ? path->parent->tally.node : CORTEX_NONE,
                                cx_region_named(profile, path->name));
}

static struct cx_bl_path *add_path(struct reading *reading, const struct cx_bl_path *parent,
                                   const uint8_t *record)
{
    struct cx_bl_walk *walk = reading->walk;
    const struct cx_bl_rank *rank = &walk->folder->ranks[walk->rank];
    size_t function = (size_t)cx_bl_int(record + FUNCTION);

    if (function >= rank->functions.count || !rank->functions.items[function]) {
        cx_bl_refuse(&reading->cursor, cx_text("function %zu has no name", function));
        return NULL;
    }
    struct cx_bl_path *path = cx_arena_take(&walk->arena, sizeof *path);
    if (!path || !CX_RESERVE(reading->stack, (size_t)cx_bl_int(record) + 2) ||
        !CX_APPEND(walk->paths, path)) {
        walk->exhausted = true;
        return NULL;
    }
    *path = (struct cx_bl_path){.tally = CX_NO_CALLS,
                                .parent = parent == &reading->run ? NULL : parent,
                                .name = rank->functions.items[function],
                                .head = cx_bl_long(record)};
    path->tally.location = walk->location;
    path->tally.node = CORTEX_NONE;
    return path;
}

static CX_INLINE struct cx_bl_path **child_slot(struct cx_bl_path *parent, const uint8_t *record)
{
    return &parent->children[(uint32_t)cx_bl_int(record + FUNCTION) % CX_BL_LATEST_CHILDREN];
}

static CX_INLINE bool is_path_of(const struct cx_bl_path *path, const uint8_t *record)
{
    return path && path->head == cx_bl_long(record);
}

/* The path of a record that comes after a call of `latest`, or NULL on failure. The stack then has
 * room for its depth and the next. */
static __attribute__((noinline)) struct cx_bl_path *
find_path(struct reading *reading, struct cx_bl_path *latest, size_t open, const uint8_t *record)
{
    size_t depth = (size_t)cx_bl_int(record);

    if (depth > open) {
        cx_bl_refuse(&reading->cursor,
                     cx_text("a call has depth %d, but %zu calls are open", (int)depth, open));
        return NULL;
    }
    struct cx_bl_path *parent = reading->stack.items[depth].call.path;
    struct cx_key key = {(uintptr_t)parent, (uint64_t)cx_bl_int(record + FUNCTION)};
    struct cx_link **place = cx_index_find(&reading->paths, key);
    struct cx_bl_path *path = (struct cx_bl_path *)*place;
    if (!path && (path = add_path(reading, parent, record)))
        cx_index_add(&reading->paths, place, &path->link, key);
    return latest->follower = *child_slot(parent, record) = path;
}

/* ---- Calls ---- */

/* A call that returns also writes its times into the newest record, if that is of the same
 * function. The true time of that leaf is what its parent's times leave over. The calls from
 * `first` to `parent` are about to end with it. */
static CX_INLINE int64_t true_duration(const struct call *leaf, const struct parent *first,
                                       const struct parent *parent)
{
    const struct times *own = &leaf->recorded, *parents = &parent->call.recorded;

    for (const struct parent *above = first; above <= parent; above++)
        if (SELDOM(above->call.recorded.inclusive == own->inclusive) && own->inclusive != 0 &&
            above->call.recorded.exclusive == own->exclusive &&
            above->call.path->name == leaf->path->name)
            return parents->inclusive - cx_bl_nanoseconds(parents->exclusive) - parent->in_children;
    return own->inclusive;
}

/* A call without times ends with its last child. One is crossed if it outlives its parent, or
 * reaches into the next call, by more than rounding explains. */
static CX_INLINE void leave(struct reading *reading, struct position *at, const struct call *call,
                            int64_t duration, int64_t in_children, struct parent *parent,
                            int64_t next_start)
{
    int64_t end = call->recorded.start + duration, stop = MIN(end, MIN(parent->limit, next_start));

    if (SELDOM(call->recorded.inclusive == 0))
        reading->walk->doubts.unfinished++;
    else if (SELDOM(end - stop > 1000) && end - stop > 1000 + (stop >> 21))
        reading->walk->doubts.crossed++;
    at->now = MAX(at->now, stop);
    parent->in_children += at->now - call->entered;
    if (at->profile)
        cx_leave(at->profile, reading->walk->location, at->now);
    else
        cx_count_call(&call->path->tally, (uint64_t)(at->now - call->entered),
                      (uint64_t)in_children);
}

/* Ends the calls from `depth` on. */
static CX_INLINE void leave_calls(struct reading *reading, struct position *at, size_t depth,
                                  int64_t next_start)
{
    struct parent *stack = reading->stack.items, *last = &stack[at->open - 1];

    leave(reading, at, &at->latest, true_duration(&at->latest, &stack[depth + 1], last), 0, last,
          next_start);
    for (; last > &stack[depth]; last--)
        leave(reading, at, &last->call, last->call.recorded.inclusive, last->in_children, last - 1,
              next_start);
}

static CX_INLINE void push_latest(struct reading *reading, const struct position *at)
{
    const struct times *times = &at->latest.recorded;
    struct parent *parent = &reading->stack.items[at->open];
    int64_t limit = at->open > 0 ? parent[-1].limit : INT64_MAX;

    *parent = (struct parent){
        at->latest, times->inclusive ? MIN(limit, times->start + times->inclusive) : limit, 0};
}

/* Whether a time is from 0 to 2^28 seconds. Such reals are ordered as their bits are. */
static CX_INLINE bool is_usual(const uint8_t *field, size_t real_size)
{
    return real_size == sizeof(double) ? (uint64_t)cx_bl_long(field) < (1023 + UINT64_C(28)) << 52
                                       : (uint32_t)cx_bl_int(field) < (127 + UINT32_C(28)) << 23;
}

static CX_INLINE bool read_times(struct cx_bl_cursor *cursor, const uint8_t *record,
                                 size_t real_size, struct times *times)
{
    const uint8_t *inclusive = record + TIMES, *exclusive = inclusive + real_size,
                  *start = exclusive + real_size;
    int64_t checked;

    times->exclusive = cx_bl_real(exclusive, real_size);
    if (SELDOM(!is_usual(inclusive, real_size) || !is_usual(exclusive, real_size) ||
               !is_usual(start, real_size)))
        return cx_bl_time(cursor, inclusive, &times->inclusive) &&
               cx_bl_time(cursor, exclusive, &checked) && cx_bl_time(cursor, start, &times->start);
    times->inclusive = cx_bl_nanoseconds_from_zero(cx_bl_real(inclusive, real_size));
    times->start = cx_bl_nanoseconds_from_zero(cx_bl_real(start, real_size));
    return true;
}

static CX_INLINE bool take_record(struct reading *reading, struct position *at,
                                  const uint8_t *record, size_t real_size)
{
    struct parent *stack = reading->stack.items;
    size_t depth = (size_t)cx_bl_int(record);
    struct times times;

    stack[at->open].call.path = at->latest.path; /* so that finding the parent needs no branch */
    struct cx_bl_path *path =
        depth <= at->open ? *child_slot(stack[depth].call.path, record) : NULL;
    if (SELDOM(!is_path_of(path, record)) &&
        !is_path_of(path = at->latest.path->follower, record)) {
        if (cx_bl_int(record + FUNCTION) < 0) /* the placeholder that starts each block */
            return true;
        if (!(path = find_path(reading, at->latest.path, at->open, record)))
            return false;
    }
    if (!read_times(&reading->cursor, record, real_size, &times))
        return false;
    if (SELDOM(cx_bl_long(record + COUNT) != 1))
        reading->walk->doubts.merged++;
    if (depth == at->open)
        push_latest(reading, at);
    else
        leave_calls(reading, at, depth, times.start);
    at->open = depth + 1;
    at->now = MAX(at->now, times.start);
    at->latest = (struct call){path, times, at->now};
    if (!at->profile)
        return true;
    if (path->tally.node == CORTEX_NONE)
        cx_bl_define_path(at->profile, path);
    cx_enter(at->profile, reading->walk->location, path->tally.node, at->now);
    return cx_goes_on(at->profile);
}

static CX_INLINE bool take_buffer(struct reading *reading, struct position *at, size_t real_size)
{
    struct cx_input *input = &reading->cursor.input;
    const size_t size = (size_t)cx_bl_size_of(CX_BL_CALLS, (int)real_size);

    for (const uint8_t *record = input->at, *last = input->end - size; record <= last;
         record += size) {
        input->at = record + size;
        if (!take_record(reading, at, record, real_size))
            return false;
    }
    return true;
}

static CX_INLINE void walk_calls(struct cx_bl_walk *walk, struct cx_profile *profile,
                                 size_t real_size)
{
    struct reading reading = {walk, .cursor = cx_bl_start(walk->folder, walk->rank, CX_BL_CALLS)};
    struct position at = {profile, .latest.path = &reading.run, .now = INT64_MIN};

    walk->exhausted = !cx_index_grow(&reading.paths) || !CX_RESERVE(reading.stack, 1);
    while (!walk->exhausted && cx_bl_refill(&reading.cursor))
        if (!take_buffer(&reading, &at, real_size))
            break;
    if (at.open > 0)
        leave_calls(&reading, &at, 0, INT64_MAX);
    walk->error = cx_bl_finish(&reading.cursor);
    free(reading.paths.buckets);
    free(reading.stack.items);
}

void cx_bl_tally_calls(struct cx_bl_walk *walk)
{
    if (walk->folder->real_size == sizeof(double))
        walk_calls(walk, NULL, sizeof(double));
    else
        walk_calls(walk, NULL, sizeof(float));
}

void cx_bl_play_calls(struct cx_bl_walk *walk, struct cx_profile *profile)
{
    walk_calls(walk, profile, (size_t)walk->folder->real_size);
}
