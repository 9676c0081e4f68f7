/* The stored values of a metric: a row for each node, with a value for each location. */
#ifndef CX_READERS_CUBE_ROWS_H
#define CX_READERS_CUBE_ROWS_H

#include "readers/cube/model.h"

struct cube_rows;

/* NULL if it fails the cube. A metric without members has no rows. */
struct cube_rows *cx_cube_open_rows(struct cube *cube, const struct cube_metric *metric);

/* For another thread. A copy does not fail the cube, and is closed before its original. NULL when
 * memory runs out. */
struct cube_rows *cx_cube_copy_rows(const struct cube_rows *rows);

/* Accepts NULL. */
void cx_cube_close_rows(struct cube_rows *rows);

/* The row of a node, until the next one is asked for. NULL if it has none, and on failure. */
const cortex_word *cx_cube_row(struct cube_rows *rows, int node);
bool cx_cube_rows_failed(const struct cube_rows *rows);

enum cube_storage { CUBE_NO_ROWS, CUBE_PLAIN, CUBE_COMPRESSED };

enum cube_storage cx_cube_storage(const struct cube_rows *rows);

bool cx_cube_has_row(const struct cube_rows *rows, int stored_node);

/* The stored node at a position of the metric's index. */
static inline int cube_node_at(const struct cube *cube, const struct cube_metric *metric,
                               size_t position)
{
    return metric->stored == CORTEX_INCLUSIVE ? cube->inclusive_order[position] : (int)position;
}

/* Whether a metric's values are wanted, and are to be found in the file. */
bool cx_cube_reads(const struct cube *cube, const struct cx_profile *profile, int metric);

static inline void cx_cube_deliver_row(const struct cube *cube, struct cx_profile *profile,
                                       int metric, int node, const cortex_word *row)
{
    cx_deliver_values(profile, (cortex_values){metric, node, 0, (int)cube->locations.count, row});
}

#endif
