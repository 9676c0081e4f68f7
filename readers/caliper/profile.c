/* Delivers profiles, event traces and samples. A file does not say which it is; each record does.
 */
#include "readers/caliper/numbers.h"
#include "readers/caliper/reading.h"
#include "support/text.h"

enum { RECORDS_BETWEEN_PROGRESS = 1 << 16 };

static const struct cx_cali_datum once = {"1", {.integer = 1}, CX_CALI_INTEGER};

/* ---- Values ---- */

struct cx_cali_column *cx_cali_column(struct cx_cali_reading *reading, const char *name,
                                      const struct cx_cali_column *like)
{
    size_t length = strlen(name);
    struct cx_cali_column *column = cx_table_find(&reading->columns, name, length);

    if (column)
        return column;
    column = calloc(1, sizeof *column + length + 1);
    if (!column ||
        !cx_table_add(&reading->columns, column, memcpy(column->name, name, length), length)) {
        free(column);
        cx_profile_out_of_memory(reading->profile);
        return nullptr;
    }
    column->arithmetic = like->arithmetic;
    column->inclusive = like->inclusive;
    return column;
}

static struct cx_cali_column *column_for(struct cx_cali_reading *reading,
                                         const struct cx_cali_key *key)
{
    cortex_metric metric = cx_cali_metric(key);

    return cx_cali_column(reading, metric.name,
                          &(struct cx_cali_column){.arithmetic = metric.arithmetic,
                                                   .inclusive = metric.stored == CORTEX_INCLUSIVE});
}

static int define_metric(struct cx_cali_reading *reading, const struct cx_cali_key *key,
                         enum cx_cali_tree tree)
{
    cortex_metric metric = cx_cali_metric(key);
    char *name = cx_text(tree == CX_CALI_BY_STACK ? "%s@stack" : "%s", metric.name);

    if (!cx_exact(name))
        cx_profile_out_of_memory(reading->profile);
    metric.name = name;
    metric.arithmetic = key->column->arithmetic;
    metric.preferred |= key == &reading->samples;
    if (tree == CX_CALI_BY_STACK) {
        metric.title = nullptr;
        metric.description = "By sampled call stack, and not by region";
        metric.preferred = false;
    }
    int id = cx_define_metric(reading->profile, metric);
    cx_text_free(name);
    return id;
}

static void deliver(struct cx_cali_reading *reading, struct cx_cali_key *key,
                    const struct cx_cali_datum *datum, enum cx_cali_tree tree, int node,
                    int location)
{
    struct cx_cali_column *column = key->column;
    cortex_word words[2] = {{}, {.real = 1}}; /* the second is the count of a mean */

    if (!column->metrics[tree])
        column->metrics[tree] = define_metric(reading, key, tree) + 1;
    int metric = column->metrics[tree] - 1;
    if (!cx_wants(reading->profile, metric))
        return;
    if (column->arithmetic == &cortex_integer_sum ? cx_cali_as_integer(datum, &words[0].integer)
                                                  : cx_cali_as_real(datum, &words[0].real))
        cx_deliver_values(reading->profile, (cortex_values){metric, node, location, 1, words});
    else
        cx_cali_fail(&reading->file, "%s is '%.40s', and not a number of its type",
                     key->public.name, datum->text);
}

static inline bool has_column(struct cx_cali_reading *reading, struct cx_cali_key *key)
{
    if (!key->column && key->is_metric)
        key->column = column_for(reading, key);
    return key->column != nullptr;
}

static int region_or_outside(struct cx_cali_reading *reading, int node)
{
    if (node == CORTEX_NONE && !reading->outside)
        reading->outside = cx_cali_root(&reading->paths, "(outside regions)") + 1;
    return node == CORTEX_NONE ? reading->outside - 1 : node;
}

/* Where a record's values go. */
struct target {
    int location, region, stack;
};

static inline void measure(struct cx_cali_reading *reading, struct cx_cali_key *key,
                           const struct cx_cali_datum *datum, struct target target)
{
    deliver(reading, key, datum, CX_CALI_BY_REGION, region_or_outside(reading, target.region),
            target.location);
    if (target.stack != CORTEX_NONE)
        deliver(reading, key, datum, CX_CALI_BY_STACK, target.stack, target.location);
}

