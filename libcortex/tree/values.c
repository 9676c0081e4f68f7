/* Loading metrics, and answering for their values. */
#include "stream/profile.h"
#include "stream/source.h"
#include "tree/model.h"

#include <cortex/parallel.h>

#include <math.h>
#include <sys/param.h>

enum { DEEPEST_FORMULA = 64, SHORT_VALUE = 8 };

/* ---- Reading ---- */

void cx_tree_exhausted(cortex_tree *tree)
{
    tree->exhausted = true;
    if (tree->current)
        cortex_stop(tree->current->source);
}

CX_INLINE void add_values(cortex_tree *tree, const cortex_values *values)
{
    if (!cx_measure_add(&tree->measures.items[values->metric], &tree->metrics.items[values->metric],
                        *values, tree->options.per_location))
        cx_tree_exhausted(tree);
}

static void add_as_reals(cortex_tree *tree, const cortex_values *integers)
{
    for (int i = 0; i < integers->count; i++) {
        cortex_word real = {.real = (double)integers->words[i].integer};
        add_values(tree, &(cortex_values){integers->metric, integers->node,
                                          integers->first_location + i, 1, &real});
    }
}

static void on_values(const cortex_values *given, void *user)
{
    cortex_tree *tree = user;
    const struct cx_part *part = tree->current;

    /* A file that has grown since it was added may name more than the tree knows. */
    if ((size_t)given->node >= part->nodes.count ||
        given->first_location + given->count > part->location_count)
        return;
    struct cx_part_metric metric = part->metrics.items[given->metric];
    cortex_values values = {metric.id, part->nodes.items[given->node],
                            part->first_location + given->first_location, given->count,
                            given->words};
    if (metric.integer && tree->metrics.items[metric.id].arithmetic == &cortex_real_sum)
        add_as_reals(tree, &values);
    else
        add_values(tree, &values);
}

static void on_column(const struct cx_column *column, void *user)
{
    cortex_tree *tree = user;
    const struct cx_part part = *tree->current;
    struct cx_part_metric own = part.metrics.items[column->metric];
    const cortex_metric metric = tree->metrics.items[own.id];
    struct cx_measure *measure = &tree->measures.items[own.id];
    bool as_reals = own.integer && metric.arithmetic == &cortex_real_sum,
         per_location = tree->options.per_location, fits = true;
    int location = part.first_location + column->location;

    if (column->location >= part.location_count)
        return;
    for (const struct cx_cell *cell = column->cells, *end = cell + column->count;
         fits && cell < end; cell++) {
        cortex_word value =
            as_reals ? (cortex_word){.real = (double)cell->value.integer} : cell->value;
        fits = (size_t)cell->node >= part.nodes.count ||
               cx_measure_add(
                   measure, &metric,
                   (cortex_values){own.id, part.nodes.items[cell->node], location, 1, &value},
                   per_location);
    }
    if (!fits)
        cx_tree_exhausted(tree);
}

/* The rows of later sources are merged with those of the first, and so copied anyway. */
static cortex_word *room_for_rows(int metric, size_t words, void *user)
{
    cortex_tree *tree = user;
    int id = tree->current->metrics.items[metric].id;
    const cortex_metric *own = &tree->metrics.items[id];

    return tree->options.per_location && tree->current == tree->parts.items
               ? cx_grid_lend(&tree->measures.items[id].views[own->stored].grid, words)
               : nullptr;
}

static void on_progress(double done, void *user)
{
    const cortex_tree *tree = user;

    if (tree->options.on_progress)
        tree->options.on_progress(done, tree->options.user);
}

static int out_of_memory(void)
{
    cortex_log(CORTEX_LOG_ERROR, "out of memory");
    return -1;
}

int cx_tree_read(cortex_tree *tree, struct cx_part *part, cortex_callbacks callbacks,
                 void (*on_next_part)(void *tree))
{
    callbacks.on_values = on_values;
    callbacks.on_progress = on_progress;
    tree->current = part;
    part->source->tree =
        (struct cx_tree_hooks){!tree->options.per_location, on_column, room_for_rows, on_next_part};
    int result = tree->exhausted ? -1 : cortex_read(part->source, &callbacks, nullptr, tree);
    part->source->tree = (struct cx_tree_hooks){};
    tree->current = nullptr;
    return tree->exhausted ? out_of_memory() : result;
}

static bool is_missing(const cortex_tree *tree, const struct cx_part_metric *metric)
{
    return !metric->read && tree->measures.items[metric->id].reading;
}

static bool on_metric(const cortex_metric *given, void *user)
{
    cortex_tree *tree = user;

    if ((size_t)given->id >= tree->current->metrics.count)
        return false;
    struct cx_part_metric *metric = &tree->current->metrics.items[given->id];
    bool wanted = is_missing(tree, metric);
    metric->read |= wanted;
    return wanted;
}

static int read_missing(cortex_tree *tree)
{
    int result = 0;

    CX_EACH (part, tree->parts) {
        bool misses = false;
        CX_EACH (metric, part->metrics)
            misses |= is_missing(tree, metric);
        if (misses)
            result |= cx_tree_read(tree, part, (cortex_callbacks){.on_metric = on_metric}, nullptr);
    }
    return result;
}

