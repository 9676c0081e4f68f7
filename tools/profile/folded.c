/* convert --to folded: a line per call path with its exclusive value, for flame graph tools. */
#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/profile/work.h"

#include <math.h>

/* The format has no escapes. */
static void write_frame(struct output *out, const char *name)
{
    while (*name) {
        char *at = reserve(out);
        for (const char *end = at + OUTPUT_ROOM; at < end && *name; name++)
            *at++ = (char)(*name == ';' ? ':' : (uint8_t)*name < ' ' ? ' ' : *name);
        commit(out, at);
    }
}

/* Some tools take whole numbers only, so seconds become nanoseconds. */
static double amount_of(const struct work *work, int metric, int node)
{
    const char *unit = work->has->metrics[metric].unit;
    double value = cortex_tree_value(work->tree, metric, node, CORTEX_ALL, CORTEX_EXCLUSIVE);

    return strcmp(unit, "s") == 0 || strcmp(unit, "sec") == 0 ? round(value * 1e9) : value;
}

static void write_stack(struct sheet *sheet, const struct work *work, int node)
{
    double amount = amount_of(work, work->metrics[0], node);

    if (!(amount > 0 && isfinite(amount)))
        return;
    int depth = cortex_tree_depth(work->tree, node);
    int *path = allocate((size_t)depth + 1, sizeof *path);
    for (int level = depth; level >= 0; level--, node = work->has->nodes[node].parent)
        path[level] = node;
    for (int level = 0; level <= depth; level++) {
        write_label(sheet->out, work, path[level], write_frame);
        write_char(sheet->out, level < depth ? ';' : ' ');
    }
    write_real(sheet->out, amount);
    write_char(sheet->out, '\n');
    free(path);
}

static bool write_folded(struct work *work)
{
    int metric = work->metrics[0];

    if (work->metric_count > 1 || !cortex_has_view(&work->has->metrics[metric], CORTEX_EXCLUSIVE)) {
        complain(
            "folded stacks take one metric that has exclusive values; choose it with --metric");
        return false;
    }
    if (!load_metric(work, metric))
        return false;
    write_nodes(&(struct sheet){.out = work->out}, work, write_stack);
    return true;
}

const struct command to_folded = {"folded", MAIN_METRIC, false, write_folded};
