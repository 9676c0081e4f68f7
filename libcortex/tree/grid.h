/* The rows of all nodes, for one view of a metric.
 *
 * Most formats give one location after another, and each value would miss the cache on the way to
 * its row. So values wait as they come, apart for each block of nodes, until threads settle them.
 */
#ifndef CX_TREE_GRID_H
#define CX_TREE_GRID_H

#include "tree/row.h"

enum { CX_BLOCK_NODES = 256 };

/* A word that is followed by the values of consecutive locations. */
struct cx_grid_run {
    int first_location;
    uint16_t node; /* within the block */
    uint16_t count;
};

/* The runs of one block. */
struct cx_backlog {
    cortex_word *free;
    size_t room;
    struct cx_grid_page *first, *last;
};

/* A zeroed one is empty. */
struct cx_grid {
    CX_VECTOR(struct cx_row) rows;     /* by node */
    CX_VECTOR(struct cx_arena) arenas; /* of the rows */
    size_t size;                       /* of the rows, in values */
    const cortex_word *lent, *end_of_lent;

    CX_VECTOR(struct cx_backlog) backlogs; /* by block */
    struct cx_arena pages;                 /* of those */
    size_t waiting, doubtful;              /* values there, and those that may repeat a place */
};

/* Private: the backlog has room for it. */
static inline void cx_append_run(struct cx_backlog *backlog, struct cx_grid_run run,
                                 const cortex_word *words, size_t length)
{
    cortex_word *at = backlog->free;

    backlog->free += 1 + length;
    backlog->room -= 1 + length;
    memcpy(at, &run, sizeof run);
    memcpy(at + 1, words, length * sizeof *words);
}

/* Memory for rows, which stay there when they are added. It lasts until the grid is settled. NULL
 * when memory runs out. */
cortex_word *cx_grid_lend(struct cx_grid *grid, size_t words);

/* These give false when memory runs out. */

/* Private: all but the most common case of the next. */
bool cx_grid_add_slowly(struct cx_grid *grid, const cortex_arithmetic *arithmetic,
                        cortex_values values, int end);

/* So far the node has no values from location `end` on. */
static inline bool cx_grid_add(struct cx_grid *grid, const cortex_arithmetic *arithmetic,
                               cortex_values values, int end)
{
    size_t block = (size_t)values.node / CX_BLOCK_NODES;

    if (values.count > 1 || arithmetic->words > 1 || values.first_location < end ||
        block >= grid->backlogs.count || grid->backlogs.items[block].room < 2)
        return cx_grid_add_slowly(grid, arithmetic, values, end);
    grid->waiting++;
    cx_append_run(
        &grid->backlogs.items[block],
        (struct cx_grid_run){values.first_location, (size_t)values.node % CX_BLOCK_NODES, 1},
        values.words, 1);
    return true;
}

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
    return (size_t)node < grid->rows.count ? grid->rows.items[node] : (struct cx_row){};
}

void cx_grid_clear(struct cx_grid *grid);

#endif
