/* Collecting definitions, and matching those of later sources with what is there. */
#include "support/text.h"
#include "tree/model.h"

enum kind { ATTRIBUTE, MODULE, REGION, NODE };

/* Things of one source that look alike stay apart: its nth matches the tree's nth. */
struct lookalikes {
    struct cx_entry entry;
    CX_VECTOR(int) ids;
    size_t part;  /* counted from 1 */
    size_t taken; /* by that part */
    char key[];
};

static const char *keep(cortex_tree *tree, const char *text)
{
    const char *copy = *text ? cx_arena_copy(&tree->texts, text, strlen(text) + 1) : "";

    if (!copy)
        cx_tree_exhausted(tree);
    return copy ? copy : "";
}

#define ADD(tree, vector, ...) \
    (CX_APPEND(vector, (__VA_ARGS__)) || (cx_tree_exhausted(tree), false))

/* ---- Matching ---- */

static void extend_key(cortex_tree *tree, const void *bytes, size_t size)
{
    if (!CX_RESERVE(tree->key, tree->key.count + size)) {
        cx_tree_exhausted(tree);
        return;
    }
    memcpy(tree->key.items + tree->key.count, bytes, size);
    tree->key.count += size;
}

static struct lookalikes *lookalikes_of_key(cortex_tree *tree)
{
    struct lookalikes *found = cx_table_find(&tree->known, tree->key.items, tree->key.count);

    if (found || tree->exhausted)
        return found;
    found = calloc(1, sizeof *found + tree->key.count);
    if (found &&
        cx_table_add(&tree->known, found, memcpy(found->key, tree->key.items, tree->key.count),
                     tree->key.count))
        return found;
    free(found);
    cx_tree_exhausted(tree);
    return NULL;
}

/* The id of what looks like this, or else `fresh`, which is then noted. */
static int match(cortex_tree *tree, enum kind kind, int64_t first, uint64_t second,
                 const char *const texts[3], int fresh)
{
    if (tree->parts.count == 1)
        return fresh;
    tree->key.count = 0;
    extend_key(tree, (uint64_t[]){kind, (uint64_t)first, second}, sizeof(uint64_t[3]));
    for (int i = 0; i < 3 && texts[i]; i++)
        extend_key(tree, texts[i], strlen(texts[i]) + 1);

    struct lookalikes *alike = lookalikes_of_key(tree);
    if (!alike)
        return fresh;
    size_t part = tree->current ? tree->parts.count : 1;
    if (alike->part != part)
        alike->taken = 0;
    alike->part = part;
    if (alike->taken == alike->ids.count && !ADD(tree, alike->ids, fresh))
        return fresh;
    return alike->ids.items[alike->taken++];
}

static int match_attribute(cortex_tree *tree, cortex_attribute attribute, int fresh)
{
    return match(tree, ATTRIBUTE, 0, 0, (const char *[3]){attribute.name, attribute.value}, fresh);
}

static int match_module(cortex_tree *tree, const char *path, int fresh)
{
    return match(tree, MODULE, 0, 0, (const char *[3]){path}, fresh);
}

static int match_region(cortex_tree *tree, const cortex_region *region, int fresh)
{
    return match(tree, REGION, region->line, region->address,
                 (const char *[3]){region->name, region->file, region->module}, fresh);
}

/* Files and lines do not count, so that two versions of a program can be compared. */
static int match_node(cortex_tree *tree, const cortex_node *node, int fresh)
{
    const cortex_region *region = &tree->regions.items[node->region];

    return match(
        tree, NODE, node->parent, region->address,
        (const char *[3]){region->name, node->parameters, region->address ? region->module : NULL},
        fresh);
}

/* The first source pays for none of this unless there is a second. */
static void note_first_source(cortex_tree *tree)
{
    for (size_t i = 0; i < tree->attributes.count; i++)
        match_attribute(tree, tree->attributes.items[i], (int)i);
    for (size_t i = 0; i < tree->modules.count; i++)
        match_module(tree, tree->modules.items[i], (int)i);
    CX_EACH (region, tree->regions)
        match_region(tree, region, region->id);
    CX_EACH (node, tree->nodes)
        match_node(tree, node, node->id);
}

