/* The rows of all nodes, for one view of a metric.
 *
 * Most formats give one location after another, and each value would miss the cache on the way to
 * its row. So values wait as they come, apart for each block of nodes, until threads settle them.
 */
#ifndef CX_TREE_GRID_H
#define CX_TREE_GRID_H

#include "tree/row.h"

enum { CX_BLOCK_NODES = 256 };

/* A zeroed one is empty. */
struct cx_grid {
    CX_VECTOR(struct cx_row) rows;     /* by node */
    CX_VECTOR(struct cx_arena) arenas; /* of the rows */
    size_t size;                       /* of the rows, in values */

    CX_VECTOR(struct cx_backlog) backlogs; /* by block */
    struct cx_arena pages;                 /* of those */
    size_t waiting, doubtful;              /* values there, and those that may repeat a place */
};

/* These give false when memory runs out. */

/* The node has no values from location `end` on. */
bool cx_grid_add(struct cx_grid *grid, const cortex_arithmetic *arithmetic,
                 const cortex_values *values, int end);

/* Takes what waits into the rows. Values of one place add up in the order in which they came. */
bool cx_grid_settle(struct cx_grid *grid, const cortex_arithmetic *arithmetic, int threads);

/* Has threads make all rows anew, through one call for each block. */
struct cx_grid_work {
    const cortex_arithmetic *arithmetic;
    size_t nodes, values; /* the second tells whether threads pay */
    bool (*make)(size_t block, struct cx_merger *merger, void *user);
    void *user;
};

bool cx_grid_make(struct cx_grid *grid, int threads, struct cx_grid_work work);

static inline struct cx_row cx_grid_row(const struct cx_grid *grid, int node)
{
    return (size_t)node < grid->rows.count ? grid->rows.items[node] : (struct cx_row){0};
}

void cx_grid_clear(struct cx_grid *grid);

#endif
