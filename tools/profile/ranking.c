#include "tools/profile/ranking.h"

#include "tools/common/command.h"

#include <math.h>

static int heavier_first(const void *first, const void *second)
{
    const struct ranked *a = first, *b = second;
    double x = isnan(a->weight) ? -INFINITY : a->weight,
           y = isnan(b->weight) ? -INFINITY : b->weight;

    return x != y ? (x < y) - (x > y) : a->id - b->id;
}

void sort_by_weight(struct ranked *items, size_t count)
{
    if (count > 1)
        qsort(items, count, sizeof *items, heavier_first);
}

double total_of(const struct work *work, int metric)
{
    int *roots = allocate((size_t)work->has->node_count + 1, sizeof *roots), count = 0;

    for (int root = cortex_tree_first_child(work->tree, CORTEX_NONE); root != CORTEX_NONE;
         root = cortex_tree_next_sibling(work->tree, root))
        roots[count++] = root;
    double total = cortex_tree_sum(work->tree, metric, roots, count, CORTEX_ALL, CORTEX_INCLUSIVE);
    free(roots);
    return total;
}

static double weight_of(const struct work *work, const int *metrics, int metric_count, int node)
{
    double weight = NAN;

    for (int i = 0; i < metric_count; i++)
        weight =
            fmax(weight, cortex_tree_value(work->tree, metrics[i], node, CORTEX_ALL,
                                           cortex_widest_view(&work->has->metrics[metrics[i]])));
    return weight;
}

/* The nodes still to be listed wait at the far end of `waiting`, the next one first. */
struct ranking rank_nodes(const struct work *work, const int *metrics, int metric_count)
{
    size_t room = (size_t)work->has->node_count + 1, top = room, count = 0;
    struct ranked *waiting = allocate(room, sizeof *waiting);
    int *listed = allocate(room, sizeof *listed);
    double least = NAN;

    for (int i = 0; work->request->threshold > 0 && i < metric_count; i++)
        least = fmax(least, total_of(work, metrics[i]) * work->request->threshold / 100);
    for (int node = CORTEX_NONE;; node = listed[count++] = waiting[top++].id) {
        size_t siblings_end = top;
        bool opens = cortex_tree_depth(work->tree, node) + 1 < work->request->depth;
        for (int child = cortex_tree_first_child(work->tree, node); opens && child != CORTEX_NONE;
             child = cortex_tree_next_sibling(work->tree, child)) {
            double weight = weight_of(work, metrics, metric_count, child);
            if (!(weight < least))
                waiting[--top] = (struct ranked){weight, child};
        }
        sort_by_weight(waiting + top, siblings_end - top);
        if (top == room)
            break;
    }
    free(waiting);
    return (struct ranking){work, metrics, metric_count, total_of(work, *metrics), listed, count};
}

void prefetch_ranked(size_t first, int count, const void *context)
{
    const struct ranking *ranking = context;

    for (int i = 0; i < ranking->metric_count; i++)
        cortex_tree_prefetch(ranking->work->tree, ranking->metrics[i], ranking->nodes + first,
                             count);
}

void percent_cell(struct sheet *sheet, double part, double total)
{
    double percent = total != 0 ? 100 * part / total : NAN, tenths = 10 * percent;
    char text[32];

    if (sheet->style != TEXT || !isfinite(percent)) {
        real_cell(sheet, percent);
        return;
    }
    if (tenths > 0 && tenths < 1e6 && fabs(tenths - floor(tenths) - 0.5) > 1e-6) {
        int rounded = (int)(tenths + 0.5); /* as below, which is slow */
        *put_integer(put_char(put_integer(text, rounded / 10), '.'), rounded % 10) = '\0';
    } else {
        snprintf(text, sizeof text, "%.1f", percent);
    }
    text_cell(sheet, text);
}

/* Of the values, and so many `copies` of one more. Sums of differences keep their digits where the
 * values lie close together. */
static void moment_cells(struct sheet *sheet, const double *values, int count, double other,
                         int copies)
{
    double seen = count + copies, first = copies > 0 ? other : count > 0 ? *values : NAN;
    double lowest = first, highest = first, base = isinf(first) ? 0 : first;
    double sum = copies > 0 ? other - base : 0;

    for (int i = 0; i < count; i++) {
        sum += values[i] - base;
        lowest = values[i] < lowest ? values[i] : lowest;
        highest = values[i] > highest ? values[i] : highest;
    }
    double mean = base + sum / seen,
           squares = copies > 0 ? copies * (other - mean) * (other - mean) : 0;
    for (int i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    real_cell(sheet, lowest);
    real_cell(sheet, mean);
    real_cell(sheet, highest);
    real_cell(sheet, sqrt(squares / seen));
}

void spread_cells(struct sheet *sheet, const struct work *work, int metric, const int *nodes,
                  int count, cortex_view view)
{
    size_t room = (size_t)work->has->location_count + 1;
    double *values = malloc(room * (sizeof(double) + sizeof(int))); /* clearing it would be slow */

    if (!values)
        run_out_of_memory();
    int *locations = (int *)(values + room), unlisted = work->selected_count, kept = 0;
    int listed = cortex_tree_spread(work->tree, metric, nodes, count, view, locations, values);
    bool all = work->selected_count == work->has->location_count;
    if (listed < 0)
        run_out_of_memory();
    for (int i = 0; i < listed; i++) {
        bool selected = all || work->has->locations[locations[i]].selected;
        unlisted -= selected;
        if (selected && !isnan(values[i]))
            values[kept++] = values[i];
    }
    double other = unlisted ? cortex_tree_sum(work->tree, metric, nodes, 0, CORTEX_ALL, view) : NAN;
    moment_cells(sheet, values, kept, other, isnan(other) ? 0 : unlisted);
    free(values);
}
