/* A node's values of one metric, by location. */
#ifndef CX_TREE_ROW_H
#define CX_TREE_ROW_H

#include "stream/arithmetic.h"
#include "support/arena.h"
#include "support/vector.h"

enum { CX_SCATTERED = -1 };

/* A row never changes, and a zeroed one has no values. Its locations ascend. Unless they are
 * consecutive, they are listed behind the values. */
struct cx_row {
    const cortex_word *words;
    int count;
    int first; /* location, or CX_SCATTERED */
};

/* NULL where there is nothing. */
const cortex_word *cx_row_find(struct cx_row row, const cortex_arithmetic *arithmetic,
                               int location);

/* Lists the locations with their numbers. Gives how many. */
int cx_row_list(struct cx_row row, const cortex_arithmetic *arithmetic, int *locations,
                double *numbers);

/* One thread's means to make rows out of others. It starts as zero but for its arithmetic. */
struct cx_merger {
    const cortex_arithmetic *arithmetic;
    struct cx_arena rows;            /* that it has made */
    CX_VECTOR(struct cx_row) pieces; /* for the caller to collect them in */
    CX_VECTOR(int) locations, slots;
};

/* On each location, adds the first piece to nothing and then applies the others in their order.
 * False when memory runs out. */
bool cx_merge_rows(struct cx_merger *merger, const struct cx_row *pieces, size_t count,
                   cx_operation *operate, struct cx_row *merged);

void cx_merger_free(struct cx_merger *merger);

#endif
