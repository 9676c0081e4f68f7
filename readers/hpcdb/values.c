/* The values in profile.db. A thread has an array of (metric id, value), and an array of (context
 * id, index of its first value). Zeros are left out.
 *
 * Inclusive values are read, and delivered less those of the children. That is done here, thread by
 * thread, where a difference that is only rounding can still be told from a measurement. */
#include "readers/hpcdb/reading.h"
#include "support/text.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <sys/param.h>

enum { VALUE_SIZE = 10, CONTEXT_SIZE = 12 };

/* The part of a sum by which it may differ when it is added in another order. */
static const double rounding = 64 * DBL_EPSILON;

enum { MOST_THREADS = 8 };

typedef CX_VECTOR(struct cx_cell) cell_list;

/* What a thread needs while it works out a batch. */
struct desk {
    alignas(128) atomic_bool taken;
    struct cx_hpcdb_file file;
    CX_VECTOR(cell_list) inclusive; /* by metric */
    double *exclusive;              /* by node; all zero between columns */
};

/* What is to be read, in batches of locations that are worked out ahead. */
struct plan {
    const struct cx_hpcdb_reading *reading;
    CX_VECTOR(int) metrics;   /* as in the reading, but only the wanted ones */
    CX_VECTOR(int) locations; /* the selected ones */
    size_t batch_length;
    struct desk desks[MOST_THREADS];
};

struct batch {
    CX_VECTOR(struct cx_column) columns;
    cell_list cells;           /* of one column after another */
    struct cx_profile outcome; /* it only takes a failure, which ends the reading */
};

/* ---- Working out a batch, on any thread ---- */

static inline bool take_value(const struct plan *plan, struct desk *desk, int node,
                              const uint8_t *value)
{
    uint16_t id = U16(value);
    int metric = id < plan->metrics.count ? plan->metrics.items[id] - 1 : CORTEX_NONE;
    cortex_word word = {.integer = (int64_t)U64(value + 2)};

    return metric == CORTEX_NONE ||
           CX_APPEND(desk->inclusive.items[metric], ((struct cx_cell){node, word}));
}

static bool read_inclusive(const struct plan *plan, struct desk *desk,
                           struct cx_hpcdb_thread thread)
{
    struct cx_hpcdb_file *file = &desk->file;

    cx_arena_shrink(&file->loaded);
    const uint8_t *values =
        cx_hpcdb_load(file, thread.values, thread.value_count, VALUE_SIZE, "a thread's values");
    const uint8_t *contexts = cx_hpcdb_load(file, thread.contexts, thread.context_count,
                                            CONTEXT_SIZE, "a thread's contexts");
    if (!values || !contexts)
        return false;
    for (uint64_t i = 0; i < thread.context_count; i++) {
        const uint8_t *context = contexts + i * CONTEXT_SIZE;
        uint64_t first = U64(context + 4);
        uint64_t end =
            i + 1 < thread.context_count ? U64(context + CONTEXT_SIZE + 4) : thread.value_count;
        if (first > end || end > thread.value_count)
            return cx_hpcdb_fail(file, thread.contexts + i * CONTEXT_SIZE,
                                 "a context's values are not among those of its thread");
        /* Context 0 holds the sum of the roots. An unlisted one counts in a listed one. */
        int node = U32(context) ? cx_hpcdb_node(plan->reading, U32(context)) : CORTEX_NONE;
        for (uint64_t k = first; node != CORTEX_NONE && k < end; k++)
            if (!take_value(plan, desk, node, values + k * VALUE_SIZE))
                return cx_profile_out_of_memory(file->profile);
    }
    return true;
}

/* Appends the exclusive values to `out`. */
static bool subtract_children(const int *parents, cell_list inclusive, double *exclusive,
                              cell_list *out)
{
    if (!CX_MAKE_ROOM(*out, out->count + 2 * inclusive.count))
        return false;
    struct cx_cell *next = out->items + out->count;

    CX_EACH (cell, inclusive) {
        exclusive[cell->node] += cell->value.real;
        if (parents[cell->node] != CORTEX_NONE)
            exclusive[parents[cell->node]] -= cell->value.real;
    }
    CX_EACH (cell, inclusive) { /* without a branch, which would often be mispredicted */
        double value = exclusive[cell->node];
        exclusive[cell->node] = 0;
        *next = (struct cx_cell){cell->node, {.real = value}};
        next += (int)!isfinite(value) | (fabs(value) > rounding * fabs(cell->value.real));
    }
    CX_EACH (cell, inclusive) { /* a parent has no cell if its values cancel */
        int parent = parents[cell->node];
        if (parent != CORTEX_NONE && exclusive[parent] != 0) {
            *next++ = (struct cx_cell){parent, {.real = exclusive[parent]}};
            exclusive[parent] = 0;
        }
    }
    out->count = (size_t)(next - out->items);
    return true;
}

