/* One rank's call trace. It has a record for each call, in the order of entry, with its depth. */
#ifndef CX_BLPROF_WALK_H
#define CX_BLPROF_WALK_H

#include "readers/blprof/nodes.h"
#include "support/arena.h"
#include "support/index.h"

enum { CX_BL_LATEST_CHILDREN = 16 };

/* A call path, in the rank's own tree. */
struct cx_bl_path {
    struct cx_link link;
    struct cx_bl_path *parent;
    const struct cx_bl_function *function;

    struct cx_bl_path *twin; /* for one in a stretch: the same in the rank's walk, once joined */

    int64_t head; /* how the records of this path begin: with depth and function */

    /* These save most look-ups: the latest children, by the low bits of their function, and the
     * path that came next last time, since programs repeat themselves. */
    struct cx_bl_path *children[CX_BL_LATEST_CHILDREN], *follower;

    cortex_tally tally; /* its `node` is set by cx_bl_define_path */
};

/* Records whose meaning is in doubt. */
struct cx_bl_doubts {
    int64_t unfinished, crossed, merged;
};

static inline void cx_bl_add_doubts(struct cx_bl_doubts *sum, const struct cx_bl_doubts *more)
{
    sum->unfinished += more->unfinished;
    sum->crossed += more->crossed;
    sum->merged += more->merged;
}

struct cx_bl_times {
    int64_t start, inclusive;
    double exclusive; /* in seconds, as it is seldom needed */
};

struct cx_bl_call {
    struct cx_bl_path *path;
    struct cx_bl_times recorded;
    int64_t entered; /* its start, or later, since time must not run backwards */
};

/* What changes with each record. */
struct cx_bl_position {
    struct cx_bl_call latest;
    size_t open; /* calls, and also entries of the stack */
    int64_t now;
};

/* A walk starts at the rank's first record. Any other is a stretch: it adds up calls whose callers
 * it has not seen, and stops where the innermost of those ends. Set the first five, and zero the
 * rest. */
struct cx_bl_walk {
    const struct cx_bl_folder *folder;
    int rank, location;
    int64_t first, next; /* records of the rank; `next` is CX_BL_ALL once none can follow */

    bool exhausted;                       /* whether memory ran out */
    CX_VECTOR(struct cx_bl_path *) paths; /* in the order of their first calls */
    struct cx_bl_doubts doubts;
    char *error; /* from cx_text; the calls before the damage still count */

    /* The rest is private. */
    struct cx_arena arena;   /* of the paths */
    struct cx_index index;   /* of the paths, by parent and function number */
    struct cx_bl_path *root; /* stands above the outermost calls, and is first on the stack */
    CX_VECTOR(struct cx_bl_parent) stack;
    struct cx_bl_position at;
    size_t depth;  /* of a stretch's outermost calls */
    int64_t start; /* of its first one */
};

#define CX_BL_ALL INT64_MAX

/* Adds up the calls before record `end` in the tallies. It touches nothing but the walk, so any
 * thread may do it. */
void cx_bl_tally_calls(struct cx_bl_walk *walk, int64_t end);

/* Takes over a stretch that starts at the walk's next record, unless the result could differ from
 * walking through it. */
void cx_bl_join(struct cx_bl_walk *walk, struct cx_bl_walk *stretch);

/* Delivers all calls as events instead, and defines the paths as they come. */
void cx_bl_play_calls(struct cx_bl_walk *walk, struct cx_bl_nodes *nodes);

/* Ends the calls that are open after the last record: as events, unless `nodes` is NULL. */
void cx_bl_end_calls(struct cx_bl_walk *walk, struct cx_bl_nodes *nodes);
void cx_bl_walk_free(struct cx_bl_walk *walk);

/* Finds or defines the node of a path whose parent has one. */
void cx_bl_define_path(struct cx_bl_nodes *nodes, struct cx_bl_path *path);

#endif
