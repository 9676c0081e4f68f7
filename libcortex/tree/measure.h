/* One metric's values on a tree. */
#ifndef CX_TREE_MEASURE_H
#define CX_TREE_MEASURE_H

#include "stream/reader.h"
#include "tree/grid.h"

#include <cortex/tree.h>

/* A node's values on all locations together. */
struct cx_total {
    int64_t end; /* above its locations, so 0 if it has no values */
    cortex_word sum[];
};

struct cx_plane {
    CX_VECTOR(cortex_word) totals; /* a cx_total for each node */
    struct cx_grid grid;           /* if each location's values are kept */
};

/* A zeroed one is empty. */
struct cx_measure {
    struct cx_plane views[2];
    bool reading, loaded;
    int part;       /* the first source that has the metric */
    int latest_set; /* of metrics that has it, counted from 1 */
    const char *given_name;
};

/* Where a node's total is in `totals`. */
static inline size_t cx_total_at(const cortex_arithmetic *arithmetic, int node)
{
    return (size_t)node * (1 + (size_t)arithmetic->words);
}

/* NULL if the node has no values. */
static inline const struct cx_total *cx_total_of(const struct cx_plane *plane,
                                                 const cortex_arithmetic *arithmetic, int node)
{
    size_t at = cx_total_at(arithmetic, node);
    bool has = node >= 0 && at < plane->totals.count && plane->totals.items[at].integer > 0;

    return has ? (const struct cx_total *)&plane->totals.items[at] : nullptr;
}

/* Readies a total, for which there is room, to take values of locations below `end`. */
static inline cortex_word *cx_open_total(struct cx_plane *plane,
                                         const cortex_arithmetic *arithmetic, int node, int64_t end)
{
    struct cx_total *total = (struct cx_total *)&plane->totals.items[cx_total_at(arithmetic, node)];

    if (arithmetic->empty && total->end == 0)
        cx_clear_value(arithmetic, total->sum);
    total->end = end > total->end ? end : total->end;
    return total->sum;
}

/* These give false when memory runs out. */

CX_INLINE bool cx_measure_add(struct cx_measure *measure, const cortex_metric *metric,
                              cortex_values values, bool per_location)
{
    struct cx_plane *plane = &measure->views[metric->stored];
    const cortex_arithmetic *arithmetic = metric->arithmetic;
    size_t at = cx_total_at(arithmetic, values.node);

    if (!CX_REACH(plane->totals, at + (size_t)arithmetic->words))
        return false;
    int end = (int)plane->totals.items[at].integer;
    cx_combine(arithmetic, arithmetic->add,
               cx_open_total(plane, arithmetic, values.node, values.first_location + values.count),
               true, values.words, values.count);
    return !per_location || cx_grid_add(&plane->grid, arithmetic, values, end);
}

/* After the last values: readies the stored view, and works out the other. */
bool cx_measure_complete(struct cx_measure *measure, const cortex_metric *metric,
                         const cortex_tree *tree, int threads);

void cx_measure_clear(struct cx_measure *measure);

#endif
