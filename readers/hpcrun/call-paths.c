/* Merges the tree of an epoch into the run's, and delivers its values. A node is known by its
 * parent, and the module and address of its instruction. */
#include "readers/hpcrun/reading.h"
#include "support/text.h"

#include <inttypes.h>

enum { FIRST_STRUCTURAL_MODULE = 65531 }; /* these group GPU nodes, and are in no load map */

/* ---- Maps ---- */

struct item {
    struct cx_link link;
    int value;
};

/* The value of a key, which is CORTEX_NONE at first. NULL when memory runs out. */
static inline int *slot(struct cx_hpcrun_map *map, struct cx_key key)
{
    if (!map->index.room && !cx_index_grow(&map->index))
        return NULL;
    struct cx_link **place = cx_index_find(&map->index, key);
    struct item *item = (struct item *)*place;

    if (!item && (item = cx_arena_take(&map->arena, sizeof *item))) {
        item->value = CORTEX_NONE;
        cx_index_add(&map->index, place, &item->link, key);
    }
    return item ? &item->value : NULL;
}

void cx_hpcrun_map_clear(struct cx_hpcrun_map *map)
{
    free(map->index.buckets);
    cx_arena_free(&map->arena);
    *map = (struct cx_hpcrun_map){0};
}

int cx_hpcrun_node(struct cx_hpcrun_reading *reading, uint32_t id)
{
    while (reading->hashed < reading->aliases.count) {
        struct cx_hpcrun_alias alias = reading->aliases.items[reading->hashed++];
        int *node = slot(&reading->nodes, (struct cx_key){0, alias.id});
        if (node)
            *node = alias.node;
        else
            cx_profile_out_of_memory(reading->profile);
    }
    const struct cx_index *index = &reading->nodes.index;
    const struct item *item =
        index->room ? (const struct item *)*cx_index_find(index, (struct cx_key){0, id}) : NULL;

    return item ? item->value : CORTEX_NONE;
}

/* ---- Modules and regions ---- */

struct known_module {
    struct cx_entry entry;
    char path[];
};

/* Counted from 1. Gives 0 when memory runs out. The number is kept behind the path. */
static int match_module(struct cx_hpcrun_reading *reading, const char *path)
{
    size_t size = strlen(path) + 1;
    int module = 0;
    struct known_module *known =
        cx_table_obtain(&reading->known_modules, path, size, sizeof *known + size + sizeof module);

    if (!known)
        return 0;
    memcpy(&module, known->path + size, sizeof module);
    if (!module && CX_APPEND(reading->module_paths, known->path)) {
        module = (int)reading->module_paths.count;
        memcpy(known->path + size, &module, sizeof module);
        cx_define_module(reading->profile, path);
    }
    return module;
}

static bool match_modules(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch)
{
    CX_EACH (module, reading->modules)
        *module = 0;
    for (size_t i = 0; i < epoch->module_count; i++) {
        size_t id = epoch->modules[i].id;
        if (id && !(CX_REACH(reading->modules, id) &&
                    (reading->modules.items[id] = match_module(reading, epoch->modules[i].path))))
            return false;
    }
    return true;
}

static cortex_region describe(struct cx_hpcrun_reading *reading, int module, uint64_t address,
                              bool after_call, char spare[CX_HPCRUN_NAME_ROOM])
{
    return cx_hpcrun_describe(reading->names, module ? reading->module_paths.items[module - 1] : "",
                              address, after_call, spare);
}

/* A return address and an instruction at the same place share a region, unless the call was the
 * last instruction of another function. CORTEX_NONE when memory runs out. */
