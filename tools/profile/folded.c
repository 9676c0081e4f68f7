/* convert --to folded: a line per call path with its exclusive value, for flame graph tools. */
#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/profile/work.h"

#include <math.h>

/* The format has no escapes. */
static void write_frame(struct output *out, const char *name)
{
    for (; *name; name++)
        commit(out, put_char(reserve(out), (char)(*name == ';'           ? ':'
                                                  : (uint8_t)*name < ' ' ? ' '
                                                                         : *name)));
}

/* Some tools take whole numbers only, so seconds become nanoseconds. */
static double amount_of(const struct work *work, int metric, int node)
{
    const char *unit = work->has->metrics[metric].unit;
    double value = cortex_tree_value(work->tree, metric, node, CORTEX_ALL, CORTEX_EXCLUSIVE);

    return strcmp(unit, "s") == 0 || strcmp(unit, "sec") == 0 ? round(value * 1e9) : value;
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
    int *path = allocate((size_t)work->has->node_count + 1, sizeof *path);
    for (int node = CORTEX_NONE;
         !work->out->error &&
         (node = cortex_tree_next(work->tree, CORTEX_NONE, node)) != CORTEX_NONE;) {
        int depth = cortex_tree_depth(work->tree, node);
        double amount = amount_of(work, metric, node);
        path[depth] = node;
        if (!(amount > 0 && isfinite(amount)))
            continue;
        for (int level = 0; level <= depth; level++) {
            write_frame(work->out, label_of(work, path[level]));
            write_text(work->out, level < depth ? ";" : " ");
        }
        write_real(work->out, amount);
        write_text(work->out, "\n");
    }
    free(path);
    return true;
}

const struct command to_folded = {"folded", MAIN_METRIC, false, write_folded};
