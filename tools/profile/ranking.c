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
int *rank_nodes(const struct work *work, const int *metrics, int metric_count)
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
    listed[count] = CORTEX_NONE;
    free(waiting);
    return listed;
}

void percent_cell(struct sheet *sheet, double part, double total)
{
    double percent = total != 0 ? 100 * part / total : NAN;
    char text[32];

    if (sheet->style != TEXT || !isfinite(percent)) {
        real_cell(sheet, percent);
        return;
    }
    snprintf(text, sizeof text, "%.1f", percent);
    text_cell(sheet, text);
}

/* Welford's method, which keeps its digits where the values lie close together. */
void spread_cells(struct sheet *sheet, const struct work *work, int metric, const int *nodes,
                  int count, cortex_view view)
{
    double lowest = NAN, highest = NAN, mean = 0, squares = 0, seen = 0;

    for (int location = 0; location < work->has->location_count; location++) {
        double value = cortex_tree_sum(work->tree, metric, nodes, count, location, view);
        if (!work->has->locations[location].selected || isnan(value))
            continue;
        double step = value - mean;
        mean += step / ++seen;
        squares += step * (value - mean);
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    real_cell(sheet, lowest);
    real_cell(sheet, seen > 0 ? mean : NAN);
    real_cell(sheet, highest);
    real_cell(sheet, seen > 0 ? sqrt(squares / seen) : NAN);
}
