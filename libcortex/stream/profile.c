/* Definitions and values. */
#include "stream/delivery.h"
#include "stream/source.h"
#include "support/text.h"

#include <cortex/parallel.h>

#include <sys/param.h>

/* The name is followed by the region's id, counted from 1 so that a new element has none. */
struct named {
    struct cx_entry entry;
    char name[];
};

/* By its parent and region. */
struct child {
    struct cx_link link;
    int id;
};

CX_DELIVERY(deliver_module, on_module, char)
CX_DELIVERY(deliver_location, on_location, cortex_location)
CX_DELIVERY(deliver_region, on_region, cortex_region)
CX_DELIVERY(deliver_node, on_node, cortex_node)
CX_DELIVERY(deliver_run, on_values, cortex_values)
CX_DELIVERY(deliver_record, on_record, cortex_record)

static const char *text(const char *maybe)
{
    return maybe ? maybe : "";
}

bool cx_profile_fail(struct cx_profile *profile, char *message)
{
    if (profile->over)
        cx_text_free(message);
    else
        profile->error = message;
    profile->over = true;
    return false;
}

bool cx_profile_out_of_memory(struct cx_profile *profile)
{
    profile->stopped = true;
    return cx_profile_fail(profile, cx_text("out of memory"));
}

void cx_profile_progress(struct cx_profile *profile, double done)
{
    if (profile->callbacks->on_progress && !profile->stepper && !profile->over)
        profile->callbacks->on_progress(done, profile->user);
}

struct cx_ahead *cx_prepare_ahead(struct cx_profile *profile, int most_threads,
                                  struct cx_pieces pieces)
{
    struct cx_ahead *ahead =
        cx_ahead_start(MIN(cortex_threads(profile->source), most_threads), pieces);

    if (!ahead)
        cx_profile_out_of_memory(profile);
    return ahead;
}

static void call_on_attribute(struct cx_profile *profile, const void *event)
{
    const char *const *pair = event;
    profile->callbacks->on_attribute(pair[0], pair[1], profile->user);
}

void cx_define_attribute(struct cx_profile *profile, const char *name, const char *value)
{
    if (profile->callbacks->on_attribute && !profile->over)
        cx_call_out(profile, call_on_attribute, (const char *[]){text(name), text(value)});
}

void cx_define_module(struct cx_profile *profile, const char *path)
{
    deliver_module(profile, text(path));
}

static void call_on_metric(struct cx_profile *profile, const void *event)
{
    const cortex_metric *metric = event;
    profile->wanted.items[metric->id] &= profile->callbacks->on_metric(metric, profile->user);
}

int cx_define_timed_metric(struct cx_profile *profile, cortex_metric metric)
{
    metric.id = (int)profile->wanted.count;
    metric.name = text(metric.name);
    metric.title = text(metric.title);
    metric.unit = text(metric.unit);
    metric.description = text(metric.description);
    metric.unavailable = text(metric.unavailable);
    metric.arithmetic = metric.arithmetic ? metric.arithmetic : &cortex_real_sum;
    if (!CX_APPEND(profile->wanted, profile->callbacks->on_values != nullptr) ||
        !CX_APPEND(profile->words, metric.arithmetic->words))
        cx_profile_out_of_memory(profile);
    if (profile->callbacks->on_metric && !profile->over)
        cx_call_out(profile, call_on_metric, &metric);
    return metric.id;
}

int cx_define_metric(struct cx_profile *profile, cortex_metric metric)
{
    if (!profile->filter)
        return cx_define_timed_metric(profile, metric);
    metric.unavailable = "it cannot be limited to regions";
    metric.preferred = false;
    int id = cx_define_timed_metric(profile, metric);
    if (!profile->over)
        profile->wanted.items[id] = false;
    return id;
}

int cx_define_location(struct cx_profile *profile, cortex_location location)
{
    location.id = (int)profile->tracks.count;
    location.name = text(location.name);
    location.host = text(location.host);
    location.selected = location.rank < 0 || cortex_is_selected(profile->source, location.rank);
    profile->unselected += !location.selected;
    if (!CX_APPEND(profile->tracks, ((struct cx_track){location.selected, INT64_MIN, {}})))
        cx_profile_out_of_memory(profile);
    deliver_location(profile, &location);
    return location.id;
}

