/* Where rows have to be inflated, added up or kept, threads do that ahead, in batches. What a batch
 * lacks is read again, to say why. */
#include "readers/cube/sweep.h"

#include "readers/cube/rows.h"
#include "stream/arithmetic.h"

#include <stdatomic.h>
#include <sys/param.h>

/* Bytes of rows in a batch. Totals take no room, so there it may be more. Threads that fill the
 * tree's room would wait for each other within one huge page. */
enum { BATCH_OF_ROWS = 128 << 10, BATCH_OF_TOTALS = 1 << 20, BATCH_IN_ROOM = 4 << 20 };
enum { SLOTS_PER_THREAD = 4, MOST_BYTES_AHEAD = 256 << 20, MOST_IN_BATCH = 4096 };

struct sweep {
    const struct cube *cube;
    const struct cube_metric *metric;
    struct cube_rows *rows;
    size_t length;     /* of a batch, in nodes */
    int columns;       /* that it keeps of a row: all, or their total */
    cortex_word *room; /* from cx_room_for_rows; if NULL, the batches keep the rows */
    atomic_size_t room_taken;
};

struct batch {
    struct cube_rows *rows; /* a copy */
    CX_VECTOR(cortex_word) words;
    CX_VECTOR(const cortex_word *) kept; /* by node; NULL if it has no row */
};

/* Nodes are taken in the order of the file. */
static int node_at(const struct sweep *sweep, size_t position)
{
    return sweep->cube->clusters ? (int)position
                                 : cube_node_at(sweep->cube, sweep->metric, position);
}

static size_t count_rows(const struct sweep *sweep, size_t first, size_t end)
{
    size_t count = 0;

    for (size_t position = first; position < end; position++)
        count += cx_cube_has_row(sweep->rows, node_at(sweep, position));
    return count;
}

static void keep_row(const struct sweep *sweep, cortex_word *kept, const cortex_word *row)
{
    const cortex_arithmetic *arithmetic = sweep->metric->type.arithmetic;
    int count = (int)sweep->cube->locations.count;

    if (sweep->columns < count) {
        cx_add_up(arithmetic, kept, row, count);
    } else if (sweep->room && !cx_is_plain_sum(arithmetic)) {
        cx_cube_clear(arithmetic, kept, (size_t)count);
        cx_combine(arithmetic, arithmetic->add, kept, false, row, count);
    } else {
        memcpy(kept, row, cube_row_words(sweep->cube, sweep->metric) * sizeof *row);
    }
}

static void read_batch(size_t index, void *slot, void *user)
{
    struct sweep *sweep = user;
    struct batch *batch = slot;
    size_t first = index * sweep->length,
           end = MIN(first + sweep->length, sweep->cube->nodes.count),
           width = (size_t)sweep->columns * (size_t)sweep->metric->type.arithmetic->words;

    batch->kept.count = 0;
    if (!(batch->rows || (batch->rows = cx_cube_copy_rows(sweep->rows))) ||
        !(sweep->room || CX_RESERVE(batch->words, sweep->length * width)) ||
        !CX_RESERVE(batch->kept, sweep->length))
        return;
    cortex_word *kept = sweep->room
                            ? sweep->room + atomic_fetch_add(&sweep->room_taken,
                                                             count_rows(sweep, first, end) * width)
                            : batch->words.items;
    for (size_t position = first; position < end; position++) {
        const cortex_word *row = cx_cube_row(batch->rows, node_at(sweep, position));

        if (cx_cube_rows_failed(batch->rows))
            return;
        batch->kept.items[batch->kept.count++] = row ? kept : nullptr;
        if (row) {
            keep_row(sweep, kept, row);
            kept += width;
        }
    }
}

static void clear_batch(void *slot)
{
    struct batch *batch = slot;

    cx_cube_close_rows(batch->rows);
    free(batch->words.items);
    free(batch->kept.items);
}

/* NULL if that is of no use. */
static struct cx_ahead *read_ahead(struct sweep *sweep, struct cx_profile *profile, int metric)
{
    size_t words = cube_row_words(sweep->cube, sweep->metric),
           row_size = words * sizeof(cortex_word);
    bool totals = cx_totals_suffice(profile);

    if (!totals && !sweep->cube->clusters)
        sweep->room = cx_room_for_rows(profile, metric,
                                       count_rows(sweep, 0, sweep->cube->nodes.count) * words);
    size_t bytes = totals ? BATCH_OF_TOTALS : sweep->room ? BATCH_IN_ROOM : BATCH_OF_ROWS;
    sweep->columns = totals ? 1 : (int)sweep->cube->locations.count;
    sweep->length = MIN(bytes / row_size + 1, MOST_IN_BATCH);
    if (!totals && !sweep->room && cx_cube_storage(sweep->rows) == CUBE_PLAIN)
        return nullptr;
    return cx_prepare_ahead(profile, (int)MAX(MOST_BYTES_AHEAD / SLOTS_PER_THREAD / row_size, 1),
                            (struct cx_pieces){(sweep->cube->nodes.count - 1) / sweep->length + 1,
                                               sizeof(struct batch), SLOTS_PER_THREAD, read_batch,
                                               clear_batch, sweep});
}

static void deliver_nodes(struct sweep *sweep, struct cx_profile *profile, int metric)
{
    const struct cube *cube = sweep->cube;
    struct cx_ahead *ahead = read_ahead(sweep, profile, metric);
    const struct batch *batch = nullptr;

    for (size_t i = 0; i < cube->nodes.count && !cube->error && cx_goes_on(profile); i++) {
        size_t place = i % sweep->length;
        cortex_values values = {metric, node_at(sweep, i), .count = (int)cube->locations.count};

        if (ahead && place == 0)
            batch = cx_ahead_next(ahead);
        if (batch && place < batch->kept.count) {
            values.count = sweep->columns;
            values.words = batch->kept.items[place];
        } else {
            values.words = cx_cube_row(sweep->rows, values.node);
        }
        if (values.words)
            cx_deliver_values(profile, values);
    }
    cx_ahead_end(ahead);
}

void cx_cube_deliver_rows(struct cube *cube, struct cx_profile *profile, int metric)
{
    struct sweep sweep = {cube, .metric = &cube->metrics.items[metric]};

    sweep.rows = cx_cube_open_rows(cube, sweep.metric);
    if (sweep.rows && cx_cube_storage(sweep.rows) != CUBE_NO_ROWS)
        deliver_nodes(&sweep, profile, metric);
    cx_cube_close_rows(sweep.rows);
}