static int region_at(struct cx_hpcrun_reading *reading, int module, uint64_t address,
                     bool after_call)
{
    int *region = slot(&reading->regions, (struct cx_key){cx_word_of(module, after_call), address});

    if (!region || *region != CORTEX_NONE)
        return region ? *region : CORTEX_NONE;
    char spares[2][CX_HPCRUN_NAME_ROOM];
    cortex_region own = describe(reading, module, address, after_call, spares[0]),
                  other = describe(reading, module, address, !after_call, spares[1]);
    *region = cx_define_region(reading->profile, own);
    if (strcmp(own.name, other.name) == 0) {
        int *twin =
            slot(&reading->regions, (struct cx_key){cx_word_of(module, !after_call), address});
        return twin ? *twin = *region : CORTEX_NONE;
    }
    return *region;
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

struct record {
    uint32_t id, parent;
    uint16_t module;
    uint64_t address;
    bool leaf; /* only dense files tell */
};

static struct record decode(const struct cx_hpcrun_epoch *epoch, const uint8_t *at)
{
    uint32_t id = big32(at);
    bool leaf = id >> 31;

    return (struct record){leaf ? -id : id, big32(at + 4), big16(at + epoch->module_at),
                           big64(at + epoch->module_at + 2), leaf};
}

/* Where a child is kept, or is to be; 0 or less if it is new. Most nodes have few children, and a
 * short list of near neighbours beats a hash table. NULL when memory runs out. */
static int *child_slot(struct cx_hpcrun_reading *reading, int parent, int region)
{
    enum { LONGEST_LIST = 8 };

    if (!CX_REACH(reading->links, (size_t)reading->profile->node_count))
        return NULL;
    struct cx_hpcrun_links *links = reading->links.items;
    int *place = &links[parent].first_child;
    for (int length = 0; length < LONGEST_LIST; length++) {
        if (!*place || links[*place].region == region)
            return place;
        place = &links[*place].next_sibling;
    }
    return slot(&reading->more_children, (struct cx_key){0, cx_word_of(parent, region)});
}

/* Files are written in preorder, so the parent is nearly always above the previous node. */
static int parent_of(struct cx_hpcrun_reading *reading, struct record record)
{
    for (; reading->ancestors.count > 0; reading->ancestors.count--)
        if (reading->ancestors.items[reading->ancestors.count - 1].id == record.parent)
            return reading->ancestors.items[reading->ancestors.count - 1].node;
    return record.parent ? cx_hpcrun_node(reading, record.parent) : CX_HPCRUN_ROOT;
}

/* CORTEX_NONE when memory runs out. */
static int match_node(struct cx_hpcrun_reading *reading, struct record record, int parent)
{
    int module = record.module < reading->modules.count ? reading->modules.items[record.module] : 0;

    if (!module) {
        reading->strays += record.module && record.module < FIRST_STRUCTURAL_MODULE;
        record.address = cx_hpcrun_canonical(record.address);
        if (!record.parent && !record.address)
            return CX_HPCRUN_ROOT;
    }
    int region = region_at(reading, module, record.address, !record.leaf && !reading->exact_calls);
    int *node = child_slot(reading, parent, region);
    if (!node || region == CORTEX_NONE)
        return CORTEX_NONE;
    if (*node <= 0) {
        reading->links.items[reading->profile->node_count].region = region;
        int64_t number = reading->keeps_numbers ? (int64_t)record.id : reading->profile->node_count;
        *node = cx_define_node(reading->profile, (cortex_node){.parent = parent,
                                                               .region = region,
                                                               .number = number,
                                                               .line = CORTEX_NONE});
    }
    return *node;
}

/* ---- Values ---- */

static void deliver_value(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch,
                          size_t index, int node, uint64_t stored)
{
    const struct cx_hpcrun_metric *metric = &epoch->metrics[index];
    cortex_word value = {.integer = (int64_t)stored};

    if (!stored || *metric->formula)
        return;
    if (metric->real)
        value.real *= (double)metric->period;
    else
        value.integer = (int64_t)(stored * metric->period);
    cx_deliver_value(reading->profile, reading->metrics.items[index], node, reading->location,
                     value);
}

static char *fault_at(const struct cx_hpcrun_reading *reading, const uint8_t *at, const char *what,
                      uint32_t number, const char *problem)
{
    return cx_text("%s: byte %td: %s %" PRIu32 " %s", reading->file.path,
                   at - reading->file.bytes.items, what, number, problem);
}

static char *deliver_nodes(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch)
{
    size_t value_count = (epoch->node_size - epoch->values_at) / 8;

    for (size_t i = 0; i < epoch->node_count && cx_goes_on(reading->profile); i++) {
        const uint8_t *at = epoch->nodes + i * epoch->node_size;
        struct record record = decode(epoch, at);
        int parent = parent_of(reading, record);

        if (parent == CORTEX_NONE)
            return fault_at(reading, at, "node", record.id, "has no parent before it");
        struct cx_hpcrun_alias alias = {record.id, match_node(reading, record, parent)};
        if (alias.node == CORTEX_NONE || !CX_APPEND(reading->aliases, alias) ||
            !CX_APPEND(reading->ancestors, alias)) {
            cx_profile_out_of_memory(reading->profile);
            break;
        }
        for (size_t index = 0; index < value_count; index++)
            deliver_value(reading, epoch, index, alias.node,
                          big64(at + epoch->values_at + 8 * index));
    }
    return NULL;
}

static char *deliver_blocks(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch)
{
    for (size_t i = 0; i < epoch->block_count && cx_goes_on(reading->profile); i++) {
        const uint8_t *block = epoch->blocks + i * CX_HPCRUN_BLOCK_SIZE;
        uint64_t first = big64(block + 4), end = big64(block + CX_HPCRUN_BLOCK_SIZE + 4);
        int node = cx_hpcrun_node(reading, big32(block));

        if (node == CORTEX_NONE)
            return fault_at(reading, block, "node", big32(block), "has values, but is in no tree");
        if (first > end || end > epoch->value_count)
            return fault_at(reading, block, "node", big32(block), "has values outside the list");
        for (; first < end; first++) {
            const uint8_t *value = epoch->values + first * CX_HPCRUN_VALUE_SIZE;
            uint16_t index = big16(value + 8);
            if (index >= epoch->metric_count)
                return fault_at(reading, value, "metric", index, "is not in the table");
            deliver_value(reading, epoch, index, node, big64(value));
        }
    }
    return NULL;
}

char *cx_hpcrun_deliver_epoch(struct cx_hpcrun_reading *reading,
                              const struct cx_hpcrun_epoch *epoch)
{
    if (!cx_hpcrun_match_metrics(reading, epoch) || !match_modules(reading, epoch)) {
        cx_profile_out_of_memory(reading->profile);
        return NULL;
    }
    char *error = deliver_nodes(reading, epoch);
    return error ? error : deliver_blocks(reading, epoch);
}
