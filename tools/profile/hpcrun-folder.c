/* convert --to hpcrun -o FOLDER/: a profile for each location, and a trace if it has samples. All
 * files have the same metrics and load map, and number their nodes alike. */
#include "tools/common/command.h"
#include "tools/profile/hpcrun.h"

#include <cortex/parallel.h>

#include <dirent.h>
#include <endian.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <sys/param.h>

struct nodes {
    int *items;
    size_t count, room;
};

struct track {
    struct nodes sampled; /* one repeats only if locations take turns */
    struct nodes valued;
    int64_t first, last;
};

struct folder {
    struct work *work;
    struct hpcrun_plan plan;
    struct track *tracks; /* by location */
    int *sampled_on;      /* by node: the latest location, counted from 1 */
    int source;
    FILE *trace;
    int traced; /* the location of `trace` */
    atomic_bool failed;
};

static void add_node(struct nodes *nodes, int node)
{
    nodes->items = reach(nodes->items, &nodes->room, nodes->count, sizeof *nodes->items);
    nodes->items[nodes->count++] = node;
}

/* ---- Names ---- */

static unsigned long process_of(const cortex_location *location)
{
    const char *mention = strstr(location->name, "process ");

    return mention ? strtoul(mention + strlen("process "), nullptr, 10) : 0;
}

/* The location stands for the generation, which keeps the names apart. */
static const char *path_of(const struct work *work, int id, const char *ending)
{
    static thread_local char path[PATH_MAX + 128];
    const cortex_location *location = &work->has->locations[id];
    char *end;
    unsigned long host = strtoul(location->host, &end, 16);

    snprintf(path, sizeof path, "%s/merged-%06d-%03d-%08lx-%lu-%d.%s", work->folder,
             location->rank > 0 ? location->rank : 0, location->thread > 0 ? location->thread : 0,
             *end ? 0 : host, process_of(location), id, ending);
    return path;
}

/* They would be taken for more threads of the same run. */
static bool has_measurements(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry = nullptr;

    while (folder && (entry = readdir(folder)) &&
           fnmatch("*.hpc@(run|trace)", entry->d_name, FNM_EXTMATCH | FNM_PERIOD) != 0)
        continue;
    bool found = entry != nullptr;
    if (folder)
        closedir(folder);
    return found;
}

/* ---- Traces ---- */

static void fail(struct folder *folder)
{
    if (!folder->failed)
        complain("%s: %m", folder->work->request->output);
    folder->failed = true;
}

static void close_trace(struct folder *folder)
{
    if (folder->trace && fclose(folder->trace) != 0)
        fail(folder);
    folder->trace = nullptr;
}

static void append(struct folder *folder, const void *bytes, size_t size)
{
    if (!folder->trace || fwrite(bytes, size, 1, folder->trace) != 1)
        fail(folder);
}

static void turn_to(struct folder *folder, cortex_event sample)
{
    static const char header[32] = "HPCRUN-trace______01.01b"; /* and no flags */

    close_trace(folder);
    folder->traced = sample.location;
    folder->trace = fopen(path_of(folder->work, sample.location, "hpctrace"), "ae");
    if (folder->tracks[sample.location].sampled.count == 0) {
        folder->tracks[sample.location].first = sample.time;
        append(folder, header, sizeof header);
    }
}

static void on_sample(const cortex_event *given, void *user)
{
    struct folder *folder = user;
    cortex_source *source = folder->work->sources[folder->source];
    cortex_event sample = cortex_tree_event(folder->work->tree, folder->source, given);

    if (folder->failed || sample.node == CORTEX_NONE) {
        cortex_stop(source);
        return;
    }
    if (!cortex_is_time_selected(source, given->location, given->time))
        return;
    if (!folder->trace || folder->traced != sample.location)
        turn_to(folder, sample);
    append(folder, &(uint64_t){htobe64((uint64_t)sample.time)}, 8);
    append(folder, &(uint32_t){htobe32(hpcrun_id(&folder->plan, sample.node, true))}, 4);

    struct track *track = &folder->tracks[sample.location];
    track->last = sample.time;
    if (folder->sampled_on[sample.node] != sample.location + 1) {
        folder->sampled_on[sample.node] = sample.location + 1;
        add_node(&track->sampled, sample.node);
    }
}

static void write_traces(struct folder *folder)
{
    static const cortex_callbacks callbacks = {.on_sample = on_sample};
    struct work *work = folder->work;

    for (; folder->source < work->request->path_count && !folder->failed; folder->source++)
        if (cortex_read(work->sources[folder->source], &callbacks, nullptr, folder) != 0)
            folder->failed = true;
    close_trace(folder);
}

/* ---- Profiles ---- */

[[gnu::format(printf, 3, 4)]] static void add_pair(struct hpcrun_thread *thread, const char *name,
                                                   const char *format, ...)
{
    struct hpcrun_pair *pair = &thread->pairs[thread->pair_count++];
    va_list arguments;

    pair->name = name;
    va_start(arguments, format);
    vsnprintf(pair->value, sizeof pair->value, format, arguments);
    va_end(arguments);
}

static void find_values(const struct folder *folder)
{
    const struct work *work = folder->work;
    int *locations = allocate((size_t)work->has->location_count + 1, sizeof *locations);
    double *values = allocate((size_t)work->has->location_count + 1, sizeof *values);

    for (int node = 0; node < work->has->node_count; node++) {
        for (const int *metric = work->metrics; metric < work->metrics + work->metric_count;
             metric++) {
            int count = cortex_tree_spread(work->tree, *metric, &node, 1, CORTEX_EXCLUSIVE,
                                           locations, values);
            for (int i = 0; i < count; i++) {
                struct nodes *valued = &folder->tracks[locations[i]].valued;
                if (values[i] != 0 && (!valued->count || valued->items[valued->count - 1] != node))
                    add_node(valued, node);
            }
        }
    }
    free(locations);
    free(values);
}

