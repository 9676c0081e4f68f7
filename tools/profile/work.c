#include "tools/profile/work.h"

#include "tools/common/command.h"
#include "tools/common/quoting.h"
#include "tools/report/report.h"

#include <strings.h>

/* A guess, as not all metrics are known yet. What it misses is read later. A table per location
 * reads one metric at a time, to save memory. */
static bool wants(const cortex_metric *metric, void *user)
{
    const struct request *request = ((const struct work *)user)->request;
    enum appetite appetite = request->command->appetite;

    for (int i = 0; appetite != NO_METRIC && i < request->metric_count; i++)
        if (strcasecmp(request->metrics[i], metric->name) == 0 ||
            strcasecmp(request->metrics[i], metric->title) == 0)
            return true;
    if (request->metric_count == 0 && request->command == &report_command)
        return is_read_for_report(metric, nullptr);
    return request->metric_count == 0 && appetite != NO_METRIC &&
           (metric->preferred || (appetite == ALL_METRICS && !request->per_location));
}

static void on_progress(double done, void *)
{
    show_progress(done);
}

static void list_metrics(const struct work *work, const char *unknown)
{
    char *list = nullptr;
    size_t size = 0;
    FILE *stream = open_memstream(&list, &size);

    for (int id = 0; stream && id < work->has->metric_count; id++)
        fprintf(stream, "\n    %s", work->has->metrics[id].name);
    if (stream)
        fclose(stream);
    complain("there is no metric '%s'; the choices are%s", unknown, size ? list : " none");
    free(list);
}

static void take_usual_metrics(struct work *work)
{
    enum appetite appetite = work->request->command->appetite;

    if (appetite == MAIN_METRIC && cortex_tree_main_metric(work->tree) != CORTEX_NONE)
        work->metrics[work->metric_count++] = cortex_tree_main_metric(work->tree);
    for (int id = 0; appetite == ALL_METRICS && id < work->has->metric_count; id++) {
        const cortex_metric *metric = &work->has->metrics[id];
        if (*metric->unavailable && !metric->hidden)
            cortex_log(CORTEX_LOG_NOTICE, "the metric %s is unavailable: %s", metric->name,
                       metric->unavailable);
        else if (!metric->hidden)
            work->metrics[work->metric_count++] = id;
    }
}

static int choose_metrics(struct work *work)
{
    const struct request *request = work->request;

    work->metrics =
        allocate((size_t)request->metric_count + (size_t)work->has->metric_count + 1, sizeof(int));
    if (request->metric_count == 0)
        take_usual_metrics(work);
    for (int i = 0; i < request->metric_count; i++) {
        int id = cortex_tree_find_metric(work->tree, request->metrics[i]);
        if (id == CORTEX_NONE) {
            list_metrics(work, request->metrics[i]);
            return work->damaged ? EXIT_FAILURE : EXIT_USAGE;
        }
        work->metrics[work->metric_count++] = id;
    }
    if (work->metric_count > 0 || request->command->appetite == NO_METRIC ||
        request->command == &dump_command || request->command == &to_hpcrun_folder ||
        request->command == &report_command)
        return EXIT_SUCCESS;
    complain("%s has no metric to show", request->paths[0]);
    return EXIT_FAILURE;
}

static bool has_own_numbers(const cortex_definitions *has)
{
    for (int id = 0; id < has->node_count; id++)
        if (has->nodes[id].number != id)
            return true;
    return false;
}

int build_tree(struct work *work)
{
    const struct request *request = work->request;

    work->tree = cortex_tree_new(&(cortex_tree_options){
        .per_location = request->per_location || request->command->per_location,
        .merging = request->command == &diff_command ? CORTEX_MERGE_AS_NEW : request->merging,
        .id_offset = request->id_offset,
        .wants = wants,
        .on_progress = on_progress,
        .user = work});
    if (!work->tree)
        return EXIT_FAILURE;
    work->has = cortex_tree_definitions(work->tree);
    for (int i = 0; i < request->path_count; i++) {
        work->damaged |= cortex_tree_add(work->tree, work->sources[i]) != 0;
        if (i == 0) {
            work->second_metrics = work->has->metric_count;
            work->second_locations = work->has->location_count;
        }
    }
    for (int id = 0; id < work->has->location_count; id++)
        work->selected_count += work->has->locations[id].selected;
    hide_progress();
    work->renumbers = request->path_count == 1 && has_own_numbers(work->has);
    return work->damaged && work->has->node_count == 0 ? EXIT_FAILURE : choose_metrics(work);
}