/* ---- Events. A snapshot is taken before the change that causes it. ---- */

/* Whether the event is a region's. That is unknown until the file defines the attribute. */
static bool changes_path(struct cx_cali_file *file, struct cx_cali_key *event, bool *known)
{
    if (!event->subject)
        event->subject = cx_cali_key_named(file, event->subject_name);
    *known = event->subject != nullptr;
    return *known && event->subject->stack == CX_CALI_REGIONS;
}

static bool is_innermost(const struct cx_cali_file *file, const struct cx_cali_key *key)
{
    for (size_t i = file->chains.count; i-- > 0;)
        if (file->chains.items[i]->top[CX_CALI_REGIONS])
            return file->chains.items[i]->top[CX_CALI_REGIONS]->value.key == key;
    return false;
}

/* Without times there is nothing to enter and leave, but visits can still be counted, unless the
 * record stands for many events. */
static void count_visit(struct cx_cali_reading *reading, const struct cx_cali_thread *thread,
                        int node)
{
    CX_EACH (value, reading->file.immediates)
        if (strcmp(value->key->public.name, "count") == 0)
            return;
    if (has_column(reading, &reading->visits))
        deliver(reading, &reading->visits, &once, CX_CALI_BY_REGION, node, thread->location);
}

/* Gives whether the event ends the region that the record is in. */
static bool follow(struct cx_cali_reading *reading, struct cx_cali_thread *thread,
                   const struct cx_cali_value *event, int node)
{
    struct cx_cali_paths *paths = &reading->paths;
    enum cx_cali_role change = event->key->role;
    bool known, of_region = changes_path(&reading->file, event->key, &known);
    bool ends =
        of_region && change != CX_CALI_BEGIN && is_innermost(&reading->file, event->key->subject);
    bool begins = of_region && change != CX_CALI_FINISH;
    int parent = ends ? cx_cali_parent(paths, node) : node;
    int entered = begins ? cx_cali_child(paths, parent, event) : CORTEX_NONE;

    if (thread->timed) {
        cx_measure_visits(reading->profile);
        cx_cali_move(paths, thread->location, node, thread->now);
        if (ends)
            cx_leave(reading->profile, thread->location, thread->now);
        if (begins)
            cx_enter(reading->profile, thread->location, entered, thread->now);
    } else if (begins) {
        count_visit(reading, thread, entered);
    }
    thread->node = node;
    thread->unsettled = !known || (of_region && !begins && !ends);
    return ends;
}

/* The path of this record shows what the event before it did. */
static void settle(struct cx_cali_reading *reading, struct cx_cali_thread *thread, int node)
{
    if (thread->timed)
        cx_cali_move(&reading->paths, thread->location, node, thread->before);
    else if (node != CORTEX_NONE && cx_cali_parent(&reading->paths, node) == thread->node)
        count_visit(reading, thread, node);
    thread->unsettled = false;
}

/* ---- Records ---- */

/* Spot files keep time series beside the region profile, and both measure the same time. */
static int region_of(struct cx_cali_reading *reading)
{
    const struct cx_cali_value *channel = cx_cali_get(&reading->file, CX_CALI_CHANNEL);

    if (channel && strcmp(channel->datum.text, "timeseries") == 0)
        return cx_cali_root(&reading->paths, "(time series)");
    return cx_cali_place(&reading->paths, &reading->file, CX_CALI_REGIONS);
}

static int stack_of(struct cx_cali_reading *reading)
{
    int node = cx_cali_place(&reading->paths, &reading->file, CX_CALI_FUNCTIONS);
    return node != CORTEX_NONE ? node
                               : cx_cali_place(&reading->paths, &reading->file, CX_CALI_ADDRESSES);
}

static void take_sample(struct cx_cali_reading *reading, const struct cx_cali_thread *thread,
                        struct target target)
{
    bool by_stack = target.region == CORTEX_NONE && target.stack != CORTEX_NONE;

    if (has_column(reading, &reading->samples))
        measure(reading, &reading->samples, &once, target);
    if (thread->timed)
        cx_sample(reading->profile, thread->location,
                  by_stack ? target.stack : region_or_outside(reading, target.region), thread->now);
}

