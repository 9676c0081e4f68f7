/* tree: the call tree, heaviest first. The spread is that of the inclusive value. */
#include "tools/profile/ranking.h"

#include <stdlib.h>

static void write_node(struct sheet *sheet, size_t index, const void *context)
{
    const struct ranking *ranking = context;
    const struct work *work = ranking->work;
    int metric = *ranking->metrics, node = ranking->nodes[index];

    text_cell(sheet, work->has->metrics[metric].name);
    id_cell(sheet, number_of(work, node));
    id_cell(sheet, number_of(work, work->has->nodes[node].parent));
    integer_cell(sheet, cortex_tree_depth(work->tree, node));
    value_cell(sheet, work, metric, node, CORTEX_ALL, CORTEX_INCLUSIVE);
    percent_cell(sheet, cortex_tree_value(work->tree, metric, node, CORTEX_ALL, CORTEX_INCLUSIVE),
                 ranking->total);
    value_cell(sheet, work, metric, node, CORTEX_ALL, CORTEX_EXCLUSIVE);
    spread_cells(sheet, work, metric, &node, 1, cortex_widest_view(&work->has->metrics[metric]));
    label_cell(sheet, work, node);
}

static bool write_tree(struct work *work)
{
    const struct column columns[] = {{"metric", 0},
                                     {"node", 0},
                                     {"parent", 0},
                                     {"depth", 0},
                                     {"inclusive", NUMBER_WIDTH},
                                     {"percent", 7},
                                     {"exclusive", NUMBER_WIDTH},
                                     SPREAD_COLUMNS(work),
                                     {"name", TO_THE_END},
                                     {}};
    struct sheet sheet = {};

    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        if (!load_metric(work, *metric))
            continue;
        begin_metric(&sheet, work, *metric, columns);
        struct ranking ranking = rank_nodes(work, metric, 1);
        write_rows(&sheet, threads_for(work, metric, 1),
                   (struct rows){ranking.count, spread_effort(work), write_node, &ranking,
                                 prefetch_ranked});
        free(ranking.nodes);
    }
    return true;
}

const struct command tree_command = {"tree", MAIN_METRIC, true, write_tree};
