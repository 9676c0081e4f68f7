/* Merges the tree of an epoch into the run's, and delivers its values. A node is known by its
 * parent, and the module and address of its instruction.
 *
 * In dense files a call has its return address, which may also have been sampled. The two are
 * separate nodes if they are in different functions or lines. */
#include "readers/hpcrun/reading.h"
#include "support/text.h"

#include <inttypes.h>

enum { FIRST_STRUCTURAL_MODULE = 65531 }; /* these group GPU nodes, and are in no load map */

/* ---- Maps ---- */

struct item {
    struct cx_link link;
    int value;
    int roles; /* of a region */
};

/* The item of a key, whose value is CORTEX_NONE at first. NULL when memory runs out. */
static inline struct item *obtain(struct cx_hpcrun_map *map, struct cx_key key)
{
    if (!map->index.room && !cx_index_grow(&map->index))
        return NULL;
    struct cx_link **place = cx_index_find(&map->index, key);
    struct item *item = (struct item *)*place;

    if (!item && (item = cx_arena_take(&map->arena, sizeof *item))) {
        item->value = CORTEX_NONE;
        cx_index_add(&map->index, place, &item->link, key);
    }
    return item;
}

static int look_up(const struct cx_hpcrun_map *map, struct cx_key key)
{
    const struct item *item =
        map->index.room ? (const struct item *)*cx_index_find(&map->index, key) : NULL;

    return item ? item->value : CORTEX_NONE;
}

void cx_hpcrun_map_clear(struct cx_hpcrun_map *map)
{
    free(map->index.buckets);
    cx_arena_free(&map->arena);
    *map = (struct cx_hpcrun_map){0};
}

static void note_node(struct cx_hpcrun_reading *reading, int role, struct cx_hpcrun_alias alias)
{
    struct item *item = obtain(&reading->nodes, (struct cx_key){(uint64_t)role, alias.id});

    if (item)
        item->value = alias.node;
    else
        cx_profile_out_of_memory(reading->profile);
}

/* The node that the current file calls `id`, or CORTEX_NONE. */
static int node_with_id(struct cx_hpcrun_reading *reading, uint32_t id)
{
    while (reading->hashed < reading->aliases.count)
        note_node(reading, CX_HPCRUN_BOTH, reading->aliases.items[reading->hashed++]);
    return look_up(&reading->nodes, (struct cx_key){CX_HPCRUN_BOTH, id});
}