static void read_values(struct cx_cali_reading *reading, struct cx_cali_thread *thread)
{
    struct cx_cali_file *file = &reading->file;
    const struct cx_cali_value *event = cx_cali_event(file);
    struct target target = {.location = thread->location, .region = region_of(reading)};

    target.stack = stack_of(reading);
    if (thread->unsettled)
        settle(reading, thread, target.region);

    /* An event's inclusive values are those of what it ends, which need not be a region. */
    bool with_inclusive = !event || follow(reading, thread, event, target.region);
    if (!event && cx_cali_get(file, CX_CALI_SAMPLE))
        take_sample(reading, thread, target);
    CX_EACH (value, file->immediates)
        if (has_column(reading, value->key) && (with_inclusive || !value->key->column->inclusive))
            measure(reading, value->key, &value->datum, target);
}

static void deliver_record(struct cx_cali_reading *reading, const cortex_record *record)
{
    if (record)
        cx_deliver_record(reading->profile, record);
}

static void read_snapshot(struct cx_cali_reading *reading)
{
    struct cx_cali_thread *thread = cx_cali_thread_of(&reading->threads, &reading->file);

    if (!thread)
        return;
    if (reading->profile->callbacks->on_record &&
        cx_is_selected(reading->profile, thread->location))
        deliver_record(reading, cx_cali_expand(&reading->expander, &reading->file));
    read_values(reading, thread);
}

/* The run's attributes are the globals of its first file that has any. */
static void read_globals(struct cx_cali_reading *reading, bool as_attributes)
{
    const cortex_record *globals = cx_cali_expand(&reading->expander, &reading->file);

    deliver_record(reading, globals);
    for (int i = 0; as_attributes && globals && i < globals->entry_count; i++)
        for (int k = 0; k < globals->entries[i].count; k++)
            cx_define_attribute(reading->profile, globals->entries[i].key->name,
                                globals->entries[i].values[k]);
    reading->has_attributes = true;
}

/* For a reading that ends before the file's keys: see <cortex/records.h>. */
static void keep_tree(struct cx_cali_run *run, struct cx_cali_file *file)
{
    struct cx_arena earlier = run->last_tree;

    run->last_tree = file->arena;
    file->arena = earlier;
}

void cx_cali_read_part(struct cx_cali_reading *reading, struct cx_cali_run *run,
                       const struct cx_cali_part *part, int threads)
{
    struct cx_profile *profile = reading->profile;
    struct cx_cali_file *file = &reading->file;
    bool as_attributes = !reading->has_attributes;

    cx_cali_open(file, part->path, part->size);
    file->lines.threads = threads;
    reading->threads = (struct cx_cali_threads){
        .profile = profile,
        .rank = part->rank,
        .last_rank = (run->base.size ? run->base.size : CX_MOST_RANKS) - 1};
    while (cx_goes_on(profile) && cx_cali_next(file)) {
        if (file->lines.line.kind == CX_CALI_GLOBALS)
            read_globals(reading, as_attributes);
        else
            read_snapshot(reading);
        if (file->index % RECORDS_BETWEEN_PROGRESS == 0)
            cx_profile_progress(profile,
                                ((double)(part - run->parts.items) + cx_cali_progress(file)) /
                                    (double)run->parts.count);
    }
    if (profile->callbacks->on_record && !file->error)
        deliver_record(reading, cx_cali_list_keys(&reading->expander, file));
    if (file->error)
        cx_profile_fail(profile, cx_text("%s", file->error));
    if (profile->callbacks->on_record && !cx_goes_on(profile))
        keep_tree(run, file);
    cx_cali_threads_free(&reading->threads);
    cx_cali_close(file);
}

struct cx_cali_reading cx_cali_begin_reading(struct cx_profile *profile)
{
    return (struct cx_cali_reading){.profile = profile,
                                    .paths.profile = profile,
                                    .visits = {.public.name = "visits", .is_metric = true},
                                    .samples = {.public.name = "samples", .is_metric = true}};
}

void cx_cali_end_reading(struct cx_cali_reading *reading)
{
    cx_cali_paths_free(&reading->paths);
    cx_cali_expander_free(&reading->expander);
    cx_table_clear(&reading->columns, free);
}
