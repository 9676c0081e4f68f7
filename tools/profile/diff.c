/* diff: the inclusive values of two runs, matched by call path. */
#include "tools/common/command.h"
#include "tools/profile/ranking.h"

#include <math.h>

/* The second run's metric of the same name, which the tree has marked with its number. */
static int counterpart(const struct work *work, int metric)
{
    const char *name = work->has->metrics[metric].name;
    size_t length = strlen(name);

    for (int id = work->second_metrics;
         metric < work->second_metrics && id < work->has->metric_count; id++) {
        const char *other = work->has->metrics[id].name;
        if (strncmp(other, name, length) == 0 && strcmp(other + length, " (2)") == 0)
            return id;
    }
    complain("only %s has the metric %s; choose one that both have with --metric",
             work->request->paths[metric >= work->second_metrics], name);
    return CORTEX_NONE;
}

static void write_node(struct sheet *sheet, size_t index, const void *context)
{
    const struct ranking *ranking = context;
    const struct work *work = ranking->work;
    const int *metrics = ranking->metrics, node = ranking->nodes[index];
    cortex_view view = cortex_widest_view(&work->has->metrics[metrics[0]]);
    double first = cortex_tree_value(work->tree, metrics[0], node, CORTEX_ALL, view),
           second = cortex_tree_value(work->tree, metrics[1], node, CORTEX_ALL, view);

    text_cell(sheet, work->has->metrics[metrics[0]].name);
    id_cell(sheet, node);
    id_cell(sheet, work->has->nodes[node].parent);
    real_cell(sheet, first);
    real_cell(sheet, second);
    real_cell(sheet, second - first);
    real_cell(sheet, first != 0 ? second / first : NAN);
    label_cell(sheet, work, node);
}

static bool write_diff(struct work *work)
{
    static const struct column columns[] = {{"metric", 0},
                                            {"node", 0},
                                            {"parent", 0},
                                            {"first", NUMBER_WIDTH},
                                            {"second", NUMBER_WIDTH},
                                            {"difference", NUMBER_WIDTH},
                                            {"ratio", NUMBER_WIDTH},
                                            {"name", TO_THE_END},
                                            {}};
    struct sheet sheet = {};

    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        int both[] = {*metric, counterpart(work, *metric)};
        if (both[1] == CORTEX_NONE || !load_metric(work, both[0]) || !load_metric(work, both[1]))
            return false;
        begin_metric(&sheet, work, *metric, columns);
        struct ranking ranking = rank_nodes(work, both, 2);
        write_rows(&sheet, threads_for(work, both, 2),
                   (struct rows){ranking.count, 1, write_node, &ranking, prefetch_ranked});
        free(ranking.nodes);
    }
    return true;
}

const struct command diff_command = {"diff", MAIN_METRIC, false, write_diff};
