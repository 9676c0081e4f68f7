/* The call tree of one or more sources, with their metrics.
 *
 * Functions that return int give 0 on success, unless they say otherwise. On failure they give -1,
 * and say why through <cortex/log.h>. Pointers into a tree live until a source is added. */
#ifndef CORTEX_TREE_H
#define CORTEX_TREE_H

#include <cortex/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cortex_tree cortex_tree;

/* Which metrics of two sources become one, if they add up in the same way. One that stays apart
 * although its name is taken gets the number of its source, as in "time (2)". By id, a sum of
 * integers also joins one of reals, and the result is real. */
typedef enum cortex_merging {
    CORTEX_MERGE_BY_NAME,
    CORTEX_MERGE_BY_ID,
    CORTEX_MERGE_AS_NEW
} cortex_merging;

/* All zero is the default. */
typedef struct cortex_tree_options {
    bool per_location; /* keep each location's values, and not only their sum */
    cortex_merging merging;

    /* Which metrics to read while a source is added, which saves cortex_tree_load from reading it
     * again. NULL: none. The id is the tree's, and the name is the source's. */
    bool (*wants)(const cortex_metric *metric, void *user);
    void (*on_progress)(double done, void *user);
    void *user;

    /* For merging by id: metric i of a later source joins the tree's metric `id_offset` + i, or is
     * appended if there is none. Adding fails if the tree has fewer metrics than the offset. */
    int id_offset;
} cortex_tree_options;

/* NULL when memory runs out. `options` may be NULL. */
cortex_tree *cortex_tree_new(const cortex_tree_options *options);

/* Accepts NULL. It does not close the sources. */
void cortex_tree_free(cortex_tree *tree);

/* Reads a source, which must stay open for as long as the tree is used. The first source keeps its
 * ids. Later ones merge by call path, and their locations are appended. After a failure the tree
 * holds what came before it. */
int cortex_tree_add(cortex_tree *tree, cortex_source *source);

/* An event of a source, with the tree's ids for its node and location. Sources count from 0 as they
 * were added. The node is CORTEX_NONE if the file has grown since, and the tree lacks either. */
cortex_event cortex_tree_event(const cortex_tree *tree, int source, const cortex_event *event);

/* ---- Definitions, by id. A parent's id is lower than its children's. ---- */

typedef struct cortex_attribute {
    const char *name, *value;
} cortex_attribute;

typedef struct cortex_definitions {
    int attribute_count, module_count, metric_count, location_count, region_count, node_count;
    const cortex_attribute *attributes;
    const char *const *modules;
    const cortex_metric *metrics;
    const cortex_location *locations;
    const cortex_region *regions;
    const cortex_node *nodes;
} cortex_definitions;

const cortex_definitions *cortex_tree_definitions(const cortex_tree *tree);

/* These give an id, or CORTEX_NONE. */

/* The first child of CORTEX_NONE is the first root. */
int cortex_tree_first_child(const cortex_tree *tree, int node);
int cortex_tree_next_sibling(const cortex_tree *tree, int node);

/* Walks the subtree of `top` depth first, or all trees if `top` is CORTEX_NONE. The walk starts
 * after CORTEX_NONE. */
int cortex_tree_next(const cortex_tree *tree, int top, int node);

/* The next node after `node` whose region has this name. */
int cortex_tree_find_node(const cortex_tree *tree, const char *name, int node);

/* By name, or else by title, or else by either in another letter case. */
int cortex_tree_find_metric(const cortex_tree *tree, const char *name);

/* The one that a person most likely wants to see. */
int cortex_tree_main_metric(const cortex_tree *tree);

/* The name of the node's region, and how many nodes are above it. */
const char *cortex_tree_name(const cortex_tree *tree, int node);
int cortex_tree_depth(const cortex_tree *tree, int node);

/* The names from the root down to the node, for the caller to free. NULL when memory runs out. */
char *cortex_tree_path(const cortex_tree *tree, int node, const char *separator);

/* ---- Values. Threads may ask at once for those of a metric without a formula. ---- */

/* Readies a metric, after all sources have been added. That fails for one that is unavailable. */
int cortex_tree_load(cortex_tree *tree, int metric);
void cortex_tree_unload(cortex_tree *tree, int metric);

/* `location` is CORTEX_ALL unless the tree is `per_location`. NaN where there can be no value: the
 * metric is not loaded, or has no such view. */
double cortex_tree_value(const cortex_tree *tree, int metric, int node, int location,
                         cortex_view view);

/* The same for several nodes together, by the metric's own way of adding up. For the inclusive
 * view none of them should be above another. */
double cortex_tree_sum(const cortex_tree *tree, int metric, const int *nodes, int count,
                       int location, cortex_view view);

/* That sum on each location where the nodes may have a value, in no particular order. The other
 * locations have the sum of no nodes. Both arrays need room for all locations. Gives how many are
 * listed, or -1. */
int cortex_tree_spread(const cortex_tree *tree, int metric, const int *nodes, int count,
                       cortex_view view, int *locations, double *values);

/* The value before it becomes one number, or NULL if nothing was measured there. */
const cortex_word *cortex_tree_words(const cortex_tree *tree, int metric, int node, int location,
                                     cortex_view view);

/* A hint that these nodes are about to be asked for: their definitions, names and values. In a
 * large tree, fetching a few dozen together takes little longer than one. */
void cortex_tree_prefetch(const cortex_tree *tree, int metric, const int *nodes, int count);

/* Prints the subtree of `top`, or all trees, with a loaded metric's inclusive and exclusive values.
 */
int cortex_tree_print(const cortex_tree *tree, int top, int metric, FILE *file);

#ifdef __cplusplus
}
#endif

#endif
