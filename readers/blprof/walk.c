/* Every record passes through here, so the loop is compiled for each precision, with and without
 * events. The latest call stays off the stack until it has a child, which most never do. */
#include "readers/blprof/walk.h"

#include "readers/blprof/records.h"

#include <sys/param.h>

enum { FUNCTION = 4, COUNT = 8, TIMES = 16 }; /* where the fields are, after the depth */

/* A stretch has to fill the stack up to its depth. */
enum { DEEPEST_STRETCH = 4096 };

struct [[gnu::aligned(16)]] cx_bl_parent { /* for a size that is a power of two */
    struct cx_bl_call call;
    int64_t limit; /* the time by which its children have to end */
    int64_t in_children;
};

/* Only inlined functions see it, so it can live in registers. */
struct reading {
    struct cx_bl_walk *walk;
    struct cx_bl_cursor *cursor;
    struct cx_bl_nodes *nodes; /* NULL unless events are wanted */
    struct cx_bl_position at;
};

/* ---- Paths ---- */

void cx_bl_define_path(struct cx_bl_nodes *nodes, struct cx_bl_path *path)
{
    path->tally.node =
        cx_bl_node(nodes, path->parent ? path->parent->tally.node : CORTEX_NONE, path->function);
}

/* For a record whose function has a name, or its head. The stack then has room for its depth and
 * the next. NULL when memory runs out. */
static struct cx_bl_path *obtain_path(struct cx_bl_walk *walk, struct cx_bl_path *parent,
                                      const uint8_t *record)
{
    int function = cx_bl_int(record + FUNCTION);
    struct cx_key key = {(uintptr_t)parent, (uint64_t)function};
    struct cx_link **place = cx_index_find(&walk->index, key);

    if (*place)
        return (struct cx_bl_path *)*place;
    struct cx_bl_path *path = cx_arena_take(&walk->arena, sizeof *path);
    if (!path || !CX_RESERVE(walk->stack, (size_t)cx_bl_int(record) + 2) ||
        !CX_APPEND(walk->paths, path)) {
        walk->exhausted = true;
        return nullptr;
    }
    *path =
        (struct cx_bl_path){.tally = CX_NO_CALLS,
                            .parent = parent == walk->root ? nullptr : parent,
                            .function = walk->folder->ranks[walk->rank].functions.items[function],
                            .head = cx_bl_long(record)};
    path->tally.location = walk->location;
    path->tally.node = CORTEX_NONE;
    cx_index_add(&walk->index, place, &path->link, key);
    return path;
}

CX_INLINE struct cx_bl_path **child_slot(struct cx_bl_path *parent, const uint8_t *record)
{
    return &parent->children[(uint32_t)cx_bl_int(record + FUNCTION) % CX_BL_LATEST_CHILDREN];
}

CX_INLINE bool is_path_of(const struct cx_bl_path *path, const uint8_t *record)
{
    return path && path->head == cx_bl_long(record);
}

/* The path of a record that comes after a call of `latest`. NULL on failure, and at the end of a
 * stretch. */
[[gnu::noinline]] static struct cx_bl_path *find_path(struct cx_bl_walk *walk,
                                                      struct cx_bl_cursor *cursor,
                                                      struct cx_bl_path *latest, size_t open,
                                                      const uint8_t *record)
{
    const struct cx_bl_rank *rank = &walk->folder->ranks[walk->rank];
    size_t depth = (size_t)cx_bl_int(record), function = (size_t)cx_bl_int(record + FUNCTION);

    if (depth > open)
        cx_bl_refuse(cursor,
                     cx_text("a call has depth %d, but %zu calls are open", (int)depth, open));
    else if (function >= rank->functions.count || !rank->functions.items[function])
        cx_bl_refuse(cursor, cx_text("function %zu has no name", function));
    if (cursor->error || depth < walk->depth)
        return nullptr;
    struct cx_bl_path *parent = walk->stack.items[depth].call.path;
    return latest->follower = *child_slot(parent, record) = obtain_path(walk, parent, record);
}

/* ---- Calls ---- */

