#include "tests/fuzz/readings.h"

#include "tests/fuzz/parts.h"

#include <cortex/calls.h>
#include <cortex/cortex-mpich.h>
#include <cortex/log.h>
#include <cortex/records.h>
#include <cortex/tree.h>

#include <stdlib.h>
#include <string.h>

enum { METRICS_LOADED = 32, NODES_VALUED = 64 };

static int errors;
static volatile size_t sink;

static void touch(const char *text)
{
    INSIST(text);
    sink += strlen(text);
}

static void touch_bytes(const void *bytes, size_t size)
{
    sink += size && memchr(bytes, 0x5a, size);
}

static void on_message(cortex_log_level level, const char *message, void *)
{
    INSIST(*message);
    errors += level == CORTEX_LOG_ERROR;
}

void listen_to_log(void)
{
    cortex_set_log_handler(on_message, nullptr);
}

/* A failure has a message. */
static bool explained(bool succeeded)
{
    INSIST(succeeded || errors > 0);
    errors = 0;
    return succeeded;
}

cortex_source *open_source(const char *path)
{
    cortex_source *source = cortex_open(path);

    explained(source);
    return source;
}

/* ---- The profile ---- */

struct place {
    int64_t time;
    int depth;
};

struct defined {
    int metrics, locations, regions, nodes;
    int *words;           /* by metric */
    struct place *places; /* by location */
};

static bool is_id(int id, int count)
{
    return id >= 0 && id < count;
}

/* Doubles an array whenever it is full. */
static void *with_room(void *items, int count, size_t size)
{
    if ((count & (count - 1)) == 0)
        items = reallocarray(items, 2 * (size_t)count + 1, size);
    INSIST(items);
    return items;
}

static void on_attribute(const char *name, const char *value, void *)
{
    touch(name), touch(value);
}

static bool on_metric(const cortex_metric *metric, void *user)
{
    struct defined *defined = user;

    INSIST(metric->id == defined->metrics && is_id(metric->parent + 1, metric->id + 1));
    touch(metric->name), touch(metric->title), touch(metric->unit), touch(metric->description);
    defined->words = with_room(defined->words, defined->metrics, sizeof(int));
    defined->words[defined->metrics++] = metric->arithmetic->words;
    return true;
}

static void on_location(const cortex_location *location, void *user)
{
    struct defined *defined = user;

    INSIST(location->id == defined->locations);
    touch(location->name), touch(location->host);
    defined->places = with_room(defined->places, defined->locations, sizeof(struct place));
    defined->places[defined->locations++] = (struct place){INT64_MIN, 0};
}

static void on_region(const cortex_region *region, void *user)
{
    struct defined *defined = user;

    INSIST(region->id == defined->regions);
    touch(region->name), touch(region->file), touch(region->module);
    defined->regions++;
}

static void on_node(const cortex_node *node, void *user)
{
    struct defined *defined = user;

    INSIST(node->id == defined->nodes && is_id(node->parent + 1, node->id + 1));
    INSIST(is_id(node->region, defined->regions));
    touch(node->parameters);
    defined->nodes++;
}

static void on_values(const cortex_values *values, void *user)
{
    const struct defined *defined = user;

    INSIST(is_id(values->metric, defined->metrics) && is_id(values->node, defined->nodes));
    INSIST(values->first_location >= 0 &&
           is_id(values->first_location + values->count - 1, defined->locations));
    touch_bytes(values->words, sizeof(cortex_word) * (size_t)values->count *
                                   (size_t)defined->words[values->metric]);
}

static void pass_time(const cortex_event *event, const struct defined *defined, int descent)
{
    INSIST(is_id(event->location, defined->locations) && is_id(event->node, defined->nodes));

    struct place *place = &defined->places[event->location];
    INSIST(event->time >= place->time && place->depth + descent >= 0);
    *place = (struct place){event->time, place->depth + descent};
}

static void on_enter(const cortex_event *event, void *user)
{
    pass_time(event, user, 1);
}

static void on_leave(const cortex_event *event, void *user)
{
    pass_time(event, user, -1);
}

static void on_sample(const cortex_event *event, void *user)
{
    pass_time(event, user, 0);
}

static void on_range(const cortex_range *range, void *user)
{
    INSIST(is_id(range->location, ((struct defined *)user)->locations));
    INSIST(range->start <= range->stop);
    touch(range->name);
}

static void on_record(const cortex_record *record, void *)
{
    for (int i = 0; i < record->depth; i++)
        touch(record->path[i]);
    for (const cortex_entry *entry = record->entries; entry - record->entries < record->entry_count;
         entry++) {
        touch(entry->key->name), touch(entry->key->type);
        for (int i = 0; i < entry->key->property_count; i++)
            touch(entry->key->properties[i].name), touch(entry->key->properties[i].value);
        for (int i = 0; i < entry->count; i++)
            touch(entry->values[i]);
    }
}

