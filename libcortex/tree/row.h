/* A node's values of one metric: the sum over locations, and those of each if they are kept. */
#ifndef CX_TREE_ROW_H
#define CX_TREE_ROW_H

#include "support/arena.h"

#include <cortex/events.h>

/* A zeroed one has no values. Memory follows the number of values, however far apart their
 * locations are. */
struct cx_row {
    union {
        cortex_word *words; /* the sum, and then the locations from 0 on */
        cortex_word only;   /* if that is just one word */
        struct cx_scatter *scatter;
    };
    int slots; /* in `words`; negative for a scatter */
    int given; /* about how many values have come for single locations */
};

/* Where rows live, and how their values add up. */
struct cx_row_store {
    struct cx_arena *arena;
    const cortex_arithmetic *arithmetic;
};

typedef void cx_operation(const cortex_arithmetic *self, cortex_word *sum,
                          const cortex_word *value);

/* These give false when memory runs out. */
bool cx_row_add(struct cx_row_store store, struct cx_row *row, const cortex_values *values,
                bool per_location);
bool cx_row_apply(struct cx_row_store store, struct cx_row *row, cx_operation *operate,
                  const struct cx_row *other);

/* NULL where there is nothing. The location may be CORTEX_ALL. */
const cortex_word *cx_row_find(const struct cx_row *row, const cortex_arithmetic *arithmetic,
                               int location);

/* Lists the locations below `end` that may have a value, with their numbers. Gives how many. */
int cx_row_list(const struct cx_row *row, const cortex_arithmetic *arithmetic, int end,
                int *locations, double *numbers);

void cx_clear_value(const cortex_arithmetic *arithmetic, cortex_word *value);
void cx_add_up(const cortex_arithmetic *arithmetic, cortex_word *total, const cortex_word *values,
               int count);

#endif
