#include "stream/draft.h"

#include "stream/arithmetic.h"
#include "stream/delivery.h"

enum { TALLY = -1 };

/* All that has come for a place: its calls, or the values of one metric. */
struct cx_draft_sum {
    struct cx_link link;
    int metric; /* or TALLY */
    int location, node;
    union {
        cortex_tally tally;
        cortex_word words[2];
    };
};

static void need(struct cx_draft *draft, bool fits)
{
    if (!fits)
        cx_profile_out_of_memory(&draft->profile);
}

static const char *keep(struct cx_draft *draft, const char *text)
{
    const char *copy = cx_arena_copy(&draft->arena, text, strlen(text) + 1);

    need(draft, copy);
    return copy;
}

static void on_attribute(const char *name, const char *value, void *user)
{
    struct cx_draft *draft = user;

    need(draft, CX_APPEND(draft->attributes, keep(draft, name)) &&
                    CX_APPEND(draft->attributes, keep(draft, value)));
}

static bool on_metric(const cortex_metric *given, void *user)
{
    struct cx_draft *draft = user;
    cortex_metric metric = *given;

    metric.id = CORTEX_NONE;
    metric.name = keep(draft, metric.name);
    metric.title = keep(draft, metric.title);
    metric.unit = keep(draft, metric.unit);
    metric.description = keep(draft, metric.description);
    metric.unavailable = keep(draft, metric.unavailable);
    need(draft, CX_APPEND(draft->metrics, metric));
    return true;
}

static void on_location(const cortex_location *given, void *user)
{
    struct cx_draft *draft = user;
    cortex_location location = *given;

    location.name = keep(draft, location.name);
    location.host = keep(draft, location.host);
    need(draft, CX_APPEND(draft->locations, location));
}

static void on_region(const cortex_region *region, void *user)
{
    struct cx_draft *draft = user;

    need(draft, CX_APPEND(draft->regions, (cortex_region){.name = keep(draft, region->name)}));
}

static void on_node(const cortex_node *node, void *user)
{
    struct cx_draft *draft = user;

    need(draft, CX_APPEND(draft->nodes, *node));
}

static struct cx_draft_sum *new_sum(struct cx_draft *draft, int metric, int location, int node)
{
    struct cx_draft_sum *sum = cx_arena_take(&draft->arena, sizeof *sum);

    if (!sum || !CX_APPEND(draft->sums, sum)) {
        cx_profile_out_of_memory(&draft->profile);
        return nullptr;
    }
    *sum = (struct cx_draft_sum){.metric = metric, .location = location, .node = node};
    if (metric == TALLY)
        sum->tally = CX_NO_CALLS;
    else
        cx_clear_value(draft->metrics.items[metric].arithmetic, sum->words);
    return sum;
}

/* NULL when memory runs out. */
static inline struct cx_draft_sum *sum_at(struct cx_draft *draft, int metric, int location,
                                          int node)
{
    struct cx_key key = {(uint64_t)metric, cx_word_of(location, node)};
    struct cx_link **place = cx_index_find(&draft->index, key);
    struct cx_draft_sum *sum = (struct cx_draft_sum *)*place;

    if (!sum && (sum = new_sum(draft, metric, location, node)))
        cx_index_add(&draft->index, place, &sum->link, key);
    return sum;
}

static void on_values(const cortex_values *values, void *user)
{
    struct cx_draft *draft = user;
    const cortex_arithmetic *arithmetic = draft->metrics.items[values->metric].arithmetic;
    const cortex_word *value = values->words;

    for (int i = 0; i < values->count; i++, value += arithmetic->words) {
        struct cx_draft_sum *sum =
            sum_at(draft, values->metric, values->first_location + i, values->node);
        if (sum)
            arithmetic->add(arithmetic, sum->words, value);
    }
}

static void on_tally(const cortex_tally *more, void *draft)
{
    struct cx_draft_sum *sum = sum_at(draft, TALLY, more->location, more->node);

    if (sum)
        cx_add_tally(&sum->tally, more);
}

struct cx_profile *cx_begin_draft(struct cx_draft *draft, cortex_source *source)
{
    static const cortex_callbacks callbacks = {.on_attribute = on_attribute,
                                               .on_metric = on_metric,
                                               .on_location = on_location,
                                               .on_region = on_region,
                                               .on_node = on_node,
                                               .on_values = on_values,
                                               .on_tally = on_tally};

    draft->attributes.count = draft->metrics.count = draft->locations.count = 0;
    draft->regions.count = draft->nodes.count = draft->sums.count = 0;
    cx_arena_reset(&draft->arena);
    draft->profile = (struct cx_profile){&callbacks, source, .user = draft, .tallies_alone = true};
    need(draft, cx_index_grow(&draft->index));
    return &draft->profile;
}

void cx_end_draft(struct cx_draft *draft)
{
    cx_finish_timing(&draft->profile);
    draft->exhausted = draft->profile.stopped;
    draft->time = draft->profile.timing ? cx_measure_visits(&draft->profile) : CORTEX_NONE;
    cx_profile_clear(&draft->profile);
    free(draft->index.buckets);
    draft->index = (struct cx_index){};
}

static void define_all(struct cx_draft *draft, struct cx_profile *whole)
{
    for (size_t i = 0; i < draft->attributes.count; i += 2)
        cx_define_attribute(whole, draft->attributes.items[i], draft->attributes.items[i + 1]);
    for (int own = 0; (size_t)own < draft->metrics.count; own++) {
        cortex_metric *metric = &draft->metrics.items[own];
        if (draft->time != CORTEX_NONE && (own == draft->time || own == draft->time + 1))
            metric->id = cx_measure_visits(whole) + own - draft->time;
        else if (metric->id == CORTEX_NONE)
            metric->id = cx_define_metric(whole, *metric);
    }
    CX_EACH (location, draft->locations)
        location->id = cx_define_location(whole, *location);
    CX_EACH (region, draft->regions)
        region->id = cx_region_named(whole, region->name);
    CX_EACH (node, draft->nodes) {
        if (node->parent != CORTEX_NONE)
            node->parent = draft->nodes.items[node->parent].id;
        node->id = cx_child(whole, node->parent, draft->regions.items[node->region].id);
    }
}

void cx_deliver_draft(struct cx_draft *draft, struct cx_profile *whole)
{
    if (draft->exhausted) {
        cx_profile_out_of_memory(whole);
        return;
    }
    define_all(draft, whole);
    CX_EACH (each, draft->sums) {
        struct cx_draft_sum *sum = *each;
        int location = draft->locations.items[sum->location].id,
            node = draft->nodes.items[sum->node].id;
        if (sum->metric == TALLY) {
            sum->tally.location = location;
            sum->tally.node = node;
            cx_deliver_tally(whole, &sum->tally);
        } else {
            cx_deliver_values(whole, (cortex_values){draft->metrics.items[sum->metric].id, node,
                                                     location, 1, sum->words});
        }
    }
}

void cx_draft_free(struct cx_draft *draft)
{
    free(draft->attributes.items);
    free(draft->metrics.items);
    free(draft->locations.items);
    free(draft->regions.items);
    free(draft->nodes.items);
    free(draft->sums.items);
    cx_arena_free(&draft->arena);
}
