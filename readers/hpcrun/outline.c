#include "readers/hpcrun/outline.h"

#include "readers/hpcrun/names.h"
#include "support/text.h"

#include <inttypes.h>
#include <limits.h>

enum { FIRST_STRUCTURAL_MODULE = 65531 }; /* these group GPU nodes, and are in no load map */

/* Gives false. */
static bool exhaust(struct cx_hpcrun_outline *outline)
{
    outline->exhausted = true;
    return false;
}

/* Gives false. */
static bool fault_at(struct cx_hpcrun_outline *outline, const uint8_t *at, const char *what,
                     uint32_t number, const char *problem)
{
    cx_text_free(outline->error);
    outline->error = cx_text("%s: byte %td: %s %" PRIu32 " %s", outline->file.path,
                             at - outline->file.bytes.items, what, number, problem);
    return false;
}

static bool key_modules(struct cx_hpcrun_outline *outline, const struct cx_hpcrun_epoch *epoch,
                        struct cx_hpcrun_atlas *atlas)
{
    CX_EACH (key, outline->keys)
        *key = 0;
    for (size_t i = 0; i < epoch->module_count; i++) {
        struct cx_hpcrun_module *module = &epoch->modules[i];
        if (!module->id)
            continue;
        module->key = cx_hpcrun_module_key(atlas, module->path, &module->path);
        if (!module->key || !CX_REACH(outline->keys, module->id))
            return exhaust(outline);
        outline->keys.items[module->id] = module->key;
    }
    return true;
}

/* ---- Values ---- */

static inline bool add_value(cx_hpcrun_cells *cells, const struct cx_hpcrun_metric *metric,
                             int step, uint64_t stored)
{
    cortex_word word = {.integer = (int64_t)stored};

    if (!CX_MAKE_ROOM(*cells, cells->count + 1))
        return false;
    if (metric->real)
        word.real *= (double)metric->period;
    else
        word.integer = (int64_t)(stored * metric->period);
    cells->items[cells->count] = (struct cx_cell){step, word};
    cells->count += stored != 0;
    return true;
}

/* Blocks come in the order of the tree, which saves hashing its nodes. */
static inline int step_of_block(struct cx_hpcrun_outline *outline, uint32_t id, size_t *next)
{
    while (*next < outline->steps.count)
        if (outline->ids.items[(*next)++] == id)
            return (int)*next - 1;
    return cx_hpcrun_step_with_id(outline, id);
}

static bool draw_blocks(struct cx_hpcrun_outline *outline, const struct cx_hpcrun_epoch *epoch,
                        cx_hpcrun_cells *columns)
{
    for (size_t i = 0, next = 1; i < epoch->block_count; i++) {
        const uint8_t *block = epoch->blocks + i * CX_HPCRUN_BLOCK_SIZE;
        uint64_t first = big64(block + 4), end = big64(block + CX_HPCRUN_BLOCK_SIZE + 4);
        int step = step_of_block(outline, big32(block), &next);

        if (step == CORTEX_NONE)
            return fault_at(outline, block, "node", big32(block), "has values, but is in no tree");
        if (first > end || end > epoch->value_count)
            return fault_at(outline, block, "node", big32(block), "has values outside the list");
        for (; first < end; first++) {
            const uint8_t *value = epoch->values + first * CX_HPCRUN_VALUE_SIZE;
            uint16_t index = big16(value + 8);
            if (index >= epoch->metric_count)
                return fault_at(outline, value, "metric", index, "is not in the table");
            if (!add_value(&columns[index], &epoch->metrics[index], step, big64(value)))
                return exhaust(outline);
        }
    }
    return true;
}

/* ---- Steps ---- */

int cx_hpcrun_step_with_id(struct cx_hpcrun_outline *outline, uint32_t id)
{
    for (; outline->hashed < outline->steps.count && !outline->exhausted; outline->hashed++) {
        struct cx_hpcrun_item *item = cx_hpcrun_obtain(
            &outline->by_id, (struct cx_key){0, outline->ids.items[outline->hashed]});
        if (!item)
            exhaust(outline);
        else if (!outline->steps.items[outline->hashed].is_twin)
            item->value = (int)outline->hashed;
    }
    return cx_hpcrun_look_up(&outline->by_id, (struct cx_key){0, id});
}

