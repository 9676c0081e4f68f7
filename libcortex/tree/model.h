/* The private side of a cortex_tree. */
#ifndef CX_TREE_MODEL_H
#define CX_TREE_MODEL_H

#include "support/index.h"
#include "support/table.h"
#include "tree/measure.h"

#include <cortex/tree.h>

struct cx_links {
    int first_child, last_child, next_sibling;
    int depth;
};

struct cx_part_metric {
    int id; /* in the tree */
    bool read;
    bool integer; /* in the source; the tree's may be real */
};

/* Nodes of two sources match if they have the same parent and look. */
struct cx_likeness {
    int look;
    int part; /* the latest that has the node, counted from 1 */
};

/* A source, and what its ids have become in the tree. */
struct cx_part {
    cortex_source *source;
    CX_VECTOR(struct cx_part_metric) metrics;
    CX_VECTOR(int) regions;
    CX_VECTOR(int) nodes;
    CX_VECTOR(int) own_nodes; /* the other way, counted from 1; only for its formulas */
    int first_location, location_count;
};

struct cortex_tree {
    cortex_tree_options options;
    cortex_definitions definitions;
    struct cx_arena texts;

    CX_VECTOR(cortex_attribute) attributes;
    CX_VECTOR(const char *) modules;
    CX_VECTOR(cortex_metric) metrics;
    CX_VECTOR(struct cx_measure) measures;
    CX_VECTOR(cortex_location) locations;
    CX_VECTOR(cortex_region) regions;
    CX_VECTOR(cortex_node) nodes;
    CX_VECTOR(struct cx_links) links; /* by node + 1; the first is above all roots */
    CX_VECTOR(struct cx_part) parts;

    /* Metrics come in sets: one from each source, or from each of its files that are kept apart. */
    int metric_sets;
    int first_of_set;  /* the source's id of the current set's first metric */
    bool lacks_offset; /* so that the current set cannot be merged by id */

    /* What later sources are matched against. It stays empty while there is one. */
    struct cx_table known;
    CX_VECTOR(char) key;
    CX_VECTOR(int) region_looks;              /* by region */
    CX_VECTOR(struct cx_likeness) likenesses; /* by node */
    struct cx_index far_children;
    struct cx_arena far_memory;

    struct cx_part *current; /* being read */
    bool exhausted;
};

/* Stops the current reading, which then fails. */
void cx_tree_exhausted(cortex_tree *tree);

#define CX_TREE_ADD(tree, vector, ...)                              \
    (CX_MAKE_ROOM(vector, (vector).count + 1)                       \
         ? ((vector).items[(vector).count++] = (__VA_ARGS__), true) \
         : (cx_tree_exhausted(tree), false))

/* Reads a part through these callbacks, and takes the values that they ask for. `on_next_part` may
 * be NULL. */
int cx_tree_read(cortex_tree *tree, struct cx_part *part, cortex_callbacks callbacks,
                 void (*on_next_part)(void *tree));

#endif