/* A location's file has the nodes that it needs, and those above them. */
struct excerpt {
    struct nodes kept;
    bool *is_kept, *is_traced;
};

struct profiles {
    struct folder *folder;
    int *position;            /* by node, depth first */
    int first;                /* of the selected locations */
    struct excerpt *excerpts; /* by thread */
};

static void keep(struct excerpt *excerpt, const cortex_definitions *has, int node)
{
    for (; node != CORTEX_NONE && !excerpt->is_kept[node]; node = has->nodes[node].parent) {
        excerpt->is_kept[node] = true;
        add_node(&excerpt->kept, node);
    }
}

static int by_position(const void *a, const void *b, void *position)
{
    return ((const int *)position)[*(const int *)a] - ((const int *)position)[*(const int *)b];
}

static void choose_nodes(struct excerpt *excerpt, const cortex_definitions *has,
                         const struct track *track, bool all)
{
    struct nodes *kept = &excerpt->kept;

    for (; kept->count > 0; kept->count--)
        excerpt->is_kept[kept->items[kept->count - 1]] =
            excerpt->is_traced[kept->items[kept->count - 1]] = false;
    for (int node = 0; node < has->node_count && (all || node == 0); node++)
        keep(excerpt, has, node);
    for (size_t i = 0; i < track->valued.count; i++)
        keep(excerpt, has, track->valued.items[i]);
    for (size_t i = 0; i < track->sampled.count; i++) {
        keep(excerpt, has, track->sampled.items[i]);
        excerpt->is_traced[track->sampled.items[i]] = true;
    }
}

static bool write_profile(const struct folder *folder, const cortex_location *location,
                          const struct excerpt *excerpt)
{
    const struct work *work = folder->work;
    struct output out;
    struct hpcrun_thread thread = {location->id, excerpt->kept.items, excerpt->kept.count,
                                   .traced = excerpt->is_traced};

    add_pair(&thread, "mpi-rank", "%d", location->rank > 0 ? location->rank : 0);
    add_pair(&thread, "thread-id", "%d", location->thread > 0 ? location->thread : 0);
    add_pair(&thread, "host-id", "%s", location->host);
    add_pair(&thread, "process-id", "%lu", process_of(location));
    add_pair(&thread, "trace-min-time", "%lld", (long long)folder->tracks[location->id].first);
    add_pair(&thread, "trace-max-time", "%lld", (long long)folder->tracks[location->id].last);
    if (!open_output(&out, path_of(work, location->id, "hpcrun"), work->request->output))
        return false;
    write_hpcrun_profile(&out, 1, &folder->plan, &thread);
    return close_output(&out);
}

/* The first has all nodes, so that those which no location needs are not lost. */
static void write_location(int id, int thread, void *user)
{
    const struct profiles *profiles = user;
    struct folder *folder = profiles->folder;
    const cortex_definitions *has = folder->work->has;
    struct excerpt excerpt = profiles->excerpts[thread];

    if (folder->failed || !has->locations[id].selected)
        return;
    choose_nodes(&excerpt, has, &folder->tracks[id], id == profiles->first);
    if (excerpt.kept.items)
        qsort_r(excerpt.kept.items, excerpt.kept.count, sizeof(int), by_position,
                profiles->position);
    if (!write_profile(folder, &has->locations[id], &excerpt))
        folder->failed = true;
    profiles->excerpts[thread] = excerpt;
}

static void write_profiles(struct folder *folder)
{
    const cortex_definitions *has = folder->work->has;
    size_t room = (size_t)has->node_count;
    int threads = MAX(1, MIN(folder->work->request->threads, folder->work->selected_count));
    int *order = list_depth_first(folder->work);
    struct profiles profiles = {folder, allocate(room, sizeof(int)), 0,
                                allocate((size_t)threads, sizeof(struct excerpt))};

    for (int i = 0; i < has->node_count; i++)
        profiles.position[order[i]] = i;
    free(order);
    while (profiles.first < has->location_count && !has->locations[profiles.first].selected)
        profiles.first++;
    for (int i = 0; i < threads; i++)
        profiles.excerpts[i] = (struct excerpt){.is_kept = allocate(room, sizeof(bool)),
                                                .is_traced = allocate(room, sizeof(bool))};
    find_values(folder);
    cortex_in_parallel(threads, has->location_count, write_location, &profiles);
    for (int i = 0; i < threads; i++) {
        free(profiles.excerpts[i].kept.items);
        free(profiles.excerpts[i].is_kept);
        free(profiles.excerpts[i].is_traced);
    }
    free(profiles.excerpts);
    free(profiles.position);
}

static bool write_folder(struct work *work)
{
    if (has_measurements(work->request->output)) {
        complain("%s holds measurements already; name a new folder", work->request->output);
        return false;
    }
    struct folder folder = {
        .work = work,
        .tracks = allocate((size_t)work->has->location_count + 1, sizeof *folder.tracks),
        .sampled_on = allocate((size_t)work->has->node_count + 1, sizeof *folder.sampled_on)};

    folder.failed = !plan_hpcrun(work, &folder.plan);
    write_traces(&folder);
    write_profiles(&folder);
    for (int id = 0; id < work->has->location_count; id++) {
        free(folder.tracks[id].sampled.items);
        free(folder.tracks[id].valued.items);
    }
    free(folder.tracks);
    free(folder.sampled_on);
    free_hpcrun_plan(&folder.plan);
    return !folder.failed;
}

const struct command to_hpcrun_folder = {"hpcrun", ALL_METRICS, true, write_folder};