/* Steps on the way up from `last`, as far as `first`. */
struct ancestors {
    int first, last;
};

/* Files are written in preorder, so the parent is nearly always above the previous record. */
static inline int parent_of(struct cx_hpcrun_outline *outline, struct cx_hpcrun_record record,
                            struct ancestors *ancestors)
{
    for (int at = ancestors->last; at >= ancestors->first; at = outline->steps.items[at].parent)
        if (outline->ids.items[at] == record.parent)
            return at;
    ancestors->first = (int)outline->steps.count;
    return record.parent ? cx_hpcrun_step_with_id(outline, record.parent) : 0;
}

static inline struct cx_hpcrun_step step_of(struct cx_hpcrun_outline *outline,
                                            struct cx_hpcrun_record record, int parent)
{
    struct cx_hpcrun_step step = {
        record.address,
        record.module < outline->keys.count ? outline->keys.items[record.module] : 0, parent,
        .roles = (record.leaf | outline->exact_calls) ? CX_HPCRUN_STATEMENT : CX_HPCRUN_CALL};

    if (!step.module) {
        outline->strays += record.module && record.module < FIRST_STRUCTURAL_MODULE;
        step.address = cx_hpcrun_canonical(step.address);
        if (!record.parent && !step.address)
            return (struct cx_hpcrun_step){.parent = parent};
    }
    step.hash = cx_hpcrun_hash(outline->steps.items[parent].hash, step.module, step.address);
    return step;
}

/* There is room for it. Gives its index. */
static inline int add_step(struct cx_hpcrun_outline *outline, struct cx_hpcrun_step step,
                           uint32_t id)
{
    outline->steps.items[outline->steps.count] = step;
    outline->ids.items[outline->steps.count] = id;
    return (int)outline->steps.count++;
}

static bool reserve_steps(struct cx_hpcrun_outline *outline, size_t more)
{
    size_t count = outline->steps.count + more;

    return (count <= INT_MAX && CX_MAKE_ROOM(outline->steps, count) &&
            CX_MAKE_ROOM(outline->ids, count) && CX_MAKE_ROOM(outline->nodes, count)) ||
           exhaust(outline);
}

static bool draw_records(struct cx_hpcrun_outline *outline, const struct cx_hpcrun_epoch *epoch,
                         cx_hpcrun_cells *columns)
{
    size_t value_count = (epoch->node_size - epoch->values_at) / 8;
    struct ancestors ancestors = {(int)outline->steps.count, 0};

    if (!reserve_steps(outline, (value_count ? 2 : 1) * epoch->node_count))
        return false;
    for (size_t i = 0; i < epoch->node_count; i++) {
        const uint8_t *at = epoch->nodes + i * epoch->node_size;
        struct cx_hpcrun_record record = cx_hpcrun_record(epoch, i);
        int parent = parent_of(outline, record, &ancestors);

        if (parent == CORTEX_NONE)
            return fault_at(outline, at, "node", record.id, "has no parent before it");
        struct cx_hpcrun_step step = step_of(outline, record, parent);
        int sampled = ancestors.last = add_step(outline, step, record.id);
        for (size_t index = 0; index < value_count; index++) {
            uint64_t stored = big64(at + epoch->values_at + 8 * index);
            if ((stored != 0) & (step.roles == CX_HPCRUN_CALL)) {
                step.roles = CX_HPCRUN_STATEMENT;
                step.is_twin = true;
                sampled = add_step(outline, step, record.id);
            }
            if (!add_value(&columns[index], &epoch->metrics[index], sampled, stored))
                return exhaust(outline);
        }
    }
    return true;
}

/* ---- Nodes ---- */

