/* What a CUBE file defines. It is read once, when the file is opened. No text is NULL. */
#ifndef CX_READERS_CUBE_MODEL_H
#define CX_READERS_CUBE_MODEL_H

#include "readers/cube/types.h"
#include "stream/input.h"
#include "stream/profile.h"
#include "support/arena.h"
#include "support/catalog.h"
#include "support/text.h"

enum {
    CUBE_MOST_METRICS = 1 << 16,
    CUBE_MOST_THINGS = 1 << 24, /* of each other kind */
    CUBE_LONGEST_ROW = 1 << 28  /* in bytes */
};

/* A stretch of the file. */
struct cube_extent {
    int64_t start, size;
};

enum cube_origin { CUBE_STORED, CUBE_PREDERIVED, CUBE_POSTDERIVED };

struct cube_metric {
    int id, parent;
    const char *name, *title, *unit, *description, *url, *dtype, *value;
    const char *expression, *initialization, *aggregation;
    enum cube_origin origin;
    cortex_view stored;
    bool ghost;
    struct cube_type type;
    const char *unavailable;
    struct cube_derivation *derivation; /* if it is derived and can be computed */
};

struct cube_region {
    const char *name, *mangled_name, *paradigm, *role, *url, *description, *file;
    int line, last_line;
};

/* Nodes are in depth-first preorder. */
struct cube_node {
    int id, parent, region, line;
    int children;
    const char *file, *parameters;
};

/* A machine, a host, a process or a location. */
struct cube_place {
    int id, rank;
    int parent; /* among `groups` */
    const char *name, *type;
};

struct cube_attribute {
    const char *name, *value;
};

/* The kinds of thing that the file refers to by id. */
enum cube_kind { CUBE_METRIC, CUBE_REGION, CUBE_NODE, CUBE_KINDS };

struct cube {
    struct cx_run run;
    char *path;
    struct cx_input input;
    uint64_t device, inode;
    struct cx_arena arena;
    char *error;

    bool is_archive; /* or else CUBE3 */
    struct cx_table members;
    struct cube_extent anchor;

    CX_VECTOR(struct cube_attribute) attributes;
    CX_VECTOR(struct cube_metric) metrics;
    CX_VECTOR(struct cube_region) regions;
    CX_VECTOR(struct cube_node) nodes;
    CX_VECTOR(struct cube_place) groups, locations; /* locations by id */
    struct cx_catalog ids[CUBE_KINDS];              /* of indices */
    struct cx_table metric_names;

    /* Rows belong to the nodes as stored, which `nodes` no longer are once clusters are expanded.
     */
    int stored_nodes;
    int *inclusive_order; /* the node at each position of an inclusive metric */
    struct cube_clusters *clusters;

    struct cubepl *cubepl;
    CX_VECTOR(int) evaluation_order; /* derived metrics, each after its operands */
};

/* These keep the first failure in `cube->error`, after the path, and give false. */
#define cx_cube_fail(cube, ...) cx_cube_refuse(cube, cx_text(__VA_ARGS__))
bool cx_cube_refuse(struct cube *cube, char *cause);
bool cx_cube_out_of_memory(struct cube *cube);

/* These live as long as the cube. When memory runs out they fail it, and give NULL and "". */
void *cx_cube_take(struct cube *cube, size_t count, size_t size);
const char *cx_cube_keep(struct cube *cube, const char *text, size_t length);

/* Notes where the thing with an id is. Gives false if the id is taken or memory runs out. */
bool cx_cube_note_id(struct cube *cube, enum cube_kind kind, int id, int index);
bool cx_cube_note_metric_name(struct cube *cube, int metric);

/* These give an index, or CORTEX_NONE. */
int cx_cube_find_id(const struct cube *cube, enum cube_kind kind, int id);
int cx_cube_find_metric(const struct cube *cube, const char *name, size_t length);

/* Whether the metric is switched off, which makes it zero everywhere. */
static inline bool cube_is_void(const struct cube_metric *metric)
{
    return strcmp(metric->value, "VOID") == 0;
}

static inline const struct cube_place *cube_process_of(const struct cube *cube, size_t location)
{
    return &cube->groups.items[cube->locations.items[location].parent];
}

/* How many words a metric has for one node. */
static inline size_t cube_row_words(const struct cube *cube, const struct cube_metric *metric)
{
    return cube->locations.count * (size_t)metric->type.arithmetic->words;
}

#endif
