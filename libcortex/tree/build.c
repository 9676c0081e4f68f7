/* Collecting definitions, and joining the metrics of later sources with what is there. */
#include "stream/source.h"
#include "support/text.h"
#include "tree/match.h"

static const char *keep(cortex_tree *tree, const char *text)
{
    const char *copy = *text ? cx_arena_copy(&tree->texts, text, strlen(text) + 1) : "";

    if (!copy)
        cx_tree_exhausted(tree);
    return copy ? copy : "";
}

/* ---- Definitions ---- */

static void on_attribute(const char *name, const char *value, void *user)
{
    cortex_tree *tree = user;
    int fresh = (int)tree->attributes.count;

    if (cx_match_attribute(tree, (cortex_attribute){name, value}, fresh) == fresh)
        (void)CX_TREE_ADD(tree, tree->attributes,
                          (cortex_attribute){keep(tree, name), keep(tree, value)});
}

static void on_module(const char *path, void *user)
{
    cortex_tree *tree = user;
    int fresh = (int)tree->modules.count;

    if (cx_match_module(tree, path, fresh) == fresh)
        (void)CX_TREE_ADD(tree, tree->modules, keep(tree, path));
}

static void on_location(const cortex_location *given, void *user)
{
    cortex_tree *tree = user;
    cortex_location location = *given;

    location.id = (int)tree->locations.count;
    location.name = keep(tree, location.name);
    location.host = keep(tree, location.host);
    tree->current->location_count += CX_TREE_ADD(tree, tree->locations, location);
}

static void on_region(const cortex_region *given, void *user)
{
    cortex_tree *tree = user;
    cortex_region region = *given;

    region.id = cx_match_region(tree, given, (int)tree->regions.count);
    if (!CX_TREE_ADD(tree, tree->current->regions, region.id) ||
        (size_t)region.id < tree->regions.count)
        return;
    region.name = keep(tree, region.name);
    region.file = keep(tree, region.file);
    region.module = keep(tree, region.module);
    (void)CX_TREE_ADD(tree, tree->regions, region);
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
    node.id = cx_match_node(tree, &node, (int)tree->nodes.count);
    if (!CX_TREE_ADD(tree, part->nodes, node.id) || (size_t)node.id < tree->nodes.count)
        return;
    node.parameters = keep(tree, node.parameters);
    if (CX_TREE_ADD(tree, tree->links, unlinked) && CX_TREE_ADD(tree, tree->nodes, node))
        link_node(tree, &node);
    else
        part->nodes.count--;
}

/* ---- Metrics ---- */

static bool add_alike(const cortex_arithmetic *a, const cortex_arithmetic *b)
{
    return a->add == b->add && a->number == b->number && a->words == b->words;
}

/* One set never gives two of its metrics to the same one of the tree. */
static bool can_join(const cortex_tree *tree, size_t id, const cortex_metric *given)
{
    const cortex_metric *own = &tree->metrics.items[id];
    bool mixes = tree->options.merging == CORTEX_MERGE_BY_ID && cx_is_plain_sum(own->arithmetic) &&
                 cx_is_plain_sum(given->arithmetic);

    return tree->measures.items[id].latest_set < tree->metric_sets &&
           (mixes || add_alike(own->arithmetic, given->arithmetic)) &&
           own->stored == given->stored && !own->formula == !given->formula &&
           !*own->unavailable == !*given->unavailable;
}

static int match_metric(const cortex_tree *tree, const cortex_metric *metric)
{
    if (tree->metric_sets == 1 || tree->options.merging == CORTEX_MERGE_AS_NEW)
        return CORTEX_NONE;
    if (tree->options.merging == CORTEX_MERGE_BY_ID) {
        size_t id = (size_t)tree->options.id_offset + (size_t)(metric->id - tree->first_of_set);
        return id < tree->metrics.count && can_join(tree, id, metric) ? (int)id : CORTEX_NONE;
    }
    for (size_t id = 0; id < tree->metrics.count; id++)
        if (strcmp(tree->measures.items[id].given_name, metric->name) == 0 &&
            can_join(tree, id, metric))
            return (int)id;
    return CORTEX_NONE;
}

