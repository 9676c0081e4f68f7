/* dump: each node with its place in the code, and its exclusive value of every metric. */
#include "tools/common/command.h"
#include "tools/profile/work.h"

#include <inttypes.h>

static void write_node(struct sheet *sheet, const struct work *work, int node)
{
    const cortex_region *region = &work->has->regions[work->has->nodes[node].region];
    char address[24];

    snprintf(address, sizeof address, "0x%" PRIx64, region->address);
    id_cell(sheet, number_of(work, node));
    id_cell(sheet, number_of(work, work->has->nodes[node].parent));
    for (int i = 0; i < work->metric_count; i++)
        value_cell(sheet, work, work->metrics[i], node, CORTEX_ALL, CORTEX_EXCLUSIVE);
    text_cell(sheet, region->module);
    text_cell(sheet, address);
    text_cell(sheet, region->file);
    id_cell(sheet, region->line);
    label_cell(sheet, work, node);
}

static bool write_dump(struct work *work)
{
    static const struct column before[] = {{"node", 7}, {"parent", 7}},
                               after[] = {{"module", -32}, {"address", 18},      {"file", 0},
                                          {"line", 6},     {"name", TO_THE_END}, {}};
    struct column *columns =
        allocate(sizeof before + (size_t)work->metric_count * sizeof *columns + sizeof after, 1);
    struct column *next = mempcpy(columns, before, sizeof before);

    for (int i = 0; i < work->metric_count; i++) {
        const char *name = work->has->metrics[work->metrics[i]].name;
        load_metric(work, work->metrics[i]);
        *next++ =
            (struct column){name, strlen(name) > NUMBER_WIDTH ? (int)strlen(name) : NUMBER_WIDTH};
    }
    memcpy(next, after, sizeof after);
    struct sheet sheet = begin_sheet(work->out, work->request->style, columns);
    write_nodes(&sheet, work, write_node);
    free(columns);
    return true;
}

const struct command dump_command = {"dump", ALL_METRICS, false, write_dump};