static bool add_columns(const struct plan *plan, struct desk *desk, int location,
                        struct batch *batch)
{
    const struct cx_hpcdb_reading *reading = plan->reading;

    if (!desk->exclusive)
        desk->exclusive = calloc(reading->parents.count, sizeof(double));
    if (!desk->exclusive || !CX_REACH(desk->inclusive, (size_t)reading->metric_count - 1))
        return cx_profile_out_of_memory(&batch->outcome);
    CX_EACH (cells, desk->inclusive)
        cells->count = 0;
    if (!read_inclusive(plan, desk, reading->threads.items[location]))
        return false;
    for (int metric = 0; metric < reading->metric_count; metric++) {
        cell_list inclusive = desk->inclusive.items[metric];
        size_t before = batch->cells.count;
        if (inclusive.count > 0 &&
            !(subtract_children(reading->parents.items, inclusive, desk->exclusive,
                                &batch->cells) &&
              CX_APPEND(batch->columns, ((struct cx_column){metric, location, nullptr,
                                                            batch->cells.count - before}))))
            return cx_profile_out_of_memory(&batch->outcome);
    }
    return true;
}

static void work_out(size_t index, void *slot, void *user)
{
    struct plan *plan = user;
    struct batch *batch = slot;
    struct desk *desk = plan->desks;
    size_t next = index * plan->batch_length,
           end = MIN(next + plan->batch_length, plan->locations.count);

    while (atomic_exchange(&desk->taken, true))
        desk = desk + 1 < plan->desks + MOST_THREADS ? desk + 1 : plan->desks;
    desk->file.profile = &batch->outcome;
    desk->file.path = plan->reading->values.path;
    desk->file.input = plan->reading->values.input;
    batch->cells.count = batch->columns.count = 0;
    while (next < end && add_columns(plan, desk, plan->locations.items[next], batch))
        next++;
    desk->taken = false;
}

static void clear_batch(void *slot)
{
    struct batch *batch = slot;

    free(batch->cells.items);
    free(batch->columns.items);
    cx_text_free(batch->outcome.error);
}

static void clear_desk(struct desk *desk)
{
    CX_EACH (cells, desk->inclusive)
        free(cells->items);
    free(desk->inclusive.items);
    free(desk->exclusive);
    cx_arena_free(&desk->file.loaded);
}

/* ---- Delivering ---- */

static void deliver_batch(struct cx_profile *profile, struct batch *batch)
{
    const struct cx_cell *cells = batch->cells.items;

    CX_EACH (column, batch->columns) {
        column->cells = cells;
        cells += column->count;
        cx_deliver_column(profile, *column);
    }
    if (batch->outcome.stopped)
        cx_profile_out_of_memory(profile);
    else if (batch->outcome.error)
        cx_profile_fail(profile, cx_text("%s", batch->outcome.error));
}

static void deliver_batches(struct plan *plan)
{
    enum { BATCHES_PER_THREAD = 3, BATCH_BYTES = 256 << 10 };
    struct cx_profile *profile = plan->reading->profile;

    plan->batch_length =
        1 + BATCH_BYTES * plan->reading->threads.count / (size_t)plan->reading->values.input.size;
    size_t count = howmany(plan->locations.count, plan->batch_length);
    struct cx_ahead *ahead =
        cx_prepare_ahead(profile, MOST_THREADS,
                         (struct cx_pieces){count, sizeof(struct batch), BATCHES_PER_THREAD,
                                            work_out, clear_batch, plan});
    for (size_t i = 0; i < count && cx_goes_on(profile); i++) {
        deliver_batch(profile, cx_ahead_next(ahead));
        cx_profile_progress(profile, (double)(i + 1) / (double)count);
    }
    cx_ahead_end(ahead);
    for (int i = 0; i < MOST_THREADS; i++)
        clear_desk(&plan->desks[i]);
}

bool cx_hpcdb_deliver_values(struct cx_hpcdb_reading *reading)
{
    struct cx_profile *profile = reading->profile;
    struct plan plan = {.reading = reading};
    bool fits = true, wanted = false;

    CX_EACH (metric, reading->metrics) {
        bool wants = *metric && cx_wants(profile, *metric - 1);
        fits = fits && CX_APPEND(plan.metrics, wants ? *metric : 0);
        wanted |= wants;
    }
    for (int location = 0; (size_t)location < reading->threads.count; location++)
        if (cx_is_selected(profile, location))
            fits = fits && CX_APPEND(plan.locations, location);
    if (!fits)
        cx_profile_out_of_memory(profile);
    else if (wanted && reading->parents.count > 0)
        deliver_batches(&plan);
    free(plan.metrics.items);
    free(plan.locations.items);
    return cx_goes_on(profile);
}
