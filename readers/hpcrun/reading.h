/* One pass over the files of a run, which merges their metrics, modules and call paths. */
#ifndef CX_READERS_HPCRUN_READING_H
#define CX_READERS_HPCRUN_READING_H

#include "readers/hpcrun/file.h"
#include "readers/hpcrun/names.h"
#include "stream/profile.h"
#include "support/index.h"

/* From keys to ints. A zeroed one is empty. */
struct cx_hpcrun_map {
    struct cx_index index;
    struct cx_arena arena;
};

/* A node is a call, a statement, or both if nothing tells the two apart. */
enum { CX_HPCRUN_CALL = 1, CX_HPCRUN_STATEMENT = 2, CX_HPCRUN_BOTH = 3 };

struct cx_hpcrun_place {
    uint64_t address;
    int module, roles;
};

/* The root is nobody's child or sibling, so 0 ends a list. */
struct cx_hpcrun_links {
    struct cx_hpcrun_place place;
    int first_child, next_sibling;
};

struct cx_hpcrun_alias {
    uint32_t id; /* in the file */
    int node;
};

struct cx_hpcrun_reading {
    struct cx_profile *profile;
    struct cx_hpcrun_names *names;
    struct cx_arena *lasting; /* lives as long as the source */
    time_t measured;          /* the run had begun by then */
    bool keeps_numbers;       /* whether nodes can be called what their file calls them */

    /* What has been defined. */
    struct cx_table known_metrics, known_modules;
    CX_VECTOR(const char *) module_paths;    /* by module - 1 */
    CX_VECTOR(struct cx_hpcrun_links) links; /* by node */
    struct cx_hpcrun_map regions, more_children;

    /* The current file, and what its own numbers stand for. */
    struct cx_hpcrun_file file;
    int location;
    bool exact_calls; /* a caller's address is in the call, and not after it */
    size_t strays;    /* nodes in unlisted modules, or samples of unlisted nodes */
    int table_count;  /* of metric tables so far */
    CX_VECTOR(int) metrics;
    CX_VECTOR(int) modules; /* 0 for none */
    CX_VECTOR(struct cx_hpcrun_alias) aliases, ancestors;
    struct cx_hpcrun_map nodes; /* of the first `hashed` aliases */
    size_t hashed;
};

/* The root of all call paths, which is defined before any file is read. */
enum { CX_HPCRUN_ROOT = 0 };

/* Counted from 1, as in `module_paths`, or 0 for none. */
static inline int cx_hpcrun_module(const struct cx_hpcrun_reading *reading,
                                   struct cx_hpcrun_record record)
{
    return record.module < reading->modules.count ? reading->modules.items[record.module] : 0;
}

/* ---- builds.c ---- */

/* Settles `build` for the modules in which the epoch has nodes. False when memory runs out. */
bool cx_hpcrun_judge_builds(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch);

/* ---- metrics.c ---- */

/* Fills `metrics`, and defines those that are new. False when memory runs out. */
bool cx_hpcrun_match_metrics(struct cx_hpcrun_reading *reading,
                             const struct cx_hpcrun_epoch *epoch);

/* ---- call-paths.c ---- */

void cx_hpcrun_define_root(struct cx_hpcrun_reading *reading, int64_t number);

/* Delivers the nodes and values of the current file. Gives NULL, or a message from cx_text. */
char *cx_hpcrun_deliver_epoch(struct cx_hpcrun_reading *reading,
                              const struct cx_hpcrun_epoch *epoch);

/* The node that a trace calls `id`, or CORTEX_NONE: the statement, if a call was split from it. */
int cx_hpcrun_sampled_node(struct cx_hpcrun_reading *reading, uint32_t id);

void cx_hpcrun_map_clear(struct cx_hpcrun_map *map);

/* ---- trace.c ---- */

/* `version` is that of its profile, which is the current file, or 0 if it has none. Gives NULL, or
 * a message from cx_text. */
char *cx_hpcrun_deliver_trace(struct cx_hpcrun_reading *reading, const char *path, int version);

#endif
