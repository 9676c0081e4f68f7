/* flat: the values by function name, heaviest first. The spread is that of the exclusive value. */
#include "tools/common/command.h"
#include "tools/profile/ranking.h"

/* A function's nodes are a stretch of `nodes`. Its inclusive value counts only those that are not
 * inside another, which are at the start of the same stretch of `outermost`. */
struct function {
    int first, count, outermost_count;
};

struct functions {
    const struct work *work;
    int *position, *end; /* by node: where its subtree starts and ends, depth first */
    int *nodes, *outermost;
    struct function *list;
    int count;
};

static int by_name_and_position(const void *first, const void *second, void *context)
{
    const struct functions *all = context;
    int a = *(const int *)first, b = *(const int *)second,
        order = strcmp(cortex_tree_name(all->work->tree, a), cortex_tree_name(all->work->tree, b));

    return order ? order : all->position[a] - all->position[b];
}

static void number_subtrees(struct functions *all)
{
    const struct work *work = all->work;

    for (int node = CORTEX_NONE, count = 0;
         (node = cortex_tree_next(work->tree, CORTEX_NONE, node)) != CORTEX_NONE; count++) {
        all->nodes[count] = node;
        all->position[node] = count;
        all->end[node] = count + 1;
    }
    for (int node = work->has->node_count - 1; node >= 0; node--) {
        int parent = work->has->nodes[node].parent;
        if (parent != CORTEX_NONE && all->end[parent] < all->end[node])
            all->end[parent] = all->end[node];
    }
}

static struct functions group_by_name(const struct work *work)
{
    size_t size = (size_t)work->has->node_count;
    int *lists = allocate(4 * size + 1, sizeof *lists), covered = 0;
    struct functions all = {work,
                            lists,
                            lists + size,
                            lists + 2 * size,
                            lists + 3 * size,
                            .list = allocate(size + 1, sizeof *all.list)};

    number_subtrees(&all);
    qsort_r(all.nodes, size, sizeof(int), by_name_and_position, &all);
    for (int i = 0; i < (int)size; i++) {
        int node = all.nodes[i];
        if (i == 0 || strcmp(cortex_tree_name(work->tree, node),
                             cortex_tree_name(work->tree, all.nodes[i - 1])) != 0) {
            all.list[all.count++].first = i;
            covered = 0;
        }
        struct function *function = &all.list[all.count - 1];
        function->count++;
        if (all.position[node] >= covered) {
            all.outermost[function->first + function->outermost_count++] = node;
            covered = all.end[node];
        }
    }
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

static void write_functions(struct sheet *sheet, const struct functions *all, int metric)
{
    const struct work *work = all->work;
    cortex_view view = cortex_has_view(&work->has->metrics[metric], CORTEX_EXCLUSIVE)
                           ? CORTEX_EXCLUSIVE
                           : CORTEX_INCLUSIVE;
    struct ranked *order = allocate((size_t)all->count + 1, sizeof *order);
    double total = total_of(work, metric), threshold = work->request->threshold;

    for (int id = 0; id < all->count; id++)
        order[id] = (struct ranked){value_of(all, id, metric, view), id};
    sort_by_weight(order, (size_t)all->count);
    for (const struct ranked *next = order; next < order + all->count; next++) {
        int count;
        const int *nodes = nodes_of(all, next->id, view, &count);
        if (threshold > 0 && next->weight < total * threshold / 100)
            break;
        text_cell(sheet, work->has->metrics[metric].name);
        real_cell(sheet, value_of(all, next->id, metric, CORTEX_EXCLUSIVE));
        percent_cell(sheet, next->weight, total);
        real_cell(sheet, value_of(all, next->id, metric, CORTEX_INCLUSIVE));
        spread_cells(sheet, work, metric, nodes, count, view);
        text_cell(sheet, cortex_tree_name(work->tree, *nodes));
    }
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
                                     {0}};
    struct functions all = group_by_name(work);
    struct sheet sheet = {0};

    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        if (!load_metric(work, *metric))
            continue;
        begin_metric(&sheet, work, *metric, columns);
        write_functions(&sheet, &all, *metric);
    }
    free(all.position);
    free(all.list);
    return true;
}

const struct command flat_command = {"flat", MAIN_METRIC, true, write_flat};
