/* Writing .hpcrun files, of all locations together or of one. */
#ifndef CX_TOOLS_PROFILE_HPCRUN_H
#define CX_TOOLS_PROFILE_HPCRUN_H

#include "tools/profile/work.h"

struct load_map {
    const char **paths; /* by id - 1 */
    size_t count;
    size_t *of_region;
};

/* What all files of a tree share. */
struct hpcrun_plan {
    const struct work *work;
    struct load_map map;
    bool adds_root;
};

struct hpcrun_thread {
    int location;     /* or CORTEX_ALL */
    const int *nodes; /* depth first */
    size_t node_count;
    const bool *traced; /* by node, or NULL */
    int pair_count;
    struct hpcrun_pair {
        const char *name;
        char value[256];
    } pairs[6];
};

/* Loads the metrics that the format can hold, and drops the others. The plan is to be freed even
 * if this gives false, having complained. */
bool plan_hpcrun(struct work *work, struct hpcrun_plan *plan);
void free_hpcrun_plan(struct hpcrun_plan *plan);

/* It is odd if a trace refers to the node. */
uint32_t hpcrun_id(const struct hpcrun_plan *plan, int node, bool traced);

void write_hpcrun_profile(struct output *out, int threads, const struct hpcrun_plan *plan,
                          const struct hpcrun_thread *thread);

#endif