/* A call that returns also writes its times into the newest record, if that is of the same
 * function. The true time of that leaf is what its parent's times leave over. The calls from
 * `first` to `parent` are about to end with it. */
CX_INLINE int64_t true_duration(const struct cx_bl_call *leaf, const struct cx_bl_parent *first,
                                const struct cx_bl_parent *parent)
{
    const struct cx_bl_times *own = &leaf->recorded, *parents = &parent->call.recorded;

    for (const struct cx_bl_parent *above = first; above <= parent; above++)
        if (CX_SELDOM(above->call.recorded.inclusive == own->inclusive) && own->inclusive != 0 &&
            above->call.recorded.exclusive == own->exclusive &&
            above->call.path->function == leaf->path->function)
            return parents->inclusive - cx_bl_nanoseconds(parents->exclusive) - parent->in_children;
    return own->inclusive;
}

/* A call without times ends with its last child. One is crossed if it outlives its parent, or
 * reaches into the next call, by more than rounding explains. */
CX_INLINE void leave(struct reading *reading, const struct cx_bl_call *call, int64_t duration,
                     int64_t in_children, struct cx_bl_parent *parent, int64_t next_start)
{
    struct cx_bl_position *at = &reading->at;
    int64_t end = call->recorded.start + duration, stop = MIN(end, MIN(parent->limit, next_start));

    if (CX_SELDOM(call->recorded.inclusive == 0))
        reading->walk->doubts.unfinished++;
    else if (CX_SELDOM(end - stop > 1000) && end - stop > 1000 + (stop >> 21))
        reading->walk->doubts.crossed++;
    at->now = MAX(at->now, stop);
    parent->in_children += at->now - call->entered;
    if (reading->nodes)
        cx_leave(reading->nodes->profile, reading->walk->location, at->now);
    else
        cx_count_call(&call->path->tally, (uint64_t)(at->now - call->entered),
                      (uint64_t)in_children);
}

/* Ends the calls from `depth` on. */
CX_INLINE void leave_calls(struct reading *reading, size_t depth, int64_t next_start)
{
    struct cx_bl_position *at = &reading->at;
    struct cx_bl_parent *stack = reading->walk->stack.items, *last = &stack[at->open - 1];

    leave(reading, &at->latest, true_duration(&at->latest, &stack[depth + 1], last), 0, last,
          next_start);
    for (; last > &stack[depth]; last--)
        leave(reading, &last->call, last->call.recorded.inclusive, last->in_children, last - 1,
              next_start);
}

CX_INLINE void push_latest(struct reading *reading)
{
    const struct cx_bl_position *at = &reading->at;
    const struct cx_bl_times *times = &at->latest.recorded;
    struct cx_bl_parent *parent = &reading->walk->stack.items[at->open];
    int64_t limit = at->open > 0 ? parent[-1].limit : INT64_MAX;

    *parent = (struct cx_bl_parent){
        at->latest, times->inclusive ? MIN(limit, times->start + times->inclusive) : limit, 0};
}

/* Whether a time is from 0 to 2^28 seconds. Such reals are ordered as their bits are. */
CX_INLINE bool is_usual(const uint8_t *field, size_t real_size)
{
    return real_size == sizeof(double) ? (uint64_t)cx_bl_long(field) < (1023 + UINT64_C(28)) << 52
                                       : (uint32_t)cx_bl_int(field) < (127 + UINT32_C(28)) << 23;
}

CX_INLINE bool read_times(struct cx_bl_cursor *cursor, const uint8_t *record, size_t real_size,
                          struct cx_bl_times *times)
{
    const uint8_t *inclusive = record + TIMES, *exclusive = inclusive + real_size,
                  *start = exclusive + real_size;
    int64_t checked;

    times->exclusive = cx_bl_real(exclusive, real_size);
    if (CX_SELDOM(!is_usual(inclusive, real_size) || !is_usual(exclusive, real_size) ||
                  !is_usual(start, real_size)))
        return cx_bl_time(cursor, inclusive, &times->inclusive) &&
               cx_bl_time(cursor, exclusive, &checked) && cx_bl_time(cursor, start, &times->start);
    times->inclusive = cx_bl_nanoseconds_from_zero(cx_bl_real(inclusive, real_size));
    times->start = cx_bl_nanoseconds_from_zero(cx_bl_real(start, real_size));
    return true;
}