/* ---- Definitions ---- */

static void on_attribute(const char *name, const char *value, void *user)
{
    cortex_tree *tree = user;
    int fresh = (int)tree->attributes.count;

    if (match_attribute(tree, (cortex_attribute){name, value}, fresh) == fresh)
        (void)ADD(tree, tree->attributes, (cortex_attribute){keep(tree, name), keep(tree, value)});
}

static void on_module(const char *path, void *user)
{
    cortex_tree *tree = user;
    int fresh = (int)tree->modules.count;

    if (match_module(tree, path, fresh) == fresh)
        (void)ADD(tree, tree->modules, keep(tree, path));
}

static void on_location(const cortex_location *given, void *user)
{
    cortex_tree *tree = user;
    cortex_location location = *given;

    location.id = (int)tree->locations.count;
    location.name = keep(tree, location.name);
    location.host = keep(tree, location.host);
    tree->current->location_count += ADD(tree, tree->locations, location);
}

static void on_region(const cortex_region *given, void *user)
{
    cortex_tree *tree = user;
    cortex_region region = *given;

    region.id = match_region(tree, given, (int)tree->regions.count);
    if (!ADD(tree, tree->current->regions, region.id) || (size_t)region.id < tree->regions.count)
        return;
    region.name = keep(tree, region.name);
    region.file = keep(tree, region.file);
    region.module = keep(tree, region.module);
    (void)ADD(tree, tree->regions, region);
}

static void link_node(cortex_tree *tree, const cortex_node *node)
{
    struct cx_links *parent = &tree->links.items[node->parent + 1];

    tree->links.items[node->id + 1].depth = parent->depth + 1;
    if (parent->first_child == CORTEX_NONE)
        parent->first_child = node->id;
    else
        tree->links.items[parent->last_child + 1].next_sibling = node->id;
    parent->last_child = node->id;
}

static const struct cx_links unlinked = {CORTEX_NONE, CORTEX_NONE, CORTEX_NONE, -1};

static void on_node(const cortex_node *given, void *user)
{
    cortex_tree *tree = user;
    struct cx_part *part = tree->current;
    cortex_node node = *given;

    node.parent = node.parent == CORTEX_NONE ? CORTEX_NONE : part->nodes.items[node.parent];
    node.region = part->regions.items[node.region];
    node.id = match_node(tree, &node, (int)tree->nodes.count);
    if (!ADD(tree, part->nodes, node.id) || (size_t)node.id < tree->nodes.count)
        return;
    node.parameters = keep(tree, node.parameters);
    if (ADD(tree, tree->links, unlinked) && ADD(tree, tree->nodes, node))
        link_node(tree, &node);
}

/* ---- Metrics ---- */

static bool can_join(const cortex_metric *a, const cortex_metric *b)
{
    return a->arithmetic->add == b->arithmetic->add &&
           a->arithmetic->number == b->arithmetic->number &&
           a->arithmetic->words == b->arithmetic->words && a->stored == b->stored &&
           !a->formula == !b->formula && !*a->unavailable == !*b->unavailable;
}

static int match_metric(const cortex_tree *tree, const cortex_metric *metric)
{
    int part = (int)tree->parts.count - 1;
    cortex_merging merging = tree->options.merging;

    for (size_t id = 0; part > 0 && merging != CORTEX_MERGE_AS_NEW && id < tree->metrics.count;
         id++) {
        const struct cx_measure *measure = &tree->measures.items[id];
        if (measure->latest_part < part && can_join(&tree->metrics.items[id], metric) &&
            (merging == CORTEX_MERGE_BY_ID ? (int)id == metric->id
                                           : strcmp(measure->given_name, metric->name) == 0))
            return (int)id;
    }
    return CORTEX_NONE;
}

/* A name that an earlier source has taken gets this one's number. */
static const char *free_name(cortex_tree *tree, const char *name)
{
    for (size_t id = 0; tree->parts.count > 1 && id < tree->metrics.count; id++) {
        if (strcmp(tree->metrics.items[id].name, name) != 0)
            continue;
        char *numbered = cx_text("%s (%zu)", name, tree->parts.count);
        name = keep(tree, numbered);
        cx_text_free(numbered);
        break;
    }
    return name;
}

