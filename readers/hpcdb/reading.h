/* One reading of a database, and its steps in order. A step gives false when the reading is over.
 */
#ifndef CX_READERS_HPCDB_READING_H
#define CX_READERS_HPCDB_READING_H

#include "readers/hpcdb/file.h"
#include "support/index.h"

/* The sections of meta.db. */
enum { CX_HPCDB_GENERAL, CX_HPCDB_ID_NAMES, CX_HPCDB_METRICS, CX_HPCDB_CONTEXTS };
enum { CX_HPCDB_MODULES = 5 };

/* A location, and where profile.db has its values. */
struct cx_hpcdb_thread {
    uint32_t index; /* among the file's profiles */
    int rank, thread;
    const char *name, *host;
    uint64_t values, value_count, contexts, context_count;
};

/* Ids are nearly dense, and a thread lists them in order. So neighbours share an element. */
enum { CX_HPCDB_NEIGHBOURS = 32 };

struct cx_hpcdb_contexts {
    struct cx_link link;
    int nodes[CX_HPCDB_NEIGHBOURS]; /* counted from 1 */
};

struct cx_hpcdb_reading {
    struct cx_profile *profile;
    struct cx_hpcdb_file meta, values, traces;
    bool has_traces;

    CX_VECTOR(struct cx_hpcdb_thread) threads; /* by location */
    CX_VECTOR(int) locations;                  /* by index of profile, counted from 1 */
    struct cx_arena names;                     /* of the threads, and their list */
    bool only_summary;                         /* the one location is the sum of all threads */

    int metric_count;
    CX_VECTOR(int) metrics; /* by the id of their inclusive values, counted from 1 */

    struct cx_index nodes; /* by context id */
    struct cx_arena links;
    CX_VECTOR(int) parents; /* by node */
};

bool cx_hpcdb_define_locations(struct cx_hpcdb_reading *reading);
bool cx_hpcdb_define_metrics(struct cx_hpcdb_reading *reading);
bool cx_hpcdb_define_tree(struct cx_hpcdb_reading *reading);
bool cx_hpcdb_deliver_values(struct cx_hpcdb_reading *reading);
bool cx_hpcdb_deliver_samples(struct cx_hpcdb_reading *reading);

/* CORTEX_NONE for a context that the tree does not list. */
static inline int cx_hpcdb_node(const struct cx_hpcdb_reading *reading, uint32_t context)
{
    const struct cx_hpcdb_contexts *known = (const struct cx_hpcdb_contexts *)*cx_index_find(
        &reading->nodes, (struct cx_key){0, context / CX_HPCDB_NEIGHBOURS});

    return known ? known->nodes[context % CX_HPCDB_NEIGHBOURS] - 1 : CORTEX_NONE;
}

#endif
