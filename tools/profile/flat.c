/* flat: the values by function name, heaviest first. The spread is that of the exclusive value. */
#include "tools/common/command.h"
#include "tools/profile/ranking.h"

/* A function's nodes are a stretch of `nodes`. Its inclusive value counts only those that are not
 * inside another, which are at the start of the same stretch of `outermost`. */
struct function {
    int first, count, outermost_count;
    int open;
};

struct functions {
    const struct work *work;
    int *nodes, *outermost;
    struct function *list;
    int count;
};

static int by_name(const void *a, const void *b, void *regions)
{
    const cortex_region *all = regions;

    return strcmp(all[*(const int *)a].name, all[*(const int *)b].name);
}

/* Gives each region the position of its name in the alphabet. */
static int *number_names(const cortex_definitions *has)
{
    size_t count = (size_t)has->region_count;
    int *sorted = allocate(count + 1, sizeof(int)), *numbers = allocate(count + 1, sizeof(int));

    for (int region = 0; region < has->region_count; region++)
        sorted[region] = region;
    qsort_r(sorted, count, sizeof(int), by_name, (void *)has->regions);
    for (size_t i = 1; i < count; i++)
        numbers[sorted[i]] = numbers[sorted[i - 1]] +
                             (by_name(&sorted[i - 1], &sorted[i], (void *)has->regions) != 0);
    free(sorted);
    return numbers;
}

/* Walks depth first, and counts how often each function is on the path. */
static void place_nodes(struct functions *all, const int *numbers)
{
    const struct work *work = all->work;
    const cortex_node *nodes = work->has->nodes;

    for (int node = CORTEX_NONE, latest = CORTEX_NONE;
         (node = cortex_tree_next(work->tree, CORTEX_NONE, node)) != CORTEX_NONE; latest = node) {
        for (; latest != nodes[node].parent; latest = nodes[latest].parent)
            all->list[numbers[nodes[latest].region]].open--;
        struct function *function = &all->list[numbers[nodes[node].region]];
        all->nodes[function->first + function->count++] = node;
        if (function->open++ == 0)
            all->outermost[function->first + function->outermost_count++] = node;
    }
}

static struct functions group_by_name(const struct work *work)
{
    const cortex_definitions *has = work->has;
    int *numbers = number_names(has);
    struct functions all = {work, allocate((size_t)has->node_count + 1, sizeof(int)),
                            allocate((size_t)has->node_count + 1, sizeof(int)),
                            .list = allocate((size_t)has->region_count + 1, sizeof *all.list)};

    for (int node = 0; node < has->node_count; node++)
        all.list[numbers[has->nodes[node].region] + 1].first++;
    for (int i = 1; i < has->region_count; i++)
        all.list[i].first += all.list[i - 1].first;
    place_nodes(&all, numbers);
    for (int i = 0; i < has->region_count; i++)
        if (all.list[i].count > 0)
            all.list[all.count++] = all.list[i];
    free(numbers);
    return all;
}

static const int *nodes_of(const struct functions *all, int id, cortex_view view, int *count)
{
    const struct function *function = &all->list[id];

    *count = view == CORTEX_EXCLUSIVE ? function->count : function->outermost_count;
    return (view == CORTEX_EXCLUSIVE ? all->nodes : all->outermost) + function->first;
}

static double value_of(const struct functions *all, int id, int metric, cortex_view view)
{
    int count;
    const int *nodes = nodes_of(all, id, view, &count);

    return cortex_tree_sum(all->work->tree, metric, nodes, count, CORTEX_ALL, view);
}

/* The functions by their weight in one metric. */
struct listing {
    const struct functions *all;
    int metric;
    cortex_view view;
    double total;
    struct ranked *order;
};

static void write_function(struct sheet *sheet, size_t index, const void *context)
{
    const struct listing *listing = context;
    const struct functions *all = listing->all;
    struct ranked function = listing->order[index];
    int metric = listing->metric, count;
    const int *nodes = nodes_of(all, function.id, listing->view, &count);

    text_cell(sheet, all->work->has->metrics[metric].name);
    real_cell(sheet, listing->view == CORTEX_EXCLUSIVE
                         ? function.weight
                         : value_of(all, function.id, metric, CORTEX_EXCLUSIVE));
    percent_cell(sheet, function.weight, listing->total);
    real_cell(sheet, value_of(all, function.id, metric, CORTEX_INCLUSIVE));
    spread_cells(sheet, all->work, metric, nodes, count, listing->view);
    text_cell(sheet, cortex_tree_name(all->work->tree, *nodes));
}

/* One node of each will do: where they have many, they are few. */
static void prefetch_functions(size_t first, int count, const void *context)
{
    const struct listing *listing = context;
    const struct functions *all = listing->all;
    int nodes[ROWS_AHEAD];

    for (int i = 0; i < count; i++) {
        int start = all->list[listing->order[first + (size_t)i].id].first;
        nodes[i] = all->nodes[start];
        __builtin_prefetch(&all->outermost[start]);
    }
    cortex_tree_prefetch(all->work->tree, listing->metric, nodes, count);
}

static void write_functions(struct sheet *sheet, const struct functions *all, int metric)
{
    const struct work *work = all->work;
    cortex_view view = cortex_has_view(&work->has->metrics[metric], CORTEX_EXCLUSIVE)
                           ? CORTEX_EXCLUSIVE
                           : CORTEX_INCLUSIVE;
    struct ranked *order = allocate((size_t)all->count + 1, sizeof *order);
    double total = total_of(work, metric), threshold = work->request->threshold;
    size_t count = (size_t)all->count, shown = 0;

    for (int id = 0; id < all->count; id++)
        order[id] = (struct ranked){value_of(all, id, metric, view), id};
    sort_by_weight(order, count);
    while (shown < count && !(threshold > 0 && order[shown].weight < total * threshold / 100))
        shown++;
    write_rows(sheet, threads_for(work, &metric, 1),
               (struct rows){shown, spread_effort(work), write_function,
                             &(struct listing){all, metric, view, total, order},
                             prefetch_functions});
    free(order);
}

static bool write_flat(struct work *work)
{
    const struct column columns[] = {{"metric", 0},
                                     {"exclusive", NUMBER_WIDTH},
                                     {"percent", 7},
                                     {"inclusive", NUMBER_WIDTH},
                                     SPREAD_COLUMNS(work),
                                     {"name", TO_THE_END},
                                     {}};
    struct functions all = group_by_name(work);
    struct sheet sheet = {};

    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        if (!load_metric(work, *metric))
            continue;
        begin_metric(&sheet, work, *metric, columns);
        write_functions(&sheet, &all, *metric);
    }
    free(all.nodes);
    free(all.outermost);
    free(all.list);
    return true;
}

const struct command flat_command = {"flat", MAIN_METRIC, true, write_flat};