CX_INLINE bool take_record(struct reading *reading, const uint8_t *record, size_t real_size)
{
    struct cx_bl_position *at = &reading->at;
    struct cx_bl_parent *stack = reading->walk->stack.items;
    size_t depth = (size_t)cx_bl_int(record);
    struct cx_bl_times times;

    stack[at->open].call.path = at->latest.path; /* so that finding the parent needs no branch */
    struct cx_bl_path *path =
        depth <= at->open ? *child_slot(stack[depth].call.path, record) : nullptr;
    if (CX_SELDOM(!is_path_of(path, record)) &&
        !is_path_of(path = at->latest.path->follower, record)) {
        if (cx_bl_int(record + FUNCTION) < 0) /* the placeholder that starts each block */
            return true;
        if (!(path = find_path(reading->walk, reading->cursor, at->latest.path, at->open, record)))
            return false;
    }
    if (!read_times(reading->cursor, record, real_size, &times))
        return false;
    if (CX_SELDOM(cx_bl_long(record + COUNT) != 1))
        reading->walk->doubts.merged++;
    if (depth == at->open)
        push_latest(reading);
    else
        leave_calls(reading, depth, times.start);
    at->open = depth + 1;
    at->now = MAX(at->now, times.start);
    at->latest = (struct cx_bl_call){path, times, at->now};
    if (!reading->nodes)
        return true;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): is_path_of has refused NULL */
    if (path->tally.node == CORTEX_NONE)
        cx_bl_define_path(reading->nodes, path);
    cx_enter(reading->nodes->profile, reading->walk->location, path->tally.node, at->now);
    return cx_goes_on(reading->nodes->profile);
}

/* ---- Walks ---- */

/* Takes what is buffered, up to record `end`. False if it stops before that. */
CX_INLINE bool take_buffer(struct reading *reading, int64_t end, size_t real_size)
{
    struct cx_input *input = &reading->cursor->input;
    const int64_t size = cx_bl_size_of(CX_BL_CALLS, (int)real_size);
    const uint8_t *first = input->at, *record = first,
                  *limit =
                      first + size * MIN((input->end - first) / size, end - reading->walk->next);

    for (; record < limit; record += size) {
        input->at = record + size;
        if (!take_record(reading, record, real_size))
            break;
    }
    reading->walk->next += (record - first) / size;
    return record == limit;
}

/* A stretch starts at the depth of its first call. */
static bool find_start(struct cx_bl_walk *walk, struct cx_bl_cursor *cursor)
{
    for (const uint8_t *record; (record = cx_bl_next(cursor)); walk->next++) {
        if (cx_bl_int(record + FUNCTION) < 0)
            continue;
        walk->depth = (size_t)cx_bl_int(record);
        cursor->input.at = record;
        return walk->depth <= DEEPEST_STRETCH &&
               cx_bl_time(cursor, record + TIMES + 2 * (size_t)walk->folder->real_size,
                          &walk->start);
    }
    return false;
}

/* The root stands for all callers that a stretch has not seen. */
static bool begin(struct cx_bl_walk *walk, struct cx_bl_cursor *cursor)
{
    if (walk->first > 0 && !find_start(walk, cursor))
        return false;
    walk->root = cx_arena_copy(&walk->arena, &(struct cx_bl_path){}, sizeof *walk->root);
    walk->exhausted =
        !walk->root || !cx_index_grow(&walk->index) || !CX_RESERVE(walk->stack, walk->depth + 1);
    if (walk->exhausted)
        return false;
    walk->at = (struct cx_bl_position){{.path = walk->root}, walk->depth, INT64_MIN};
    for (size_t i = 0; i < walk->depth; i++)
        walk->stack.items[i] = (struct cx_bl_parent){walk->at.latest, .limit = INT64_MAX};
    return true;
}

