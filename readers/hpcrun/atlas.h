/* The modules and call paths of a run that have been met so far. One thread adds paths, while the
 * others look up those of later files. What they miss is looked up again in its turn. */
#ifndef CX_READERS_HPCRUN_ATLAS_H
#define CX_READERS_HPCRUN_ATLAS_H

#include "support/table.h"

#include <cortex/events.h>

#include <pthread.h>
#include <stdatomic.h>

/* A node is a call, a statement, or both if nothing tells the two apart. */
enum { CX_HPCRUN_CALL = 1, CX_HPCRUN_STATEMENT = 2, CX_HPCRUN_BOTH = 3 };

/* The root of all call paths, which is defined before any file is read. */
enum { CX_HPCRUN_ROOT = 0 };

/* The last step of a call path. */
struct cx_hpcrun_step {
    uint64_t address;
    int module; /* a key, or 0 for none */
    int parent;
    uint32_t hash; /* of the whole path, so it is known before the parent has been looked up */
    uint8_t roles;
    bool is_twin; /* see outline.h */
};

/* So most searches end at their first slot, which is the one that is fetched ahead. */
enum { CX_HPCRUN_SLOTS_PER_PATH = 4 };

/* A full one is replaced by a larger copy, and stays for those that still look at it. */
struct cx_hpcrun_paths {
    struct cx_hpcrun_paths *older;
    size_t room;
    struct cx_hpcrun_step *steps; /* by node */
    atomic_int slots[];           /* nodes by their hash, or else 0 */
};

/* Only its lock has to be initialised. */
struct cx_hpcrun_atlas {
    pthread_mutex_t lock; /* of the modules */
    struct cx_table modules;
    struct cx_hpcrun_paths *_Atomic paths; /* or NULL */
};

/* A number from 1 on that stands for the module, but depends on the threads. Gives 0 when memory
 * runs out. `*kept` lives as long as the atlas. */
int cx_hpcrun_module_key(struct cx_hpcrun_atlas *atlas, const char *path, const char **kept);

static inline uint32_t cx_hpcrun_hash(uint32_t of_parent, int module, uint64_t address)
{
    uint64_t place = (address ^ (uint64_t)module << 44) * UINT64_C(0x9e3779b97f4a7c15);
    uint32_t hash = (of_parent ^ (uint32_t)(place >> 32)) * UINT32_C(0x9e3779b9) + 1;

    return hash ^ hash >> 15;
}

static inline size_t cx_hpcrun_first_slot(const struct cx_hpcrun_paths *paths, uint32_t hash)
{
    return (size_t)((uint64_t)hash * paths->room /
                    ((UINT64_C(1) << 32) / CX_HPCRUN_SLOTS_PER_PATH));
}

static inline size_t cx_hpcrun_next_slot(const struct cx_hpcrun_paths *paths, size_t slot)
{
    return slot + 1 < CX_HPCRUN_SLOTS_PER_PATH * paths->room ? slot + 1 : 0;
}

/* The first node below `parent` that is at the step's place in one of its roles, or CORTEX_NONE. */
static inline int cx_hpcrun_find_path(const struct cx_hpcrun_paths *paths, int parent,
                                      const struct cx_hpcrun_step *step)
{
    int node;

    for (size_t slot = cx_hpcrun_first_slot(paths, step->hash); (node = paths->slots[slot]);
         slot = cx_hpcrun_next_slot(paths, slot)) {
        const struct cx_hpcrun_step *own = &paths->steps[node];
        if (own->parent == parent && own->address == step->address && own->module == step->module &&
            own->roles & step->roles)
            return node;
    }
    return CORTEX_NONE;
}

/* The step's parent is a node, and up to `more` others are about to follow. False when memory runs
 * out. */
bool cx_hpcrun_add_path(struct cx_hpcrun_atlas *atlas, int node, struct cx_hpcrun_step step,
                        size_t more);

void cx_hpcrun_atlas_free(struct cx_hpcrun_atlas *atlas);

#endif