static void add_metric(cortex_tree *tree, cortex_metric metric)
{
    struct cx_measure measure = {.part = (int)tree->parts.count - 1,
                                 .given_name = keep(tree, metric.name)};

    if (metric.parent != CORTEX_NONE)
        metric.parent = tree->current->metrics.items[metric.parent].id;
    metric.name = free_name(tree, measure.given_name);
    metric.title = keep(tree, metric.title);
    metric.unit = keep(tree, metric.unit);
    metric.description = keep(tree, metric.description);
    metric.unavailable = keep(tree, metric.unavailable);
    (void)(ADD(tree, tree->measures, measure) && ADD(tree, tree->metrics, metric));
}

static bool on_metric(const cortex_metric *given, void *user)
{
    cortex_tree *tree = user;
    cortex_metric metric = *given;

    metric.id = match_metric(tree, given);
    if (metric.id == CORTEX_NONE) {
        metric.id = (int)tree->metrics.count;
        add_metric(tree, metric);
    }
    bool wanted = tree->options.wants && tree->options.wants(&metric, tree->options.user);
    if (tree->exhausted ||
        !ADD(tree, tree->current->metrics, (struct cx_part_metric){metric.id, wanted}))
        return false;
    tree->measures.items[metric.id].latest_part = (int)tree->parts.count - 1;
    return wanted;
}

/* ---- The tree ---- */

cortex_tree *cortex_tree_new(const cortex_tree_options *options)
{
    cortex_tree *tree = calloc(1, sizeof *tree);

    if (!tree || !CX_APPEND(tree->links, unlinked)) {
        cortex_log(CORTEX_LOG_ERROR, "out of memory");
        free(tree);
        return NULL;
    }
    if (options)
        tree->options = *options;
    return tree;
}

int cortex_tree_add(cortex_tree *tree, cortex_source *source)
{
    struct cx_part part = {source, .first_location = (int)tree->locations.count};

    if (!CX_APPEND(tree->parts, part)) {
        cortex_log(CORTEX_LOG_ERROR, "out of memory");
        return -1;
    }
    if (tree->parts.count == 2)
        note_first_source(tree);
    CX_EACH (measure, tree->measures)
        measure->loaded = false;
    int result = cx_tree_read(tree, &tree->parts.items[tree->parts.count - 1],
                              (cortex_callbacks){.on_attribute = on_attribute,
                                                 .on_module = on_module,
                                                 .on_location = on_location,
                                                 .on_region = on_region,
                                                 .on_node = on_node,
                                                 .on_metric = on_metric});
    tree->definitions = (cortex_definitions){
        (int)tree->attributes.count, (int)tree->modules.count, (int)tree->metrics.count,
        (int)tree->locations.count,  (int)tree->regions.count, (int)tree->nodes.count,
        tree->attributes.items,      tree->modules.items,      tree->metrics.items,
        tree->locations.items,       tree->regions.items,      tree->nodes.items};
    return result;
}

const cortex_definitions *cortex_tree_definitions(const cortex_tree *tree)
{
    return &tree->definitions;
}

static void free_lookalikes(void *alike)
{
    free(((struct lookalikes *)alike)->ids.items);
    free(alike);
}

void cortex_tree_free(cortex_tree *tree)
{
    if (!tree)
        return;
    CX_EACH (part, tree->parts) {
        free(part->metrics.items);
        free(part->regions.items);
        free(part->nodes.items);
        free(part->own_nodes.items);
    }
    CX_EACH (measure, tree->measures)
        cx_measure_clear(measure);
    void *lists[] = {tree->attributes.items, tree->modules.items,   tree->metrics.items,
                     tree->measures.items,   tree->locations.items, tree->regions.items,
                     tree->nodes.items,      tree->links.items,     tree->parts.items,
                     tree->key.items};
    for (size_t i = 0; i < CX_COUNT(lists); i++)
        free(lists[i]);
    cx_table_clear(&tree->known, free_lookalikes);
    cx_arena_free(&tree->texts);
    free(tree);
}
