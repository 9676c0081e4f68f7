/* One rank's call trace. It has a record for each call, in the order of entry, with its depth. */
#ifndef CX_BLPROF_WALK_H
#define CX_BLPROF_WALK_H

#include "readers/blprof/folder.h"
#include "stream/profile.h"
#include "support/arena.h"
#include "support/index.h"

enum { CX_BL_LATEST_CHILDREN = 16 };

/* A call path, in the rank's own tree. */
struct cx_bl_path {
    struct cx_link link;
    const struct cx_bl_path *parent;
    const char *name;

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

/* Set the first three, and zero the rest. */
struct cx_bl_walk {
    const struct cx_bl_folder *folder;
    int rank, location;

    bool exhausted;                       /* whether memory ran out */
    CX_VECTOR(struct cx_bl_path *) paths; /* in the order of their first calls */
    struct cx_arena arena;                /* which holds them */
    struct cx_bl_doubts doubts;
    char *error; /* from cx_text; the calls before the damage still count */
};

/* Adds up the calls in the tallies. It touches nothing but the walk, so any thread may do it. */
void cx_bl_tally_calls(struct cx_bl_walk *walk);

/* Delivers the calls as events instead, and defines the paths as they come. */
void cx_bl_play_calls(struct cx_bl_walk *walk, struct cx_profile *profile);

/* Finds or defines the node of a path whose parent has one. */
void cx_bl_define_path(struct cx_profile *profile, struct cx_bl_path *path);

#endif
