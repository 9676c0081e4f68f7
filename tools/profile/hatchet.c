/* convert --to hatchet: the list of trees that Hatchet's GraphFrame.from_literal takes. */
#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/profile/work.h"

#include <math.h>

/* Hatchet knows an inclusive column by this ending. */
static void write_value(struct output *out, const struct work *work, int metric, int node,
                        cortex_view view)
{
    const char *name = work->has->metrics[metric].name;
    char *column = allocate(strlen(name) + sizeof " (inc)", 1);
    double value = cortex_tree_value(work->tree, metric, node, CORTEX_ALL, view);

    stpcpy(stpcpy(column, name), view == CORTEX_INCLUSIVE ? " (inc)" : "");
    write_json_string(out, column);
    write_text(out, isfinite(value) ? ":" : ":null");
    if (isfinite(value))
        write_real(out, value);
    free(column);
}

static void open_node(struct output *out, const struct work *work, int node)
{
    const char *separator = "";

    write_text(out, "\n{\"frame\":{\"type\":\"function\",\"name\":");
    write_label(out, work, node, write_json_string);
    write_text(out, "},\"metrics\":{");
    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        for (int view = CORTEX_EXCLUSIVE; view <= CORTEX_INCLUSIVE; view++) {
            if (!cortex_has_view(&work->has->metrics[*metric], (cortex_view)view))
                continue;
            write_text(out, separator);
            write_value(out, work, *metric, node, (cortex_view)view);
            separator = ",";
        }
    }
    write_text(out, "},\"children\":[");
}

/* A leaf also closes the nodes that end with it. */
static void write_node(struct sheet *sheet, const struct work *work, int node)
{
    int next = cortex_tree_next(work->tree, CORTEX_NONE, node),
        depth = next == CORTEX_NONE ? 0 : cortex_tree_depth(work->tree, next);

    open_node(sheet->out, work, node);
    for (int open = cortex_tree_depth(work->tree, node); open >= depth; open--)
        write_text(sheet->out, open == depth && next != CORTEX_NONE ? "]}," : "]}");
}

static bool write_hatchet(struct work *work)
{
    for (int i = 0; i < work->metric_count; i++)
        if (!load_metric(work, work->metrics[i]))
            return false;
    write_text(work->out, "[");
    write_nodes(&(struct sheet){.out = work->out}, work, write_node);
    write_text(work->out, "]\n");
    return true;
}

const struct command to_hatchet = {"hatchet", ALL_METRICS, false, write_hatchet};