bool load_metric(struct work *work, int metric)
{
    bool was_damaged = work->damaged, loaded = cortex_tree_load(work->tree, metric) == 0;

    hide_progress();
    work->damaged |= !loaded;
    return loaded || (was_damaged && !*work->has->metrics[metric].unavailable);
}

int64_t number_of(const struct work *work, int node)
{
    return node != CORTEX_NONE && work->renumbers ? work->has->nodes[node].number : node;
}

/* NULL if its name says all. Otherwise the caller frees it. */
static char *long_label(const struct work *work, int node)
{
    const char *name = cortex_tree_name(work->tree, node),
               *parameters = work->has->nodes[node].parameters;

    if (!*parameters)
        return nullptr;
    char *label = allocate(strlen(name) + strlen(parameters) + sizeof " []", 1);
    sprintf(label, "%s [%s]", name, parameters);
    return label;
}

void write_label(struct output *out, const struct work *work, int node,
                 void (*write)(struct output *out, const char *text))
{
    char *label = long_label(work, node);

    write(out, label ? label : cortex_tree_name(work->tree, node));
    free(label);
}

void label_cell(struct sheet *sheet, const struct work *work, int node)
{
    char *label = long_label(work, node);

    indented_cell(sheet, cortex_tree_depth(work->tree, node),
                  label ? label : cortex_tree_name(work->tree, node));
    free(label);
}

int *list_depth_first(const struct work *work)
{
    int *nodes = allocate((size_t)work->has->node_count + 1, sizeof *nodes);

    for (int node = CORTEX_NONE, count = 0;
         (node = cortex_tree_next(work->tree, CORTEX_NONE, node)) != CORTEX_NONE;)
        nodes[count++] = node;
    return nodes;
}

struct walk {
    const struct work *work;
    node_writer *write;
    int *nodes;
};

static void write_listed(struct sheet *sheet, size_t index, const void *context)
{
    const struct walk *walk = context;

    walk->write(sheet, walk->work, walk->nodes[index]);
}

void write_nodes(const struct sheet *sheet, const struct work *work, node_writer *write)
{
    struct walk walk = {work, write, list_depth_first(work)};

    write_rows(sheet, threads_for(work, work->metrics, work->metric_count),
               (struct rows){(size_t)work->has->node_count, 1, write_listed, &walk, nullptr});
    free(walk.nodes);
}

/* A CubePL program may set variables for the next value. */
int threads_for(const struct work *work, const int *metrics, int count)
{
    for (int i = 0; i < count; i++)
        if (work->has->metrics[metrics[i]].formula)
            return 1;
    return work->request->threads;
}

/* A double would lose the last digits of a large count. */
void value_cell(struct sheet *sheet, const struct work *work, int metric, int node, int location,
                cortex_view view)
{
    const cortex_arithmetic *arithmetic = work->has->metrics[metric].arithmetic;
    const cortex_word *words = cortex_tree_words(work->tree, metric, node, location, view);

    if (words && arithmetic == &cortex_integer_sum && sheet->style != TEXT)
        integer_cell(sheet, words->integer);
    else if (words && arithmetic == &cortex_real_sum)
        real_cell(sheet, words->real);
    else
        real_cell(sheet, cortex_tree_value(work->tree, metric, node, location, view));
}

void begin_metric(struct sheet *sheet, const struct work *work, int metric,
                  const struct column *columns)
{
    const cortex_metric *definition = &work->has->metrics[metric];
    const char *unit = strcmp(definition->unit, definition->name) == 0 ? "" : definition->unit;

    if (work->request->style == TEXT) {
        write_text(work->out, sheet->out ? "\n" : "");
        write_printable(work->out, definition->name);
        write_text(work->out, *unit ? " in " : "");
        write_printable(work->out, unit);
        write_text(work->out, "\n");
    }
    if (work->request->style == TEXT || !sheet->out)
        *sheet = begin_sheet(work->out, work->request->style, columns);
}
