/* The values in profile.db. A thread has an array of (metric id, value), and an array of (context
 * id, index of its first value). Zeros are left out.
 *
 * Inclusive values are read, and delivered less those of the children. That is done here, thread by
 * thread, where a difference that is only rounding can still be told from a measurement. */
#include "readers/hpcdb/reading.h"

#include <float.h>
#include <math.h>

enum { VALUE_SIZE = 10, CONTEXT_SIZE = 12 };

/* The part of a sum by which it may differ when it is added in another order. */
static const double rounding = 64 * DBL_EPSILON;

struct cell {
    int node;
    double inclusive;
};

typedef CX_VECTOR(struct cell) column;

struct sheet {
    struct cx_hpcdb_reading *reading;
    int location;
    column *columns;   /* by metric */
    double *exclusive; /* by node; all zero between columns */
};

static void take_value(struct sheet *sheet, int node, const uint8_t *value)
{
    struct cx_hpcdb_reading *reading = sheet->reading;
    uint16_t id = U16(value);
    int metric = id < reading->metrics.count ? reading->metrics.items[id] - 1 : CORTEX_NONE;
    cortex_word word = {.integer = (int64_t)U64(value + 2)};

    if (metric != CORTEX_NONE && cx_wants(reading->profile, metric) &&
        !CX_APPEND(sheet->columns[metric], ((struct cell){node, word.real})))
        cx_profile_out_of_memory(reading->profile);
}

static void fill_columns(struct sheet *sheet, const struct cx_hpcdb_thread *thread)
{
    struct cx_hpcdb_file *file = &sheet->reading->values;
    const uint8_t *values =
        cx_hpcdb_load(file, thread->values, thread->value_count, VALUE_SIZE, "a thread's values");
    const uint8_t *contexts = cx_hpcdb_load(file, thread->contexts, thread->context_count,
                                            CONTEXT_SIZE, "a thread's contexts");

    for (uint64_t i = 0; values && contexts && i < thread->context_count; i++) {
        const uint8_t *context = contexts + i * CONTEXT_SIZE;
        uint64_t first = U64(context + 4);
        uint64_t end =
            i + 1 < thread->context_count ? U64(context + CONTEXT_SIZE + 4) : thread->value_count;
        if (first > end || end > thread->value_count) {
            cx_hpcdb_fail(file, thread->contexts + i * CONTEXT_SIZE,
                          "a context's values are not among those of its thread");
            break;
        }
        /* Context 0 holds the sum of the roots. An unlisted one counts in a listed one. */
        int node = U32(context) ? cx_hpcdb_node(sheet->reading, U32(context)) : CORTEX_NONE;
        for (uint64_t k = first; node != CORTEX_NONE && k < end; k++)
            take_value(sheet, node, values + k * VALUE_SIZE);
    }
    cx_arena_reset(&file->loaded);
}

static void deliver_cell(struct sheet *sheet, int metric, struct cell cell)
{
    double value = sheet->exclusive[cell.node];

    sheet->exclusive[cell.node] = 0;
    if (!isfinite(value) || fabs(value) > rounding * fabs(cell.inclusive))
        cx_deliver_value(sheet->reading->profile, metric, cell.node, sheet->location,
                         (cortex_word){.real = value});
}

static void deliver_column(struct sheet *sheet, int metric)
{
    const int *parents = sheet->reading->parents.items;
    column *cells = &sheet->columns[metric];

    CX_EACH (cell, *cells) {
        sheet->exclusive[cell->node] += cell->inclusive;
        if (parents[cell->node] != CORTEX_NONE)
            sheet->exclusive[parents[cell->node]] -= cell->inclusive;
    }
    CX_EACH (cell, *cells)
        deliver_cell(sheet, metric, *cell);
    CX_EACH (cell, *cells) /* a parent has no cell if its values cancel */
        if (parents[cell->node] != CORTEX_NONE)
            deliver_cell(sheet, metric, (struct cell){parents[cell->node], 0});
    cells->count = 0;
}

static void deliver_threads(struct sheet *sheet)
{
    struct cx_hpcdb_reading *reading = sheet->reading;

    for (; (size_t)sheet->location < reading->threads.count; sheet->location++) {
        if (!cx_is_selected(reading->profile, sheet->location))
            continue;
        fill_columns(sheet, &reading->threads.items[sheet->location]);
        for (int metric = 0; metric < reading->metric_count; metric++)
            deliver_column(sheet, metric);
        cx_profile_progress(reading->profile,
                            (sheet->location + 1.0) / (double)reading->threads.count);
    }
}

bool cx_hpcdb_deliver_values(struct cx_hpcdb_reading *reading)
{
    bool wanted = false;

    for (int metric = 0; metric < reading->metric_count; metric++)
        wanted |= cx_wants(reading->profile, metric);
    if (!wanted || reading->parents.count == 0)
        return cx_goes_on(reading->profile);

    struct sheet sheet = {.reading = reading,
                          .columns = calloc((size_t)reading->metric_count, sizeof(column)),
                          .exclusive = calloc(reading->parents.count, sizeof(double))};
    if (sheet.columns && sheet.exclusive)
        deliver_threads(&sheet);
    else
        cx_profile_out_of_memory(reading->profile);
    for (int metric = 0; sheet.columns && metric < reading->metric_count; metric++)
        free(sheet.columns[metric].items);
    free(sheet.columns);
    free(sheet.exclusive);
    return cx_goes_on(reading->profile);
}