int cx_hpcrun_sampled_node(struct cx_hpcrun_reading *reading, uint32_t id)
{
    int statement = look_up(&reading->nodes, (struct cx_key){CX_HPCRUN_STATEMENT, id});

    return statement != CORTEX_NONE ? statement : node_with_id(reading, id);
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

/* Its value is the region, and its roles include the place's. NULL when memory runs out. */
static const struct item *region_at(struct cx_hpcrun_reading *reading, struct cx_hpcrun_place place)
{
    struct cx_key key = {cx_word_of(place.module, 0), place.address};
    struct item *item = obtain(&reading->regions, key);

    if (item && item->value != CORTEX_NONE && !(item->roles & place.roles))
        item = obtain(&reading->regions, (struct cx_key){key.high + 1, key.low});
    if (!item || item->value != CORTEX_NONE)
        return item;

    const char *module = place.module ? reading->module_paths.items[place.module - 1] : "";
    char spare[CX_HPCRUN_NAME_ROOM];
    item->roles = cx_hpcrun_call_differs(reading->names, reading->measured, module, place.address)
                      ? place.roles
                      : CX_HPCRUN_BOTH;
    item->value = cx_define_region(
        reading->profile, cx_hpcrun_describe(reading->names, reading->measured, module,
                                             place.address, place.roles == CX_HPCRUN_CALL, spare));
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

/* Gives its id to `*slot`. */
static bool define_child(struct cx_hpcrun_reading *reading, int parent, int64_t number,
                         struct cx_hpcrun_place place, int *slot)
{
    const struct item *region = region_at(reading, place);
    int id = reading->profile->node_count;

    if (!region)
        return false;
    place.roles = region->roles;
    reading->links.items[id].place = place;
    *slot = cx_define_node(reading->profile,
                           (cortex_node){.parent = parent,
                                         .region = region->value,
                                         .number = reading->keeps_numbers ? number : id,
                                         .line = CORTEX_NONE});
    return true;
}

/* Where a child is kept, or is to be; 0 or less if it is new. Most nodes have few children, and a
 * short list of near neighbours beats a hash table. NULL when memory runs out. */
static inline int *child_slot(struct cx_hpcrun_reading *reading, int parent,
                              struct cx_hpcrun_place place)
{
    enum { LONGEST_LIST = 16 };

    if (!CX_REACH(reading->links, (size_t)reading->profile->node_count))
        return NULL;
    struct cx_hpcrun_links *links = reading->links.items;
    int *slot = &links[parent].first_child;
    for (int length = 0; length < LONGEST_LIST; length++) {
        const struct cx_hpcrun_place *own = &links[*slot].place;
        if (!*slot || (own->address == place.address && own->module == place.module &&
                       own->roles & place.roles))
            return slot;
        slot = &links[*slot].next_sibling;
    }
    const struct item *region = region_at(reading, place);
    struct item *child = region ? obtain(&reading->more_children,
                                         (struct cx_key){0, cx_word_of(parent, region->value)})
                                : NULL;
    return child ? &child->value : NULL;
}

/* Files are written in preorder, so the parent is nearly always above the previous node. */
static int parent_of(struct cx_hpcrun_reading *reading, struct cx_hpcrun_record record)
{
    for (; reading->ancestors.count > 0; reading->ancestors.count--)
        if (reading->ancestors.items[reading->ancestors.count - 1].id == record.parent)
            return reading->ancestors.items[reading->ancestors.count - 1].node;
    return record.parent ? node_with_id(reading, record.parent) : CX_HPCRUN_ROOT;
}

/* CORTEX_NONE when memory runs out. */
static inline int match_child(struct cx_hpcrun_reading *reading, int parent, int64_t number,
                              struct cx_hpcrun_place place)
{
    int *slot = child_slot(reading, parent, place);

    return slot && (*slot > 0 || define_child(reading, parent, number, place, slot)) ? *slot
                                                                                     : CORTEX_NONE;
}

static inline int match_node(struct cx_hpcrun_reading *reading, struct cx_hpcrun_record record,
                             int parent)
{
    struct cx_hpcrun_place place = {record.address, cx_hpcrun_module(reading, record),
                                    record.leaf || reading->exact_calls ? CX_HPCRUN_STATEMENT
                                                                        : CX_HPCRUN_CALL};

    if (!place.module) {
        reading->strays += record.module && record.module < FIRST_STRUCTURAL_MODULE;
        place.address = cx_hpcrun_canonical(place.address);
        if (!record.parent && !place.address)
            return CX_HPCRUN_ROOT;
    }
    return match_child(reading, parent, record.id, place);
}

/* The node for the values of a record: that of the instruction, and not of a call before it. */
static int statement_of(struct cx_hpcrun_reading *reading, struct cx_hpcrun_alias alias, int parent)
{
    static const int64_t beyond_all_ids = 10000000000;

    if (alias.node == CX_HPCRUN_ROOT ||
        reading->links.items[alias.node].place.roles != CX_HPCRUN_CALL)
        return alias.node;
    struct cx_hpcrun_place place = reading->links.items[alias.node].place;
    place.roles = CX_HPCRUN_STATEMENT;
    alias.node = match_child(reading, parent, beyond_all_ids + alias.id, place);
    note_node(reading, CX_HPCRUN_STATEMENT, alias);
    if (alias.node == CORTEX_NONE)
        cx_profile_out_of_memory(reading->profile);
    return alias.node;
}

/* ---- Values ---- */

static inline void deliver_value(struct cx_hpcrun_reading *reading,
                                 const struct cx_hpcrun_epoch *epoch, size_t index, int node,
                                 uint64_t stored)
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
        struct cx_hpcrun_record record = cx_hpcrun_record(epoch, i);
        int parent = parent_of(reading, record);

        if (parent == CORTEX_NONE)
            return fault_at(reading, at, "node", record.id, "has no parent before it");
        struct cx_hpcrun_alias alias = {record.id, match_node(reading, record, parent)};
        if (alias.node == CORTEX_NONE || !CX_APPEND(reading->aliases, alias) ||
            !CX_APPEND(reading->ancestors, alias)) {
            cx_profile_out_of_memory(reading->profile);
            break;
        }
        for (size_t index = 0; index < value_count; index++) {
            uint64_t stored = big64(at + epoch->values_at + 8 * index);
            if (stored)
                deliver_value(reading, epoch, index, statement_of(reading, alias, parent), stored);
        }
    }
    return NULL;
}

/* Blocks come in the order of the tree, which saves hashing its nodes. `*next` is an alias. */
static int node_of_block(struct cx_hpcrun_reading *reading, uint32_t id, size_t *next)
{
    while (*next < reading->aliases.count)
        if (reading->aliases.items[(*next)++].id == id)
            return reading->aliases.items[*next - 1].node;
    return node_with_id(reading, id);
}

static char *deliver_blocks(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch)
{
    for (size_t i = 0, next = 0; i < epoch->block_count && cx_goes_on(reading->profile); i++) {
        const uint8_t *block = epoch->blocks + i * CX_HPCRUN_BLOCK_SIZE;
        uint64_t first = big64(block + 4), end = big64(block + CX_HPCRUN_BLOCK_SIZE + 4);
        int node = node_of_block(reading, big32(block), &next);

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
    if (!cx_hpcrun_match_metrics(reading, epoch) || !match_modules(reading, epoch) ||
        !cx_hpcrun_judge_builds(reading, epoch)) {
        cx_profile_out_of_memory(reading->profile);
        return NULL;
    }
    char *error = deliver_nodes(reading, epoch);
    return error ? error : deliver_blocks(reading, epoch);
}
