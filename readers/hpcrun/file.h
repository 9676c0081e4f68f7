/* One .hpcrun file of any version, taken apart. Nodes and values stay as the file has them. */
#ifndef CX_READERS_HPCRUN_FILE_H
#define CX_READERS_HPCRUN_FILE_H

#include "readers/hpcrun/cursor.h"
#include "support/arena.h"
#include "support/vector.h"

#define CX_HPCRUN_MAGIC "HPCRUN-profile____"
#define CX_HPCTRACE_MAGIC "HPCRUN-trace______"

enum {
    CX_HPCRUN_MAGIC_SIZE = sizeof CX_HPCRUN_MAGIC - 1,
    CX_HPCRUN_SPARSE = 4, /* the version */
    CX_HPCRUN_VALUE_SIZE = 10,
    CX_HPCRUN_BLOCK_SIZE = 12
};

struct cx_hpcrun_pair {
    const char *name, *value;
};

struct cx_hpcrun_metric {
    const char *name, *description, *formula;
    uint64_t period;
    bool real;
};

struct cx_hpcrun_module {
    uint16_t id;
    int key; /* for the outline to fill in */
    const char *path;
};

/* A sparse file counts as one epoch. */
struct cx_hpcrun_epoch {
    struct cx_hpcrun_metric *metrics;
    struct cx_hpcrun_module *modules;
    size_t metric_count, module_count;

    const uint8_t *nodes;
    size_t node_count, node_size;
    size_t module_at, values_at; /* in a node; its values run to its end */

    const uint8_t *values, *blocks; /* sparse; one more block marks the end */
    size_t value_count, block_count;
};

/* A node, apart from its values. */
struct cx_hpcrun_record {
    uint32_t id, parent;
    uint16_t module;
    bool leaf; /* only dense files tell */
    uint64_t address;
};

static inline struct cx_hpcrun_record cx_hpcrun_record(const struct cx_hpcrun_epoch *epoch,
                                                       size_t index)
{
    const uint8_t *at = epoch->nodes + index * epoch->node_size, *place = at + epoch->module_at;
    uint32_t id = big32(at);
    bool leaf = id >> 31;

    return (struct cx_hpcrun_record){leaf ? -id : id, big32(at + 4), big16(place), leaf,
                                     big64(place + 2)};
}

/* A zeroed one is ready, and can be loaded again and again. */
struct cx_hpcrun_file {
    const char *path;
    CX_VECTOR(uint8_t) bytes;
    struct cx_hpcrun_cursor in;
    struct cx_arena arena;

    int version; /* 2 to 4, or 0 if the header is unreadable */
    CX_VECTOR(struct cx_hpcrun_pair) pairs;
    CX_VECTOR(struct cx_hpcrun_epoch) epochs;
};

/* These give NULL, or a message from cx_text. */

/* Only reads the bytes, and points `in` at them. */
char *cx_hpcrun_load(struct cx_hpcrun_file *file, const char *path);

/* After a failure the file holds what came before it. */
char *cx_hpcrun_parse(struct cx_hpcrun_file *file, const char *path);

/* Describes the fault of `in`, if it has one. */
char *cx_hpcrun_fault(const struct cx_hpcrun_file *file);

/* A value of the header, or "". */
const char *cx_hpcrun_header(const struct cx_hpcrun_file *file, const char *name);

void cx_hpcrun_file_free(struct cx_hpcrun_file *file);

#endif
