/* One pass over the files of a run, which merges their metrics, modules and call paths. */
#ifndef CX_READERS_HPCRUN_READING_H
#define CX_READERS_HPCRUN_READING_H

#include "readers/hpcrun/names.h"
#include "readers/hpcrun/outline.h"
#include "stream/profile.h"

struct cx_hpcrun_binary {
    const char *path; /* NULL until the module is defined */
    bool judged;
};

struct cx_hpcrun_reading {
    struct cx_profile *profile;
    struct cx_hpcrun_names *names;
    struct cx_arena *lasting; /* lives as long as the source */
    time_t measured;          /* the run had begun by then */
    bool keeps_numbers;       /* whether nodes can be called what their file calls them */

    /* What has been defined. */
    struct cx_hpcrun_atlas atlas;
    struct cx_table known_metrics;
    int forgotten_metrics;                      /* whose ids come before those of the known ones */
    bool has_preferred;                         /* metric */
    CX_VECTOR(struct cx_hpcrun_binary) modules; /* by key */
    struct cx_hpcrun_map regions;

    /* The current file. */
    struct cx_hpcrun_outline *outline;
    int location;
    size_t strays;          /* samples of unlisted nodes */
    int table_count;        /* of metric tables so far */
    CX_VECTOR(int) metrics; /* by their place in its current table */
};

/* ---- builds.c ---- */

/* Settles `build` for the modules in which an epoch has these steps. False when memory runs out. */
bool cx_hpcrun_judge_builds(struct cx_hpcrun_reading *reading, size_t first, size_t end);

/* ---- metrics.c ---- */

/* Fills `metrics`, and defines those that are new. False when memory runs out. */
bool cx_hpcrun_match_metrics(struct cx_hpcrun_reading *reading,
                             const struct cx_hpcrun_epoch *epoch);

/* Later files then share none of those so far. */
void cx_hpcrun_forget_metrics(struct cx_hpcrun_reading *reading);

/* ---- call-paths.c ---- */

void cx_hpcrun_define_root(struct cx_hpcrun_reading *reading, int64_t number);

/* Delivers the definitions and values of the current file. */
void cx_hpcrun_deliver_outline(struct cx_hpcrun_reading *reading);

/* The node that a trace calls `id`, or CORTEX_NONE: the statement, if a call was split from it. */
int cx_hpcrun_sampled_node(struct cx_hpcrun_reading *reading, uint32_t id);

/* ---- trace.c ---- */

/* `version` is that of its profile, which is the current file, or 0 if it has none. Gives NULL, or
 * a message from cx_text. */
char *cx_hpcrun_deliver_trace(struct cx_hpcrun_reading *reading, const char *path, int version);

#endif