/* ---- Loading ---- */

static struct cx_part *part_of(const cortex_tree *tree, int metric)
{
    return &tree->parts.items[tree->measures.items[metric].part];
}

/* CORTEX_NONE if the source broke off before it. */
static int operand_of(const cortex_tree *tree, int metric, int index)
{
    const struct cx_part *part = part_of(tree, metric);
    size_t operand = (size_t)tree->metrics.items[metric].formula->operands[index];

    return operand < part->metrics.count ? part->metrics.items[operand].id : CORTEX_NONE;
}

static bool map_nodes_back(struct cx_part *part)
{
    for (size_t node = 0; node < part->nodes.count; node++) {
        if (!CX_REACH(part->own_nodes, (size_t)part->nodes.items[node]))
            return false;
        part->own_nodes.items[part->nodes.items[node]] = (int)node + 1;
    }
    return true;
}

/* Marks the metric, and all that it is made of, for reading. Gives NULL, or why not. */
/* NOLINTNEXTLINE(misc-no-recursion): the depth is limited */
static const char *mark(cortex_tree *tree, int id, int depth)
{
    if (id == CORTEX_NONE)
        return "its formula uses a metric that is missing";
    const cortex_metric *metric = &tree->metrics.items[id];
    struct cx_measure *measure = &tree->measures.items[id];
    const char *obstacle = *metric->unavailable ? metric->unavailable : nullptr;

    if (obstacle || measure->loaded || measure->reading)
        return obstacle;
    if (metric->formula) {
        if (depth == DEEPEST_FORMULA || metric->formula->operand_count > CX_MOST_OPERANDS)
            return "its formula refers to itself, or to too many metrics";
        if (!part_of(tree, id)->own_nodes.count && !map_nodes_back(part_of(tree, id)))
            return "out of memory";
        for (int i = 0; !obstacle && i < metric->formula->operand_count; i++)
            obstacle = mark(tree, operand_of(tree, id, i), depth + 1);
    }
    measure->reading = true;
    return obstacle;
}

static int threads_of(const cortex_tree *tree)
{
    int threads = 1;

    CX_EACH (part, tree->parts)
        threads = MAX(threads, cortex_threads(part->source));
    return threads;
}

int cortex_tree_load(cortex_tree *tree, int metric)
{
    if ((size_t)metric >= tree->metrics.count) {
        cortex_log(CORTEX_LOG_ERROR, "there is no metric %d", metric);
        return -1;
    }
    const char *obstacle = mark(tree, metric, 0);
    int result = obstacle ? -1 : read_missing(tree);

    if (obstacle)
        cortex_log(CORTEX_LOG_ERROR, "the metric %s is unavailable: %s",
                   tree->metrics.items[metric].name, obstacle);
    for (size_t id = 0; id < tree->metrics.count; id++) {
        struct cx_measure *measure = &tree->measures.items[id];
        if (measure->reading && !obstacle) {
            measure->loaded =
                cx_measure_complete(measure, &tree->metrics.items[id], tree, threads_of(tree));
            if (!measure->loaded) {
                cortex_tree_unload(tree, (int)id);
                result = out_of_memory();
            }
        }
        measure->reading = false;
    }
    return result;
}

void cortex_tree_unload(cortex_tree *tree, int metric)
{
    if ((size_t)metric >= tree->metrics.count)
        return;
    cx_measure_clear(&tree->measures.items[metric]);
    CX_EACH (part, tree->parts)
        CX_EACH (own, part->metrics)
            own->read &= own->id != metric;
    for (size_t id = 0; id < tree->metrics.count; id++) /* it may have been an operand */
        tree->measures.items[id].loaded &= !tree->metrics.items[id].formula;
}

/* ---- Values ---- */

static bool is_loaded(const cortex_tree *tree, int metric, int location)
{
    return (size_t)metric < tree->metrics.count && tree->measures.items[metric].loaded &&
           (location == CORTEX_ALL || tree->options.per_location);
}

static inline const cortex_word *words_of(const cortex_tree *tree, int metric, int node,
                                          int location, cortex_view view)
{
    const cortex_arithmetic *arithmetic = tree->metrics.items[metric].arithmetic;
    const struct cx_plane *plane = &tree->measures.items[metric].views[view];

    if (location != CORTEX_ALL)
        return cx_row_find(cx_grid_row(&plane->grid, node), arithmetic, location);
    const struct cx_total *total = cx_total_of(plane, arithmetic, node);
    return total ? total->sum : nullptr;
}

const cortex_word *cortex_tree_words(const cortex_tree *tree, int metric, int node, int location,
                                     cortex_view view)
{
    return is_loaded(tree, metric, location) ? words_of(tree, metric, node, location, view)
                                             : nullptr;
}