/* A name that an earlier set has taken gets this one's number. */
static const char *free_name(cortex_tree *tree, const char *name)
{
    for (size_t id = 0; tree->metric_sets > 1 && id < tree->metrics.count; id++) {
        if (strcmp(tree->metrics.items[id].name, name) != 0)
            continue;
        char *numbered = cx_text("%s (%d)", name, tree->metric_sets);
        if (!cx_exact(numbered))
            cx_tree_exhausted(tree);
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
    (void)(CX_TREE_ADD(tree, tree->measures, measure) && CX_TREE_ADD(tree, tree->metrics, metric));
}

static bool on_metric(const cortex_metric *given, void *user)
{
    cortex_tree *tree = user;
    cortex_metric metric = *given;

    metric.id = match_metric(tree, given);
    if (metric.id == CORTEX_NONE) {
        metric.id = (int)tree->metrics.count;
        add_metric(tree, metric);
    } else if (given->arithmetic == &cortex_real_sum &&
               tree->metrics.items[metric.id].arithmetic == &cortex_integer_sum) {
        cortex_tree_unload(tree, metric.id); /* it is read again, as reals */
        tree->metrics.items[metric.id].arithmetic = &cortex_real_sum;
    }
    bool wanted = tree->options.wants && tree->options.wants(&metric, tree->options.user);
    if (tree->exhausted ||
        !CX_TREE_ADD(
            tree, tree->current->metrics,
            (struct cx_part_metric){metric.id, wanted, given->arithmetic == &cortex_integer_sum}))
        return false;
    tree->measures.items[metric.id].latest_set = tree->metric_sets;
    return wanted;
}

static bool begin_set(cortex_tree *tree, int first_id)
{
    tree->lacks_offset = tree->options.merging == CORTEX_MERGE_BY_ID && tree->metric_sets > 0 &&
                         (size_t)tree->options.id_offset > tree->metrics.count;
    if (tree->lacks_offset) {
        cortex_log(CORTEX_LOG_ERROR, "metrics cannot be merged from id %d on: there are only %zu",
                   tree->options.id_offset, tree->metrics.count);
        return false;
    }
    tree->metric_sets++;
    tree->first_of_set = first_id;
    return true;
}

static void on_next_part(void *user)
{
    cortex_tree *tree = user;

    if (!begin_set(tree, (int)tree->current->metrics.count))
        cortex_stop(tree->current->source);
}

/* ---- The tree ---- */

cortex_tree *cortex_tree_new(const cortex_tree_options *options)
{
    cortex_tree *tree = calloc(1, sizeof *tree);

    if (!tree || !CX_APPEND(tree->links, unlinked)) {
        cortex_log(CORTEX_LOG_ERROR, "out of memory");
        free(tree);
        return nullptr;
    }
    if (options)
        tree->options = *options;
    return tree;
}

int cortex_tree_add(cortex_tree *tree, cortex_source *source)
{
    struct cx_part part = {source, .first_location = (int)tree->locations.count};

    if (!begin_set(tree, 0))
        return -1;
    if (!CX_APPEND(tree->parts, part)) {
        cortex_log(CORTEX_LOG_ERROR, "out of memory");
        return -1;
    }
    if (tree->parts.count == 2)
        cx_note_first_source(tree);
    CX_EACH (measure, tree->measures)
        measure->loaded = false;
    int result = cx_tree_read(tree, &tree->parts.items[tree->parts.count - 1],
                              (cortex_callbacks){.on_attribute = on_attribute,
                                                 .on_module = on_module,
                                                 .on_location = on_location,
                                                 .on_region = on_region,
                                                 .on_node = on_node,
                                                 .on_metric = on_metric},
                              on_next_part);
    tree->definitions = (cortex_definitions){
        (int)tree->attributes.count, (int)tree->modules.count, (int)tree->metrics.count,
        (int)tree->locations.count,  (int)tree->regions.count, (int)tree->nodes.count,
        tree->attributes.items,      tree->modules.items,      tree->metrics.items,
        tree->locations.items,       tree->regions.items,      tree->nodes.items};
    return tree->lacks_offset ? -1 : result;
}

cortex_event cortex_tree_event(const cortex_tree *tree, int source, const cortex_event *event)
{
    const struct cx_part *part =
        (size_t)source < tree->parts.count ? &tree->parts.items[source] : nullptr;

    if (!part || (size_t)event->node >= part->nodes.count ||
        event->location >= part->location_count)
        return (cortex_event){CORTEX_NONE, CORTEX_NONE, event->time};
    return (cortex_event){part->first_location + event->location, part->nodes.items[event->node],
                          event->time};
}

const cortex_definitions *cortex_tree_definitions(const cortex_tree *tree)
{
    return &tree->definitions;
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
                     tree->nodes.items,      tree->links.items,     tree->parts.items};
    for (size_t i = 0; i < CX_COUNT(lists); i++)
        free(lists[i]);
    cx_matching_free(tree);
    cx_arena_free(&tree->texts);
    free(tree);
}
