/* One metric's values on a tree. */
#ifndef CX_TREE_MEASURE_H
#define CX_TREE_MEASURE_H

#include "support/arena.h"
#include "support/vector.h"

#include <cortex/events.h>

/* A node's values: first the sum over locations, and then those of each, if they are kept. A node
 * that has none takes no more memory than this. */
struct cx_row {
    union {
        cortex_word *words;
        cortex_word only; /* if the row has just one word */
    };
    int slots;
};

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

/* NULL where there is nothing. */
const cortex_word *cx_measure_find(const struct cx_measure *measure, const cortex_metric *metric,
                                   int node, int location, cortex_view view);

void cx_clear_value(const cortex_arithmetic *arithmetic, cortex_word *value);
void cx_measure_clear(struct cx_measure *measure);

#endif