/* A formula knows nodes and locations by the ids of its own source. */
/* NOLINTNEXTLINE(misc-no-recursion): loading has limited the depth */
static double evaluate(const cortex_tree *tree, int metric, const int *nodes, int count,
                       int location, cortex_view view)
{
    const cortex_formula *formula = tree->metrics.items[metric].formula;
    const struct cx_part *part = part_of(tree, metric);
    double values[CX_MOST_OPERANDS][2];

    for (int i = 0; i < formula->operand_count; i++)
        for (int each = CORTEX_EXCLUSIVE; each <= CORTEX_INCLUSIVE; each++)
            values[i][each] = cortex_tree_sum(tree, operand_of(tree, metric, i), nodes, count,
                                              location, (cortex_view)each);
    bool own_node = count == 1 && (size_t)*nodes < part->own_nodes.count;
    location -= part->first_location;
    return formula->evaluate(formula, own_node ? part->own_nodes.items[*nodes] - 1 : CORTEX_NONE,
                             location >= 0 && location < part->location_count ? location
                                                                              : CORTEX_ALL,
                             view, (const double (*)[2])values);
}

/* NOLINTNEXTLINE(misc-no-recursion): see evaluate */
double cortex_tree_sum(const cortex_tree *tree, int metric, const int *nodes, int count,
                       int location, cortex_view view)
{
    if (!is_loaded(tree, metric, location))
        return NAN;
    const cortex_metric *definition = &tree->metrics.items[metric];
    const cortex_arithmetic *arithmetic = definition->arithmetic;

    if (definition->formula)
        return evaluate(tree, metric, nodes, count, location, view);
    if (!cortex_has_view(definition, view))
        return NAN;
    cortex_word room[SHORT_VALUE], *sum = room;
    if (arithmetic->words > SHORT_VALUE && !(sum = calloc((size_t)arithmetic->words, sizeof *sum)))
        return NAN;
    cx_clear_value(arithmetic, sum);
    for (int i = 0; i < count; i++) {
        const cortex_word *value = words_of(tree, metric, nodes[i], location, view);
        if (value)
            cx_combine(arithmetic, arithmetic->add, sum, true, value, 1);
    }
    double number = cx_number(arithmetic, sum);
    if (sum != room)
        free(sum);
    return number;
}

int cortex_tree_spread(const cortex_tree *tree, int metric, const int *nodes, int count,
                       cortex_view view, int *locations, double *values)
{
    if (!is_loaded(tree, metric, 0))
        return 0;
    const cortex_metric *definition = &tree->metrics.items[metric];
    const struct cx_grid *grid = &tree->measures.items[metric].views[view].grid;
    const cortex_arithmetic *arithmetic = definition->arithmetic;
    int end = (int)tree->locations.count;

    if (definition->formula) {
        for (int location = 0; location < end; location++) {
            locations[location] = location;
            values[location] = evaluate(tree, metric, nodes, count, location, view);
        }
        return end;
    }
    if (count <= 1)
        return count == 1 ? cx_row_list(cx_grid_row(grid, *nodes), arithmetic, locations, values)
                          : 0;
    struct cx_merger merger = {.arithmetic = arithmetic};
    struct cx_row sum;
    bool fits = CX_RESERVE(merger.pieces, (size_t)count);
    for (int i = 0; fits && i < count; i++)
        merger.pieces.items[i] = cx_grid_row(grid, nodes[i]);
    fits =
        fits && cx_merge_rows(&merger, merger.pieces.items, (size_t)count, arithmetic->add, &sum);
    int listed = fits ? cx_row_list(sum, arithmetic, locations, values) : out_of_memory();
    cx_merger_free(&merger);
    return listed;
}

double cortex_tree_value(const cortex_tree *tree, int metric, int node, int location,
                         cortex_view view)
{
    return cortex_tree_sum(tree, metric, &node, 1, location, view);
}

/* Each loop follows the pointers that the one before it has fetched. */
void cortex_tree_prefetch(const cortex_tree *tree, int metric, const int *nodes, int count)
{
    if (!is_loaded(tree, metric, CORTEX_ALL))
        return;
    const struct cx_plane *views = tree->measures.items[metric].views;

    for (int i = 0; i < count; i++) {
        size_t node = (size_t)nodes[i],
               at = cx_total_at(tree->metrics.items[metric].arithmetic, nodes[i]);
        __builtin_prefetch(&tree->nodes.items[node].region);
        __builtin_prefetch(&tree->nodes.items[node].parameters);
        __builtin_prefetch(&tree->links.items[node + 1]);
        for (const struct cx_plane *plane = views; plane < views + 2; plane++) {
            __builtin_prefetch(at < plane->totals.count ? &plane->totals.items[at] : nullptr);
            __builtin_prefetch(node < plane->grid.rows.count ? &plane->grid.rows.items[node]
                                                             : nullptr);
        }
    }
    for (int i = 0; i < count; i++) {
        __builtin_prefetch(&tree->regions.items[tree->nodes.items[nodes[i]].region].name);
        for (const struct cx_plane *plane = views; plane < views + 2; plane++)
            __builtin_prefetch(cx_grid_row(&plane->grid, nodes[i]).words);
    }
    for (int i = 0; i < count; i++)
        __builtin_prefetch(cortex_tree_name(tree, nodes[i]));
}
