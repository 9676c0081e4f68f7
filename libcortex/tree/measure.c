#include "tree/measure.h"

static void clear_plane(struct cx_plane *plane)
{
    free(plane->rows.items);
    cx_arena_free(&plane->arena);
    *plane = (struct cx_plane){0};
}

bool cx_measure_add(struct cx_measure *measure, const cortex_metric *metric,
                    const cortex_values *values, bool per_location)
{
    struct cx_plane *plane = &measure->views[metric->stored];

    return CX_REACH(plane->rows, (size_t)values->node) &&
           cx_row_add((struct cx_row_store){&plane->arena, metric->arithmetic},
                      &plane->rows.items[values->node], values, per_location);
}

/* Going backwards, a node is complete before its parent gets it. */
bool cx_measure_derive(struct cx_measure *measure, const cortex_metric *metric,
                       const cortex_node *nodes, int count)
{
    const cortex_arithmetic *arithmetic = metric->arithmetic;
    bool adds = metric->stored == CORTEX_EXCLUSIVE;
    cortex_view other = adds ? CORTEX_INCLUSIVE : CORTEX_EXCLUSIVE;
    struct cx_plane *derived = &measure->views[other];
    struct cx_row_store store = {&derived->arena, arithmetic};

    clear_plane(derived);
    if (metric->formula || !cortex_has_view(metric, other) ||
        measure->views[metric->stored].rows.count == 0 || count == 0)
        return true;
    bool fits = CX_REACH(derived->rows, (size_t)count - 1);
    for (int node = 0; fits && node < count; node++)
        fits = cx_row_apply(store, &derived->rows.items[node], arithmetic->add,
                            cx_measure_row(measure, node, metric->stored));
    for (int node = count - 1; fits && node >= 0; node--)
        fits = nodes[node].parent == CORTEX_NONE ||
               cx_row_apply(store, &derived->rows.items[nodes[node].parent],
                            adds ? arithmetic->add : arithmetic->subtract,
                            cx_measure_row(measure, node, CORTEX_INCLUSIVE));
    return fits;
}

void cx_measure_clear(struct cx_measure *measure)
{
    clear_plane(&measure->views[CORTEX_EXCLUSIVE]);
    clear_plane(&measure->views[CORTEX_INCLUSIVE]);
    measure->loaded = false;
}
