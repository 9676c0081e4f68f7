/* All that can be worked out of one profile before its turn, on any thread. */
#ifndef CX_READERS_HPCRUN_OUTLINE_H
#define CX_READERS_HPCRUN_OUTLINE_H

#include "readers/hpcrun/atlas.h"
#include "readers/hpcrun/file.h"
#include "readers/hpcrun/map.h"

struct cx_hpcrun_value {
    int step;
    uint32_t metric; /* in its epoch */
    cortex_word word;
};

/* Where the steps and the values of an epoch begin or end. */
struct cx_hpcrun_mark {
    size_t step, value;
};

/* A zeroed one is ready, and can be drawn again and again.
 *
 * The first step is the root, and each record adds one. A step's parent is an earlier step, and one
 * without roles is the root too. In dense files a call has its return address, which may also have
 * been sampled. If it has values, they go to a twin that follows it as a statement. */
struct cx_hpcrun_outline {
    struct cx_hpcrun_file file;
    char *error;      /* from cx_text; the outline has what came before it */
    bool exhausted;   /* memory has run out */
    bool exact_calls; /* a caller's address is in the call, and not after it */
    size_t strays;    /* records in unlisted modules */

    CX_VECTOR(struct cx_hpcrun_step) steps;
    CX_VECTOR(uint32_t) ids; /* by step: what the file calls it */
    CX_VECTOR(int) nodes;    /* by step; CORTEX_NONE where the atlas did not have it */
    CX_VECTOR(struct cx_hpcrun_value) values;
    CX_VECTOR(struct cx_hpcrun_mark) marks; /* one more than there are epochs */

    /* The rest is private. */
    CX_VECTOR(int) keys;        /* of the epoch's modules, by id */
    struct cx_hpcrun_map by_id; /* the steps below `hashed` */
    size_t hashed;
};

/* A NULL path stands for an empty profile. */
void cx_hpcrun_draw(struct cx_hpcrun_outline *outline, const char *path,
                    struct cx_hpcrun_atlas *atlas);

/* The latest step of a record with this id, and no twin, or CORTEX_NONE. */
int cx_hpcrun_step_with_id(struct cx_hpcrun_outline *outline, uint32_t id);

/* The step's node, or CORTEX_NONE if `paths`, which may be NULL, does not have it. It also fetches
 * what a later step will need. */
static inline int cx_hpcrun_find_step(const struct cx_hpcrun_outline *outline,
                                      const struct cx_hpcrun_paths *paths, size_t index)
{
    enum { STEPS_AHEAD = 16 };
    const struct cx_hpcrun_step *step = &outline->steps.items[index];

    if (!step->roles)
        return CX_HPCRUN_ROOT;
    int parent = outline->nodes.items[step->parent];
    if (!paths || parent == CORTEX_NONE)
        return CORTEX_NONE;
    if (index + STEPS_AHEAD < outline->steps.count)
        __builtin_prefetch(&paths->slots[cx_hpcrun_first_slot(paths, step[STEPS_AHEAD].hash)]);
    return cx_hpcrun_find_path(paths, parent, step);
}

void cx_hpcrun_outline_free(struct cx_hpcrun_outline *outline);

#endif
