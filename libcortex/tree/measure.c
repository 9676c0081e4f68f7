#include "tree/measure.h"

void cx_clear_value(const cortex_arithmetic *arithmetic, cortex_word *value)
{
    for (int i = 0; i < arithmetic->words; i++)
        value[i] = arithmetic->empty ? arithmetic->empty[i] : (cortex_word){0};
}

static void clear_plane(struct cx_plane *plane)
{
    free(plane->rows.items);
    cx_arena_free(&plane->arena);
    *plane = (struct cx_plane){0};
}

static inline cortex_word *words_of(struct cx_row *row, const cortex_arithmetic *arithmetic)
{
    return row->slots == 1 && arithmetic->words == 1 ? &row->only : row->words;
}

/* Rows double, since locations may keep coming. */
static cortex_word *widen(struct cx_plane *plane, const cortex_arithmetic *arithmetic,
                          struct cx_row *row, int slots)
{
    size_t words = (size_t)arithmetic->words;
    struct cx_row larger = {.slots = slots > 2 * row->slots ? slots : 2 * row->slots};
    size_t size = (size_t)larger.slots * words * sizeof(cortex_word);

    if (size > sizeof larger.only && !(larger.words = cx_arena_take(&plane->arena, size)))
        return NULL;
    cortex_word *values = words_of(&larger, arithmetic);
    if (row->slots)
        memcpy(values, words_of(row, arithmetic), (size_t)row->slots * words * sizeof *values);
    for (int slot = row->slots; slot < larger.slots; slot++)
        cx_clear_value(arithmetic, values + (size_t)slot * words);
    *row = larger;
    return words_of(row, arithmetic);
}

/* The node's row, with at least so many slots. */
static inline cortex_word *reach(struct cx_plane *plane, const cortex_arithmetic *arithmetic,
                                 int node, int slots)
{
    if (!CX_REACH(plane->rows, (size_t)node))
        return NULL;
    struct cx_row *row = plane->rows.items + node;
    return slots <= row->slots ? words_of(row, arithmetic) : widen(plane, arithmetic, row, slots);
}

typedef void operation(const cortex_arithmetic *self, cortex_word *sum, const cortex_word *value);

/* Applies `operate` along `count` values: to as many sums, or all to one. */
static inline void combine(const cortex_arithmetic *arithmetic, operation *operate,
                           cortex_word *sums, bool into_one, const cortex_word *values, int count)
{
    size_t words = (size_t)arithmetic->words;

    /* Most values are plain sums, and there a call for each would be most of the work. */
    if (into_one && operate == cortex_real_sum.add) {
        double sum = sums->real;
        for (int i = 0; i < count; i++)
            sum += values[i].real;
        sums->real = sum;
    } else if (into_one && operate == cortex_integer_sum.add) {
        uint64_t sum = (uint64_t)sums->integer;
        for (int i = 0; i < count; i++)
            sum += (uint64_t)values[i].integer;
        sums->integer = (int64_t)sum;
    } else {
        for (size_t i = 0; i < (size_t)count; i++)
            operate(arithmetic, into_one ? sums : sums + i * words, values + i * words);
    }
}

bool cx_measure_add(struct cx_measure *measure, const cortex_metric *metric,
                    const cortex_values *values, bool per_location)
{
    const cortex_arithmetic *arithmetic = metric->arithmetic;
    int end = per_location ? values->first_location + values->count : 0;
    cortex_word *row = reach(&measure->views[metric->stored], arithmetic, values->node, 1 + end);

    if (!row)
        return false;
    combine(arithmetic, arithmetic->add, row, true, values->words, values->count);
    if (per_location)
        combine(arithmetic, arithmetic->add,
                row + (size_t)(1 + values->first_location) * (size_t)arithmetic->words, false,
                values->words, values->count);
    return true;
}

static struct cx_row row_of(const struct cx_plane *plane, int node)
{
    return (size_t)node < plane->rows.count ? plane->rows.items[node] : (struct cx_row){0};
}

static bool apply(struct cx_plane *plane, const cortex_arithmetic *arithmetic, operation *operate,
                  int node, struct cx_row row)
{
    if (row.slots == 0 || node == CORTEX_NONE)
        return true;
    cortex_word *sums = reach(plane, arithmetic, node, row.slots);
    if (sums)
        combine(arithmetic, operate, sums, row.slots == 1, words_of(&row, arithmetic), row.slots);
    return sums != NULL;
}

/* Going backwards, a node is complete before its parent gets it. */
bool cx_measure_derive(struct cx_measure *measure, const cortex_metric *metric,
                       const cortex_node *nodes, int count)
{
    const cortex_arithmetic *arithmetic = metric->arithmetic;
    bool adds = metric->stored == CORTEX_EXCLUSIVE;
    cortex_view other = adds ? CORTEX_INCLUSIVE : CORTEX_EXCLUSIVE;
    struct cx_plane *stored = &measure->views[metric->stored], *derived = &measure->views[other];
    operation *to_parent = adds ? arithmetic->add : arithmetic->subtract;

    clear_plane(derived);
    if (metric->formula || !cortex_has_view(metric, other))
        return true;
    bool fits = stored->rows.count == 0 || count == 0 || CX_REACH(derived->rows, (size_t)count - 1);
    for (int node = 0; fits && node < count; node++)
        fits = apply(derived, arithmetic, arithmetic->add, node, row_of(stored, node));
    for (int node = count - 1; fits && node >= 0; node--)
        fits = apply(derived, arithmetic, to_parent, nodes[node].parent,
                     row_of(adds ? derived : stored, node));
    return fits;
}

const cortex_word *cx_measure_find(const struct cx_measure *measure, const cortex_metric *metric,
                                   int node, int location, cortex_view view)
{
    const struct cx_plane *plane = &measure->views[view];
    size_t slot = (size_t)location + 1;

    if ((size_t)node >= plane->rows.count || slot >= (size_t)plane->rows.items[node].slots)
        return NULL;
    return words_of(&plane->rows.items[node], metric->arithmetic) +
           slot * (size_t)metric->arithmetic->words;
}

void cx_measure_clear(struct cx_measure *measure)
{
    clear_plane(&measure->views[CORTEX_EXCLUSIVE]);
    clear_plane(&measure->views[CORTEX_INCLUSIVE]);
    measure->loaded = false;
}
