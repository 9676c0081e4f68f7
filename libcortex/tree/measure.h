/* One metric's values on a tree. */
#ifndef CX_TREE_MEASURE_H
#define CX_TREE_MEASURE_H

#include "support/vector.h"
#include "tree/row.h"

struct cx_plane {
    CX_VECTOR(struct cx_row) rows; /* by node */
    struct cx_arena arena;
};

/* A zeroed one is empty. */
struct cx_measure {
    struct cx_plane views[2];
    bool reading, loaded;
    int part, latest_part; /* the first and the last source that has the metric */
    const char *given_name;
};

/* These give false when memory runs out. */
bool cx_measure_add(struct cx_measure *measure, const cortex_metric *metric,
                    const cortex_values *values, bool per_location);

/* Works out the view that is not stored. */
bool cx_measure_derive(struct cx_measure *measure, const cortex_metric *metric,
                       const cortex_node *nodes, int count);

static inline const struct cx_row *cx_measure_row(const struct cx_measure *measure, int node,
                                                  cortex_view view)
{
    static const struct cx_row none;
    const struct cx_plane *plane = &measure->views[view];

    return (size_t)node < plane->rows.count ? &plane->rows.items[node] : &none;
}

void cx_measure_clear(struct cx_measure *measure);

#endif