int cx_define_region(struct cx_profile *profile, cortex_region region)
{
    region.id = profile->region_count++;
    region.name = text(region.name);
    region.file = text(region.file);
    region.module = text(region.module);
    deliver_region(profile, &region);
    return region.id;
}

int cx_define_node(struct cx_profile *profile, cortex_node node)
{
    node.id = profile->node_count++;
    node.parameters = text(node.parameters);
    deliver_node(profile, &node);
    return node.id;
}

int cx_region_named(struct cx_profile *profile, const char *name)
{
    size_t length = strlen(name);
    int id;
    struct named *named =
        cx_table_obtain(&profile->names, name, length, sizeof *named + length + sizeof id);

    if (!named)
        return cx_profile_out_of_memory(profile);
    memcpy(&id, named->name + length, sizeof id);
    if (id)
        return id - 1;
    memcpy(named->name + length, &(int){profile->region_count + 1}, sizeof id);
    return cx_define_region(profile, (cortex_region){.name = name, .line = CORTEX_NONE});
}

int cx_child(struct cx_profile *profile, int parent, int region)
{
    if (!profile->children.room && !cx_index_grow(&profile->children))
        return cx_profile_out_of_memory(profile);
    struct cx_key key = {0, cx_word_of(parent, region)};
    struct cx_link **place = cx_index_find(&profile->children, key);

    if (*place)
        return ((struct child *)*place)->id;
    struct child *child = cx_arena_take(&profile->arena, sizeof *child);
    if (!child)
        return cx_profile_out_of_memory(profile);
    cx_index_add(&profile->children, place, &child->link, key);
    child->id = profile->node_count;
    return cx_define_node(
        profile, (cortex_node){
                     .parent = parent, .region = region, .number = child->id, .line = CORTEX_NONE});
}

bool cx_next_part(struct cx_profile *profile)
{
    const cortex_source *source = profile->source;

    if (source->keeps_parts_apart && source->tree.on_next_part)
        source->tree.on_next_part(profile->user);
    return source->keeps_parts_apart;
}

bool cx_is_selected(const struct cx_profile *profile, int location)
{
    return !profile->over && profile->tracks.items[location].selected;
}

bool cx_totals_suffice(const struct cx_profile *profile)
{
    return profile->source->tree.totals_suffice && !profile->unselected;
}

cortex_word *cx_room_for_rows(const struct cx_profile *profile, int metric, size_t words)
{
    const cortex_source *source = profile->source;

    /* Whole rows would keep the locations that are not selected. */
    return source->tree.room_for_rows && !profile->unselected
               ? source->tree.room_for_rows(metric, words, profile->user)
               : nullptr;
}

void cx_deliver_values_slowly(struct cx_profile *profile, const cortex_values *all)
{
    cortex_values values = *all;
    size_t words = (size_t)profile->words.items[values.metric];

    for (int first = 0, end = 0; first < values.count; first = end + 1) {
        for (end = first; end < values.count; end++)
            if (!cx_is_selected(profile, values.first_location + end))
                break;
        if (end > first)
            deliver_run(profile,
                        &(cortex_values){values.metric, values.node, values.first_location + first,
                                         end - first, values.words + words * (size_t)first});
    }
}

void cx_deliver_column(struct cx_profile *profile, struct cx_column column)
{
    if (column.count == 0 || !cx_wants(profile, column.metric) ||
        !cx_is_selected(profile, column.location))
        return;
    if (profile->source->tree.on_column) {
        profile->source->tree.on_column(&column, profile->user);
        return;
    }
    for (size_t i = 0; i < column.count; i++)
        deliver_run(profile, &(cortex_values){column.metric, column.cells[i].node, column.location,
                                              1, &column.cells[i].value});
}

void cx_deliver_record(struct cx_profile *profile, const cortex_record *record)
{
    deliver_record(profile, record);
}
