#include "stream/draft.h"

#include "stream/delivery.h"

#include <sys/param.h>

enum { TALLY = -1 };

/* All that has come for a place: its calls, or in `inclusive` the values of one metric. */
struct cx_draft_sum {
    struct cx_link link;
    int metric; /* or TALLY */
    cortex_tally tally;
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

static int64_t wrapping_sum(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a + (uint64_t)b);
}

static inline void add(struct cx_draft *draft, int metric, const cortex_tally *more)
{
    struct cx_key key = {(uint64_t)metric, cx_word_of(more->location, more->node)};
    struct cx_link **place = cx_index_find(&draft->index, key);
    struct cx_draft_sum *sum = (struct cx_draft_sum *)*place;

    if (sum) {
        sum->tally.calls += more->calls;
        sum->tally.inclusive = wrapping_sum(sum->tally.inclusive, more->inclusive);
        sum->tally.exclusive = wrapping_sum(sum->tally.exclusive, more->exclusive);
        sum->tally.shortest = MIN(sum->tally.shortest, more->shortest);
        sum->tally.longest = MAX(sum->tally.longest, more->longest);
    } else if ((sum = cx_arena_take(&draft->arena, sizeof *sum)) && CX_APPEND(draft->sums, sum)) {
        *sum = (struct cx_draft_sum){.metric = metric, .tally = *more};
        cx_index_add(&draft->index, place, &sum->link, key);
    } else {
        cx_profile_out_of_memory(&draft->profile);
    }
}

static void on_values(const cortex_values *values, void *draft)
{
    for (int i = 0; i < values->count; i++)
        add(draft, values->metric,
            &(cortex_tally){values->first_location + i, values->node,
                            .inclusive = values->words[i].integer});
}

static void on_tally(const cortex_tally *tally, void *draft)
{
    add(draft, TALLY, tally);
}

void cx_begin_draft(struct cx_draft *draft, const struct cx_profile *whole)
{
    static const cortex_callbacks callbacks = {.on_location = on_location,
                                               .on_region = on_region,
                                               .on_node = on_node,
                                               .on_values = on_values,
                                               .on_tally = on_tally};
    struct cx_profile *profile = &draft->profile;

    CX_EACH (sum, draft->sums)
        cx_index_remove(&draft->index, cx_index_find(&draft->index, (*sum)->link.key));
    draft->locations.count = draft->regions.count = draft->nodes.count = draft->sums.count = 0;
    cx_arena_reset(&draft->arena);
    *profile = (struct cx_profile){&callbacks, whole->source, .user = draft};
    need(draft, draft->index.room || cx_index_grow(&draft->index));
    for (size_t metric = 0; metric < whole->wanted.count; metric++)
        need(draft, CX_APPEND(profile->wanted, whole->wanted.items[metric]) &&
                        CX_APPEND(profile->words, 1));
    cx_tally_alone(profile, whole);
}

void cx_end_draft(struct cx_draft *draft)
{
    cx_finish_timing(&draft->profile);
    draft->exhausted = draft->profile.stopped;
    cx_profile_clear(&draft->profile);
}

/* Each definition gets the id that it has in the whole. */
void cx_deliver_draft(struct cx_draft *draft, struct cx_profile *whole)
{
    cortex_node *nodes = draft->nodes.items;

    if (draft->exhausted) {
        cx_profile_out_of_memory(whole);
        return;
    }
    CX_EACH (location, draft->locations)
        location->id = cx_define_location(whole, *location);
    CX_EACH (region, draft->regions)
        region->id = cx_region_named(whole, region->name);
    CX_EACH (node, draft->nodes)
        node->id =
            cx_child(whole, node->parent == CORTEX_NONE ? CORTEX_NONE : nodes[node->parent].id,
                     draft->regions.items[node->region].id);
    CX_EACH (sum, draft->sums) {
        cortex_tally tally = (*sum)->tally;
        tally.location = draft->locations.items[tally.location].id;
        tally.node = nodes[tally.node].id;
        if ((*sum)->metric == TALLY)
            cx_deliver_tally(whole, &tally);
        else
            cx_deliver_value(whole, (*sum)->metric, tally.node, tally.location,
                             (cortex_word){.integer = tally.inclusive});
    }
}

void cx_draft_free(struct cx_draft *draft)
{
    free(draft->locations.items);
    free(draft->regions.items);
    free(draft->nodes.items);
    free(draft->sums.items);
    free(draft->index.buckets);
    cx_arena_free(&draft->arena);
}