CX_INLINE void walk_calls(struct cx_bl_walk *walk, struct cx_bl_nodes *nodes, int64_t end,
                          size_t real_size)
{
    struct cx_bl_cursor cursor = cx_bl_start(walk->folder, walk->rank, CX_BL_CALLS);
    bool goes_on = cx_bl_skip(&cursor, walk->next) && (walk->root || begin(walk, &cursor));
    struct reading reading = {walk, &cursor, nodes, walk->at};

    while (goes_on && walk->next < end) {
        if (cx_bl_has_record(&cursor))
            goes_on = take_buffer(&reading, end, real_size);
        else
            walk->next = CX_BL_ALL;
    }
    walk->at = reading.at;
    if (walk->first == 0 && !goes_on)
        walk->next = CX_BL_ALL;
    walk->error = cx_bl_finish(&cursor);
}

void cx_bl_tally_calls(struct cx_bl_walk *walk, int64_t end)
{
    if (walk->next >= end)
        return;
    if (walk->folder->real_size == sizeof(double))
        walk_calls(walk, nullptr, end, sizeof(double));
    else
        walk_calls(walk, nullptr, end, sizeof(float));
}

void cx_bl_play_calls(struct cx_bl_walk *walk, struct cx_bl_nodes *nodes)
{
    walk_calls(walk, nodes, CX_BL_ALL, (size_t)walk->folder->real_size);
}

void cx_bl_end_calls(struct cx_bl_walk *walk, struct cx_bl_nodes *nodes)
{
    if (walk->at.open > 0)
        leave_calls(&(struct reading){walk, nullptr, nodes, walk->at}, 0, INT64_MAX);
}

void cx_bl_walk_free(struct cx_bl_walk *walk)
{
    cx_text_free(walk->error);
    free(walk->paths.items);
    free(walk->index.buckets);
    free(walk->stack.items);
    cx_arena_free(&walk->arena);
}

/* ---- Stretches. Callers that a stretch has not seen matter to it in two ways alone: time must not
 * run backwards at its start, and its calls are cut short where their parent ends. ---- */

static bool adopt_paths(struct cx_bl_walk *walk, const struct cx_bl_walk *stretch)
{
    struct cx_bl_path *outer = walk->stack.items[stretch->depth].call.path;

    CX_EACH (each, stretch->paths) {
        struct cx_bl_path *path = *each;
        path->twin = obtain_path(walk, path->parent ? path->parent->twin : outer,
                                 (const uint8_t *)&path->head);
        if (!path->twin)
            return false;
        cx_add_tally(&path->twin->tally, &path->tally);
    }
    return true;
}

static void adopt_open_calls(struct cx_bl_walk *walk, const struct cx_bl_walk *stretch)
{
    struct cx_bl_parent *outer = &walk->stack.items[stretch->depth];

    outer->in_children += stretch->stack.items[stretch->depth].in_children;
    for (size_t i = stretch->depth + 1; i < stretch->at.open; i++) {
        struct cx_bl_parent *parent = &walk->stack.items[i];
        *parent = stretch->stack.items[i];
        parent->call.path = parent->call.path->twin;
        parent->limit = MIN(parent->limit, outer->limit);
    }
    walk->at = stretch->at;
    walk->at.latest.path = stretch->at.latest.path->twin;
}

void cx_bl_join(struct cx_bl_walk *walk, struct cx_bl_walk *stretch)
{
    struct reading reading = {walk, .at = walk->at};

    if (stretch->first != walk->next || stretch->paths.count == 0 || stretch->error ||
        stretch->exhausted || stretch->depth > walk->at.open || stretch->start < walk->at.now)
        return;
    push_latest(&reading);
    if (walk->stack.items[stretch->depth].limit < stretch->at.now)
        return;
    if (stretch->depth < walk->at.open)
        leave_calls(&reading, stretch->depth, stretch->start);
    if (!adopt_paths(walk, stretch)) {
        walk->next = CX_BL_ALL;
        return;
    }
    adopt_open_calls(walk, stretch);
    cx_bl_add_doubts(&walk->doubts, &stretch->doubts);
    walk->next = stretch->next;
}