/* First the slot of a later step is fetched, and then what that points to. */
size_t cx_hpcrun_find_nodes(struct cx_hpcrun_outline *outline, const struct cx_hpcrun_atlas *atlas,
                            size_t first, size_t end, bool adds)
{
    enum { NEAR = 16, FAR = 32 };
    const struct cx_hpcrun_paths *paths = atlas->paths;
    const struct cx_hpcrun_step *steps = outline->steps.items;
    int *nodes = outline->nodes.items;

    for (size_t i = first; i < end; i++) {
        if (paths && i + FAR < end && nodes[i + FAR] == CORTEX_NONE)
            __builtin_prefetch(&paths->slots[cx_hpcrun_first_slot(paths, steps[i + FAR].hash)]);
        if (paths && i + NEAR < end && nodes[i + NEAR] == CORTEX_NONE) {
            int node = paths->slots[cx_hpcrun_first_slot(paths, steps[i + NEAR].hash)];
            __builtin_prefetch(&paths->steps[node].address);
            __builtin_prefetch(&paths->steps[node].roles); /* it may be in the next line */
        }
        if (nodes[i] != CORTEX_NONE)
            continue;
        if (!steps[i].roles)
            nodes[i] = CX_HPCRUN_ROOT;
        else if (paths && nodes[steps[i].parent] != CORTEX_NONE)
            nodes[i] = cx_hpcrun_find_path(paths, nodes[steps[i].parent], &steps[i]);
        if (adds && nodes[i] == CORTEX_NONE)
            return i;
    }
    return end;
}

/* ---- The outline ---- */

/* After a fault in one, the next epoch is still drawn. */
static void draw_epochs(struct cx_hpcrun_outline *outline, struct cx_hpcrun_atlas *atlas)
{
    size_t first_column = 0;

    CX_EACH (cells, outline->columns)
        cells->count = 0;
    CX_EACH (epoch, outline->file.epochs) {
        if (!CX_REACH(outline->columns, first_column + epoch->metric_count)) {
            exhaust(outline);
            return;
        }
        cx_hpcrun_cells *columns = outline->columns.items + first_column;
        if (key_modules(outline, epoch, atlas) && draw_records(outline, epoch, columns))
            draw_blocks(outline, epoch, columns);
        if (!CX_APPEND(outline->ends, outline->steps.count))
            exhaust(outline);
        first_column += epoch->metric_count;
    }
}

void cx_hpcrun_draw(struct cx_hpcrun_outline *outline, const char *path,
                    struct cx_hpcrun_atlas *atlas)
{
    struct cx_hpcrun_file *file = &outline->file;

    cx_text_free(outline->error);
    outline->error = path ? cx_hpcrun_parse(file, path) : nullptr;
    if (!path)
        file->pairs.count = file->epochs.count = file->version = 0;
    outline->exact_calls = file->version == CX_HPCRUN_SPARSE ||
                           strcmp(cx_hpcrun_header(file, "caller-address"), "call") == 0;
    outline->steps.count = outline->ends.count = outline->strays = 0;
    cx_hpcrun_map_clear(&outline->by_id);
    outline->hashed = 1;
    if (!reserve_steps(outline, 1))
        return;
    add_step(outline, (struct cx_hpcrun_step){}, 0);
    draw_epochs(outline, atlas);
    for (size_t step = 0; step < outline->steps.count; step++)
        outline->nodes.items[step] = CORTEX_NONE;
    cx_hpcrun_find_nodes(outline, atlas, 0, outline->steps.count, false);
}

void cx_hpcrun_outline_free(struct cx_hpcrun_outline *outline)
{
    cx_hpcrun_file_free(&outline->file);
    cx_text_free(outline->error);
    cx_hpcrun_map_clear(&outline->by_id);
    free(outline->steps.items);
    free(outline->ids.items);
    free(outline->nodes.items);
    CX_EACH (cells, outline->columns)
        free(cells->items);
    free(outline->columns.items);
    free(outline->ends.items);
    free(outline->keys.items);
}
