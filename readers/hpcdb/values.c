/* The values in profile.db. A thread has an array of (metric id, value), and an array of (context
 * id, index of its first value). Zeros are left out.
 *
 * Inclusive values are read, and delivered less those of the children. That is done here, thread by
 * thread, where a difference that is only rounding can still be told from a measurement. */
#include "readers/hpcdb/reading.h"
#include "support/text.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

enum { VALUE_SIZE = 10, CONTEXT_SIZE = 12 };

/* The part of a sum by which it may differ when it is added in another order. */
static const double rounding = 64 * DBL_EPSILON;

/* What is to be read, in batches of locations that are worked out ahead. */
struct plan {
    const struct cx_hpcdb_reading *reading;
    CX_VECTOR(int) metrics;   /* as in the reading, but only the wanted ones */
    CX_VECTOR(int) locations; /* the selected ones */
    size_t batch_length;
};

struct cell {
    int node;
    double value;
};

typedef CX_VECTOR(struct cell) column;

/* The exclusive values of one metric on one location end at a cell. */
struct stretch {
    int metric, location;
    size_t end;
};

struct batch {
    column cells;
    CX_VECTOR(struct stretch) stretches;
    struct cx_profile outcome; /* it only takes a failure, which ends the batch */

    struct cx_hpcdb_file file;
    CX_VECTOR(column) inclusive; /* by metric */
    double *exclusive;           /* by node; all zero between columns */
};

/* ---- Working out a batch, on any thread ---- */

static inline bool take_value(const struct plan *plan, struct batch *batch, int node,
                              const uint8_t *value)
{
    uint16_t id = U16(value);
    int metric = id < plan->metrics.count ? plan->metrics.items[id] - 1 : CORTEX_NONE;
    cortex_word word = {.integer = (int64_t)U64(value + 2)};

    return metric == CORTEX_NONE ||
           CX_APPEND(batch->inclusive.items[metric], ((struct cell){node, word.real}));
}

static bool fill_columns(const struct plan *plan, struct batch *batch,
                         struct cx_hpcdb_thread thread)
{
    struct cx_hpcdb_file *file = &batch->file;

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
            if (!take_value(plan, batch, node, values + k * VALUE_SIZE))
                return cx_profile_out_of_memory(&batch->outcome);
    }
    return true;
}

/* Moves a node's exclusive value to `*next`, and gives where the one after it goes. */
static inline struct cell *collect(double *exclusive, struct cell inclusive, struct cell *next)
{
    double value = exclusive[inclusive.node];

    exclusive[inclusive.node] = 0;
    *next = (struct cell){inclusive.node, value};
    return next + (!isfinite(value) | (fabs(value) > rounding * fabs(inclusive.value)));
}

static bool subtract_children(const struct plan *plan, struct batch *batch, struct stretch stretch)
{
    const int *parents = plan->reading->parents.items;
    column cells = batch->inclusive.items[stretch.metric];
    double *exclusive = batch->exclusive;

    batch->inclusive.items[stretch.metric].count = 0;
    if (cells.count == 0)
        return true;
    if (!CX_RESERVE(batch->cells, batch->cells.count + cells.count))
        return false;
    CX_EACH (cell, cells) {
        exclusive[cell->node] += cell->value;
        if (parents[cell->node] != CORTEX_NONE)
            exclusive[parents[cell->node]] -= cell->value;
    }
    struct cell *next = batch->cells.items + batch->cells.count;
    CX_EACH (cell, cells)
        next = collect(exclusive, *cell, next);
    batch->cells.count = (size_t)(next - batch->cells.items);

    CX_EACH (cell, cells) { /* a parent has no cell if its values cancel */
        int parent = parents[cell->node];
        if (parent == CORTEX_NONE || exclusive[parent] == 0)
            continue;
        if (!CX_APPEND(batch->cells, ((struct cell){parent, exclusive[parent]})))
            return false;
        exclusive[parent] = 0;
    }
    stretch.end = batch->cells.count;
    return CX_APPEND(batch->stretches, stretch);
}

static void work_out(size_t index, void *slot, void *user)
{
    const struct plan *plan = user;
    const struct cx_hpcdb_reading *reading = plan->reading;
    struct batch *batch = slot;
    size_t first = index * plan->batch_length,
           end = MIN(first + plan->batch_length, plan->locations.count);

    batch->cells.count = batch->stretches.count = 0;
    if (!batch->exclusive) {
        batch->file = (struct cx_hpcdb_file){&batch->outcome, reading->values.path,
                                             .input = reading->values.input};
        batch->exclusive = calloc(reading->parents.count, sizeof(double));
    }
    if (!batch->exclusive || !CX_REACH(batch->inclusive, (size_t)reading->metric_count - 1))
        cx_profile_out_of_memory(&batch->outcome);
    for (size_t i = first; i < end; i++) {
        int location = plan->locations.items[i];
        if (!fill_columns(plan, batch, reading->threads.items[location]))
            return;
        for (int metric = 0; metric < reading->metric_count; metric++)
            if (!subtract_children(plan, batch, (struct stretch){metric, location, 0}))
                cx_profile_out_of_memory(&batch->outcome);
    }
}

static void clear_batch(void *slot)
{
    struct batch *batch = slot;

    CX_EACH (cells, batch->inclusive)
        free(cells->items);
    free(batch->inclusive.items);
    free(batch->exclusive);
    free(batch->cells.items);
    free(batch->stretches.items);
    cx_text_free(batch->outcome.error);
    cx_arena_free(&batch->file.loaded);
}

/* ---- Delivering ---- */

static void deliver_batch(struct cx_profile *profile, const struct batch *batch)
{
    const struct cell *cell = batch->cells.items;

    CX_EACH (stretch, batch->stretches)
        for (; cell < batch->cells.items + stretch->end; cell++)
            cx_deliver_value(profile, stretch->metric, cell->node, stretch->location,
                             (cortex_word){.real = cell->value});
    if (batch->outcome.stopped)
        cx_profile_out_of_memory(profile);
    else if (batch->outcome.error)
        cx_profile_fail(profile, cx_text("%s", batch->outcome.error));
}

static void deliver_batches(struct plan *plan)
{
    enum { MOST_THREADS = 8, BATCHES_PER_THREAD = 3, BATCH_BYTES = 256 << 10 };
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
