/* convert --to hatchet: the list of trees that Hatchet's GraphFrame.from_literal takes. */
#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/profile/work.h"

#include <math.h>

/* Hatchet knows an inclusive column by this ending. */
static void write_value(const struct work *work, int metric, int node, cortex_view view)
{
    const char *name = work->has->metrics[metric].name;
    char *column = allocate(strlen(name) + sizeof " (inc)", 1);
    double value = cortex_tree_value(work->tree, metric, node, CORTEX_ALL, view);

    stpcpy(stpcpy(column, name), view == CORTEX_INCLUSIVE ? " (inc)" : "");
    write_json_string(work->out, column);
    write_text(work->out, isfinite(value) ? ":" : ":null");
    if (isfinite(value))
        write_real(work->out, value);
    free(column);
}

static void open_node(const struct work *work, int node)
{
    const char *separator = "";

    write_text(work->out, "\n{\"frame\":{\"type\":\"function\",\"name\":");
    write_json_string(work->out, label_of(work, node));
    write_text(work->out, "},\"metrics\":{");
    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        for (int view = CORTEX_EXCLUSIVE; view <= CORTEX_INCLUSIVE; view++) {
            if (!cortex_has_view(&work->has->metrics[*metric], (cortex_view)view))
                continue;
            write_text(work->out, separator);
            write_value(work, *metric, node, (cortex_view)view);
            separator = ",";
        }
    }
    write_text(work->out, "},\"children\":[");
}

static bool write_hatchet(struct work *work)
{
    int open = 0;

    for (int i = 0; i < work->metric_count; i++)
        if (!load_metric(work, work->metrics[i]))
            return false;
    write_text(work->out, "[");
    for (int node = cortex_tree_next(work->tree, CORTEX_NONE, CORTEX_NONE); node != CORTEX_NONE;) {
        open_node(work, node);
        node = cortex_tree_next(work->tree, CORTEX_NONE, node);
        int depth = node == CORTEX_NONE ? 0 : cortex_tree_depth(work->tree, node);
        for (open++; open > depth; open--)
            write_text(work->out, open == depth + 1 && node != CORTEX_NONE ? "]}," : "]}");
    }
    write_text(work->out, "]\n");
    return true;
}

const struct command to_hatchet = {"hatchet", ALL_METRICS, false, write_hatchet};