void read_events(cortex_source *source)
{
    static const cortex_callbacks callbacks = {.on_attribute = on_attribute,
                                               .on_metric = on_metric,
                                               .on_location = on_location,
                                               .on_region = on_region,
                                               .on_node = on_node,
                                               .on_values = on_values,
                                               .on_enter = on_enter,
                                               .on_leave = on_leave,
                                               .on_sample = on_sample,
                                               .on_range = on_range,
                                               .on_record = on_record};
    struct defined defined = {};

    explained(cortex_read(source, &callbacks, nullptr, &defined) == 0);
    free(defined.words);
    free(defined.places);
}

static bool wants(const cortex_metric *metric, void *)
{
    return metric->id < METRICS_LOADED;
}

void read_tree(cortex_source *source, bool per_location)
{
    cortex_tree *tree =
        cortex_tree_new(&(cortex_tree_options){.per_location = per_location, .wants = wants});

    INSIST(tree);
    explained(cortex_tree_add(tree, source) == 0);

    const cortex_definitions *all = cortex_tree_definitions(tree);
    int location = per_location && all->location_count ? all->location_count - 1 : CORTEX_ALL;
    for (int metric = 0; metric < all->metric_count && metric < METRICS_LOADED; metric++) {
        explained(cortex_tree_load(tree, metric) == 0);
        for (int node = 0; node < all->node_count && node < NODES_VALUED; node++)
            sink += cortex_tree_value(tree, metric, node, location, CORTEX_EXCLUSIVE) <
                    cortex_tree_value(tree, metric, node, CORTEX_ALL, CORTEX_INCLUSIVE);
    }
    cortex_tree_free(tree);
}

/* ---- MPI calls ---- */

static void touch_list(const char *const *list)
{
    while (list && *list)
        touch(*list++);
}

static void touch_field(const cortex_field *field, const void *arguments)
{
    int count;
    const void *elements = cortex_field_elements(field, arguments, &count);

    touch_bytes(elements, (size_t)count * field->element_size);
    for (int i = 0; i < count; i++) {
        if (field->shape == CORTEX_SHAPE_LISTS)
            touch_list(((const char *const *const *)elements)[i]);
        else if (field->type == CORTEX_TYPE_STRING && ((const char *const *)elements)[i])
            touch(((const char *const *)elements)[i]);
        else if (field->type == CORTEX_TYPE_RANGE)
            touch_bytes(((const int *const *)elements)[i], 3 * sizeof(int));
    }
}

static int on_call(dumpi_function function, const void *arguments, const dumpi_perfinfo *perf)
{
    for (int i = 0; i < cortex_calls[function].field_count; i++)
        touch_field(&cortex_calls[function].fields[i], arguments);
    for (int i = 0; perf && i < perf->count; i++)
        touch(perf->counter_tag[i]);
    return 0;
}

#define CALLBACK(name, number, type, member)                                             \
    static int member(const type *prm, uint16_t, const dumpi_time *, const dumpi_time *, \
                      const dumpi_perfinfo *perf, void *)                                \
    {                                                                                    \
        return on_call(number, prm, perf);                                               \
    }
#define MEMBER(name, number, type, member) .member = (member),

CORTEX_EACH_CALL(CALLBACK)

void read_calls(cortex_source *source, const libundumpi_callbacks *translation)
{
    static const cortex_callbacks callbacks = {.mpi = {CORTEX_EACH_CALL(MEMBER)}};

    explained(cortex_read(source, &callbacks, translation, nullptr) == 0);
}

void read_sections(cortex_source *source)
{
    cortex_dumpi_profile *rank = cortex_open_rank(source, 0);

    if (!explained(rank))
        return;
    dumpi_free_header(cortex_undumpi_read_header(rank));
    dumpi_free_footer(cortex_undumpi_read_footer(rank));
    dumpi_free_keyval_record(cortex_undumpi_read_keyval_record(rank));
    free(cortex_undumpi_read_datatype_sizes(rank).size);
    if (rank->dumpi) {
        int count;
        uint64_t *addresses;
        char **names;

        dumpi_read_function_addresses(rank->dumpi, &count, &addresses, &names);
        while (count > 0)
            free(names[--count]);
        free(names);
        free(addresses);
    }
    cortex_undumpi_close(rank);
    errors = 0;
}

void run_check(cortex_source *source)
{
    cortex_verdict verdict;

    cortex_keep_sent_sizes(source);
    explained(cortex_check(source, CORTEX_MPICH_TRANSLATION, &verdict) == 0);
}
