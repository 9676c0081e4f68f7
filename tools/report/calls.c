/* The heaviest part of the call tree, with the chosen metrics or else all. */
#include "tools/common/command.h"
#include "tools/report/sections.h"

#include <math.h>

/* These keep the page under 10 MB. */
enum {
    MOST_METRICS = 400,
    MOST_NODES = 8000,
    MOST_PAIRS = 60000, /* of a node and a metric */
    MOST_BARS = 128,    /* in a node's spread over locations */
    MOST_SPREAD = 100000
};

struct weighed {
    double weight;
    int node;
};

struct choice {
    cortex_tree *tree;
    const cortex_definitions *has;
    struct weighed *nodes; /* heaviest first, which puts a parent before its children */
    int count, count_with_spread;
    int *locations;
    int location_count, per_bar;
};

static int heavier_first(const void *first, const void *second)
{
    const struct weighed *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight)
                                  : a->node - b->node;
}

/* A node weighs at least as much as any below it. */
static void weigh_nodes(struct choice *choice, int metric)
{
    const cortex_definitions *has = choice->has;
    cortex_view view = cortex_widest_view(&has->metrics[metric]);
    struct weighed *nodes = choice->nodes = allocate((size_t)has->node_count, sizeof *nodes);

    for (int node = has->node_count - 1; node >= 0; node--) {
        double own = fabs(cortex_tree_value(choice->tree, metric, node, CORTEX_ALL, view));
        int parent = has->nodes[node].parent;
        nodes[node] = (struct weighed){fmax(nodes[node].weight, own), node};
        if (parent != CORTEX_NONE)
            nodes[parent].weight = fmax(nodes[parent].weight, nodes[node].weight);
    }
    qsort(nodes, (size_t)has->node_count, sizeof *nodes, heavier_first);
}

/* [the parent's position, name, parameters] */
static void write_nodes(struct output *out, const struct choice *choice)
{
    int *position = allocate((size_t)choice->has->node_count, sizeof *position);

    json_open(out, "nodes", '[');
    for (int i = 0; i < choice->count; i++) {
        const cortex_node *node = &choice->has->nodes[choice->nodes[i].node];
        position[node->id] = i;
        json_open(out, nullptr, '[');
        json_number(out, nullptr, node->parent == CORTEX_NONE ? -1 : position[node->parent]);
        json_text(out, nullptr, cortex_tree_name(choice->tree, node->id));
        if (*node->parameters)
            json_text(out, nullptr, node->parameters);
        json_close(out, ']');
    }
    json_close(out, ']');
    free(position);
}

/* Each is named after its first location. */
static void write_bar_names(struct output *out, const struct choice *choice)
{
    json_number(out, "locations", choice->location_count);
    json_number(out, "perBar", choice->per_bar);
    json_open(out, "bars", '[');
    for (int i = 0; i < choice->location_count; i += choice->per_bar)
        write_location(out, &choice->has->locations[choice->locations[i]]);
    json_close(out, ']');
}

static void write_spread(struct output *out, const struct choice *choice, int metric, int node)
{
    cortex_view view = cortex_widest_view(&choice->has->metrics[metric]);

    json_open(out, nullptr, '[');
    for (int first = 0; first < choice->location_count; first += choice->per_bar) {
        double sum = 0, count = 0;
        for (int i = first; i < first + choice->per_bar && i < choice->location_count; i++) {
            double value =
                cortex_tree_value(choice->tree, metric, node, choice->locations[i], view);
            sum += isnan(value) ? 0 : value;
            count += !isnan(value);
        }
        json_number(out, nullptr, count > 0 ? sum / count : NAN);
    }
    json_close(out, ']');
}

static void write_values(struct output *out, const struct choice *choice, int metric)
{
    for (int view = CORTEX_EXCLUSIVE; view <= CORTEX_INCLUSIVE; view++) {
        if (!cortex_has_view(&choice->has->metrics[metric], (cortex_view)view))
            continue;
        json_open(out, view == CORTEX_EXCLUSIVE ? "exclusive" : "inclusive", '[');
        for (int i = 0; i < choice->count; i++)
            json_number(out, nullptr,
                        cortex_tree_value(choice->tree, metric, choice->nodes[i].node, CORTEX_ALL,
                                          (cortex_view)view));
        json_close(out, ']');
    }
    json_open(out, "spread", '[');
    for (int i = 0; choice->location_count > 1 && i < choice->count_with_spread; i++)
        write_spread(out, choice, metric, choice->nodes[i].node);
    json_close(out, ']');
}

static bool write_metric(struct output *out, const struct choice *choice, int id)
{
    const cortex_metric *metric = &choice->has->metrics[id];
    bool whole = *metric->unavailable || cortex_tree_load(choice->tree, id) == 0;

    json_open(out, nullptr, '{');
    json_text(out, "name", metric->name);
    json_text(out, "unit", metric->unit);
    if (*metric->unavailable)
        json_text(out, "unavailable", metric->unavailable);
    else
        write_values(out, choice, id);
    json_close(out, '}');
    cortex_tree_unload(choice->tree, id);
    return whole;
}

static int at_most(int value, int limit)
{
    return value < limit ? value : limit;
}

/* The one that weighs the nodes comes first. The caller frees the list. */
static int *list_metrics(const struct subject *subject, int *count)
{
    const cortex_definitions *has = cortex_tree_definitions(subject->tree);
    int *list =
        allocate((size_t)has->metric_count + (size_t)subject->metric_count + 1, sizeof(int));

    *count = subject->metric_count;
    if (*count > 0)
        return memcpy(list, subject->metrics, (size_t)*count * sizeof *list);
    *list = cortex_tree_main_metric(subject->tree);
    *count = *list != CORTEX_NONE;
    for (int id = 0; *count > 0 && id < has->metric_count; id++)
        if (id != *list && !has->metrics[id].hidden)
            list[(*count)++] = id;
    return list;
}

bool write_calls(struct output *out, const struct subject *subject)
{
    cortex_tree *tree = subject->tree;
    struct choice choice = {.tree = tree, .has = cortex_tree_definitions(tree)};
    int listed, *list = list_metrics(subject, &listed);

    if (listed == 0 || choice.has->node_count == 0) {
        free(list);
        return true;
    }
    int metrics = at_most(listed, MOST_METRICS);
    bool whole = cortex_tree_load(tree, *list) == 0;
    weigh_nodes(&choice, *list);
    choice.locations = selected_locations(tree, choice.has->location_count, &choice.location_count);
    choice.per_bar =
        choice.location_count > MOST_BARS ? (choice.location_count - 1) / MOST_BARS + 1 : 1;
    choice.count = at_most(choice.has->node_count, at_most(MOST_NODES, MOST_PAIRS / metrics));
    choice.count_with_spread =
        at_most(choice.count, MOST_SPREAD / metrics / (choice.location_count / choice.per_bar + 1));

    json_open(out, "calls", '{');
    json_number(out, "nodeCount", choice.has->node_count);
    json_number(out, "metricCount", listed);
    write_nodes(out, &choice);
    write_bar_names(out, &choice);
    json_open(out, "metrics", '[');
    for (int i = 0; i < metrics; i++)
        whole &= write_metric(out, &choice, list[i]);
    json_close(out, ']');
    json_close(out, '}');
    free(list);
    free(choice.nodes);
    free(choice.locations);
    return whole;
}
