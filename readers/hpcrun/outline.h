/* All that can be worked out of one profile before its turn, on any thread. */
#ifndef CX_READERS_HPCRUN_OUTLINE_H
#define CX_READERS_HPCRUN_OUTLINE_H

#include "readers/hpcrun/atlas.h"
#include "readers/hpcrun/file.h"
#include "readers/hpcrun/map.h"
#include "stream/profile.h"

/* The values of one metric in one epoch. Their `node` is a step. */
typedef CX_VECTOR(struct cx_cell) cx_hpcrun_cells;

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
    CX_VECTOR(uint32_t) ids;            /* by step: what the file calls it */
    CX_VECTOR(int) nodes;               /* by step; CORTEX_NONE where the atlas did not have it */
    CX_VECTOR(size_t) ends;             /* of each epoch's steps */
    CX_VECTOR(cx_hpcrun_cells) columns; /* for the metrics of one epoch after another */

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

/* Looks up the steps from `first` on that have no node yet, and stops at one whose path is new if
 * the caller `adds` those. Gives where it stopped. */
size_t cx_hpcrun_find_nodes(struct cx_hpcrun_outline *outline, const struct cx_hpcrun_atlas *atlas,
                            size_t first, size_t end, bool adds);

void cx_hpcrun_outline_free(struct cx_hpcrun_outline *outline);

#endif
