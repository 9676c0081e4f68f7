/* table and find: the values of nodes, in rows. */
#include "tools/common/command.h"
#include "tools/profile/work.h"

enum { NAME_WIDTH = 40 };

struct table {
    const struct work *work;
    int metric;
};

/* The caller frees it. */
static char *path_of(const struct work *work, int node)
{
    char *path = cortex_tree_path(work->tree, node, " > ");

    if (!path)
        run_out_of_memory();
    return path;
}

static void write_node(struct sheet *sheet, size_t index, const void *context)
{
    const struct table *table = context;
    const struct work *work = table->work;
    int metric = table->metric, node = (int)index;
    const char *name = cortex_tree_name(work->tree, node), *wanted = work->request->name;
    bool each = work->request->per_location;

    if (wanted && strcmp(name, wanted) != 0)
        return;
    char *path = wanted ? path_of(work, node) : nullptr;
    for (int i = 0; i < (each ? work->has->location_count : 1); i++) {
        int location = each ? i : CORTEX_ALL;
        if (each && !work->has->locations[i].selected)
            continue;
        text_cell(sheet, work->has->metrics[metric].name);
        id_cell(sheet, number_of(work, node));
        id_cell(sheet, number_of(work, work->has->nodes[node].parent));
        text_cell(sheet, path ? path : name);
        value_cell(sheet, work, metric, node, location, CORTEX_EXCLUSIVE);
        value_cell(sheet, work, metric, node, location, CORTEX_INCLUSIVE);
        if (each)
            integer_cell(sheet, location);
    }
    free(path);
}

static int next_found(const struct work *work, int node)
{
    return cortex_tree_find_node(work->tree, work->request->name, node);
}

static int widest_path(const struct work *work)
{
    enum { WIDEST = 100 };
    size_t widest = strlen("path");

    for (int node = CORTEX_NONE;
         widest < WIDEST && (node = next_found(work, node)) != CORTEX_NONE;) {
        char *path = path_of(work, node);
        widest = strlen(path) > widest ? strlen(path) : widest;
        free(path);
    }
    return widest < WIDEST ? (int)widest : WIDEST;
}

static bool write_table(struct work *work)
{
    bool finds = work->request->name != nullptr;
    const struct column columns[] = {
        {"metric", 0},
        {"node", 7},
        {"parent", 7},
        {finds ? "path" : "name", finds ? -widest_path(work) : -NAME_WIDTH},
        {"exclusive", NUMBER_WIDTH},
        {"inclusive", NUMBER_WIDTH},
        {work->request->per_location ? "location" : nullptr, 8},
        {}};
    struct sheet sheet = {};

    for (const int *metric = work->metrics; metric < work->metrics + work->metric_count; metric++) {
        if (!load_metric(work, *metric))
            continue;
        begin_metric(&sheet, work, *metric, columns);
        write_rows(&sheet, threads_for(work, metric, 1),
                   (struct rows){(size_t)work->has->node_count,
                                 work->request->per_location ? (size_t)work->selected_count : 1,
                                 write_node, &(struct table){work, *metric}, nullptr});
        if (work->request->per_location)
            cortex_tree_unload(work->tree, *metric);
    }
    return true;
}

static bool find(struct work *work)
{
    if (next_found(work, CORTEX_NONE) != CORTEX_NONE)
        return write_table(work);
    complain("no node is named '%s'; cortex-profile flat lists the names", work->request->name);
    return false;
}

const struct command table_command = {"table", ALL_METRICS, false, write_table};
const struct command find_command = {"find", MAIN_METRIC, false, find};
