/* Merges the outline of a profile into the run's tree, and delivers its values. A node is known by
 * its parent, and the module and address of its instruction.
 *
 * A call and its twin are separate nodes if they are in different functions or lines. */
#include "readers/hpcrun/reading.h"

/* ---- Modules and regions ---- */

static bool define_modules(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch)
{
    for (size_t i = 0; i < epoch->module_count; i++) {
        const struct cx_hpcrun_module *module = &epoch->modules[i];
        if (!module->id)
            continue;
        if (!CX_REACH(reading->modules, (size_t)module->key))
            return false;
        if (!reading->modules.items[module->key].path)
            cx_define_module(reading->profile, module->path);
        reading->modules.items[module->key].path = module->path;
    }
    return true;
}

/* Its value is the region, and its roles include the step's. NULL when memory runs out. */
static const struct cx_hpcrun_item *region_at(struct cx_hpcrun_reading *reading,
                                              struct cx_hpcrun_step step)
{
    struct cx_key key = {cx_word_of(step.module, 0), step.address};
    struct cx_hpcrun_item *item = cx_hpcrun_obtain(&reading->regions, key);

    if (item && item->value != CORTEX_NONE && !(item->roles & step.roles))
        item = cx_hpcrun_obtain(&reading->regions, (struct cx_key){key.high + 1, key.low});
    if (!item || item->value != CORTEX_NONE)
        return item;

    const char *module = step.module ? reading->modules.items[step.module].path : "";
    char spare[CX_HPCRUN_NAME_ROOM];
    item->roles = cx_hpcrun_call_differs(reading->names, reading->measured, module, step.address)
                      ? step.roles
                      : CX_HPCRUN_BOTH;
    item->value = cx_define_region(
        reading->profile, cx_hpcrun_describe(reading->names, reading->measured, module,
                                             step.address, step.roles == CX_HPCRUN_CALL, spare));
    return item;
}

/* ---- Nodes ---- */

void cx_hpcrun_define_root(struct cx_hpcrun_reading *reading, int64_t number)
{
    int region =
        cx_define_region(reading->profile, (cortex_region){.name = "<root>", .line = CORTEX_NONE});

    cx_define_node(reading->profile, (cortex_node){.parent = CORTEX_NONE,
                                                   .region = region,
                                                   .number = number,
                                                   .line = CORTEX_NONE});
}

/* CORTEX_NONE when memory runs out. */
static int define_node(struct cx_hpcrun_reading *reading, size_t index)
{
    static const int64_t beyond_all_ids = 10000000000;
    const struct cx_hpcrun_outline *outline = reading->outline;
    struct cx_hpcrun_step step = outline->steps.items[index];
    const struct cx_hpcrun_item *region = region_at(reading, step);
    int64_t number = outline->ids.items[index] + (step.is_twin ? beyond_all_ids : 0);
    int id = reading->profile->node_count;

    if (!region)
        return CORTEX_NONE;
    step.parent = outline->nodes.items[step.parent];
    step.roles = (uint8_t)region->roles;
    if (!cx_hpcrun_add_path(&reading->atlas, id, step, outline->steps.count - index))
        return CORTEX_NONE;
    return cx_define_node(reading->profile,
                          (cortex_node){.parent = step.parent,
                                        .region = region->value,
                                        .number = reading->keeps_numbers ? number : id,
                                        .line = CORTEX_NONE});
}

/* The first node in a module is new, so that is where it is judged. */
static bool define_nodes(struct cx_hpcrun_reading *reading, size_t first, size_t end)
{
    struct cx_hpcrun_outline *outline = reading->outline;

    for (size_t index = first; cx_goes_on(reading->profile); index++) {
        if ((index = cx_hpcrun_find_nodes(outline, &reading->atlas, index, end, true)) == end)
            break;
        int module = outline->steps.items[index].module;
        if (module && !reading->modules.items[module].judged &&
            !cx_hpcrun_judge_builds(reading, first, end))
            return false;
        if ((outline->nodes.items[index] = define_node(reading, index)) == CORTEX_NONE)
            return false;
    }
    return true;
}

int cx_hpcrun_sampled_node(struct cx_hpcrun_reading *reading, uint32_t id)
{
    struct cx_hpcrun_outline *outline = reading->outline;
    int step = cx_hpcrun_step_with_id(outline, id);

    if (outline->exhausted)
        cx_profile_out_of_memory(reading->profile);
    if (step == CORTEX_NONE)
        return CORTEX_NONE;
    bool has_twin =
        (size_t)step + 1 < outline->steps.count && outline->steps.items[step + 1].is_twin;
    return outline->nodes.items[step + has_twin];
}

/* ---- Values ---- */

static void deliver_values(const struct cx_hpcrun_reading *reading, int metric,
                           cx_hpcrun_cells cells)
{
    if (!cx_wants(reading->profile, metric))
        return;
    CX_EACH (cell, cells)
        cell->node = reading->outline->nodes.items[cell->node];
    cx_deliver_column(reading->profile,
                      (struct cx_column){metric, reading->location, cells.items, cells.count});
}

void cx_hpcrun_deliver_outline(struct cx_hpcrun_reading *reading)
{
    const struct cx_hpcrun_outline *outline = reading->outline;
    const cx_hpcrun_cells *cells = outline->columns.items;

    for (size_t i = 0; i < outline->file.epochs.count && cx_goes_on(reading->profile); i++) {
        const struct cx_hpcrun_epoch *epoch = &outline->file.epochs.items[i];
        if (!cx_hpcrun_match_metrics(reading, epoch) || !define_modules(reading, epoch) ||
            !define_nodes(reading, i ? outline->ends.items[i - 1] : 1, outline->ends.items[i])) {
            cx_profile_out_of_memory(reading->profile);
            return;
        }
        for (size_t metric = 0; metric < epoch->metric_count; metric++, cells++)
            if (!*epoch->metrics[metric].formula)
                deliver_values(reading, reading->metrics.items[metric], *cells);
    }
}
