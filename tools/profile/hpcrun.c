/* convert --to hpcrun: the merged tree as one epoch of version 03.00, with exclusive values. */
#include "tools/profile/hpcrun.h"

#include "tools/common/command.h"

#include <cortex/log.h>

#include <endian.h>
#include <search.h>

enum { MOST_MODULES = 65530, FINAL = 2, INTEGER = 1, REAL = 2, ROOT_ID = 2 };

static void write_number(struct output *out, uint64_t value, int size)
{
    uint64_t bytes = htobe64(value << (64 - 8 * size));

    commit(out, (char *)memcpy(reserve(out), &bytes, sizeof bytes) + size);
}

static void write_string(struct output *out, const char *text)
{
    write_number(out, strlen(text), 4);
    write_text(out, text);
}

/* ---- The header and the metrics ---- */

static bool is_passed_on(const cortex_attribute *attribute)
{
    return strncmp(attribute->name, "program-", strlen("program-")) == 0 ||
           strcmp(attribute->name, "job-id") == 0 || strcmp(attribute->name, "caller-address") == 0;
}

static void write_header(struct output *out, const cortex_definitions *has,
                         const struct hpcrun_thread *thread)
{
    uint64_t count = (uint64_t)thread->pair_count;

    for (int i = 0; i < has->attribute_count; i++)
        count += is_passed_on(&has->attributes[i]);
    write_text(out, "HPCRUN-profile____03.00b");
    write_number(out, count, 4);
    for (int i = 0; i < thread->pair_count; i++) {
        write_string(out, thread->pairs[i].name);
        write_string(out, thread->pairs[i].value);
    }
    for (int i = 0; i < has->attribute_count; i++) {
        if (is_passed_on(&has->attributes[i])) {
            write_string(out, has->attributes[i].name);
            write_string(out, has->attributes[i].value);
        }
    }
    write_text(out, "EPOCH___");
    write_number(out, 0, 8); /* flags */
    write_number(out, 1, 8); /* granularity */
    write_number(out, 0, 8); /* no return-address offset, and no pairs */
}

static bool is_integer(const cortex_metric *metric)
{
    return metric->arithmetic == &cortex_integer_sum;
}

/* A reader adds the values up, which would falsify ratios, means and extremes. */
static bool keep_sums(struct work *work)
{
    int kept = 0;

    for (int i = 0; i < work->metric_count; i++) {
        const cortex_metric *metric = &work->has->metrics[work->metrics[i]];
        bool adds = metric->arithmetic->subtract && metric->arithmetic->words == 1;
        if (metric->formula || metric->only_as_stored || !adds)
            cortex_log(CORTEX_LOG_NOTICE, "the metric %s is not a sum, and is left out",
                       metric->name);
        else if (load_metric(work, metric->id))
            work->metrics[kept++] = metric->id;
        else
            return false;
    }
    work->metric_count = kept;
    return true;
}

static void write_metric(struct output *out, const cortex_metric *metric)
{
    write_string(out, metric->name);
    write_string(out, metric->description);
    write_number(out, FINAL << 16 | (is_integer(metric) ? INTEGER : REAL), 3);
    write_number(out, 0x0101, 5); /* no partner; shown, with a percentage */
    write_number(out, 0, 8);
    write_number(out, 1, 8); /* the period */
    write_string(out, "");   /* formula */
    write_string(out, "");   /* print format */
    write_number(out, 0, 4); /* frequency and multiplexing */
    write_number(out, 0, 8); /* mean period */
    write_number(out, 0, 8); /* samples */
}

/* ---- The load map ---- */

static bool is_root(const cortex_region *region)
{
    return !region->address && strcmp(region->name, "<root>") == 0;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static size_t module_id(struct load_map *map, void **known, const char *path)
{
    if (!*path)
        return 0;
    map->paths[map->count] = path;
    const char ***found = tsearch(&map->paths[map->count], known, by_path);
    if (!found)
        run_out_of_memory();
    if (*found != &map->paths[map->count])
        return (size_t)(*found - map->paths) + 1;
    return ++map->count;
}

static void leave_alone(void *)
{
}

/* 0 stands for no address, except in an hpcrun profile: GPU code starts there, and an unwind may
 * have lost its way. */
static bool has_address(const cortex_region *region, bool measured)
{
    return region->address || (measured && (*region->module || strcmp(region->name, "0x0") == 0));
}

/* The format has no names, so a region without an address becomes a module of its name. */
static struct load_map make_load_map(const struct work *work)
{
    const cortex_definitions *has = work->has;
    size_t most = (size_t)has->module_count + (size_t)has->region_count + 1;
    struct load_map map = {allocate(most, sizeof(char *)), 0, allocate(most, sizeof(size_t))};
    void *known = nullptr;
    bool measured = true;

    for (int i = 0; i < work->request->path_count; i++)
        measured &= strcmp(cortex_format_name(work->sources[i]), "hpcrun") == 0;
    for (int i = 0; i < has->module_count; i++)
        module_id(&map, &known, has->modules[i]);
    for (int i = 0; i < has->region_count; i++) {
        const cortex_region *region = &has->regions[i];
        if (!is_root(region))
            map.of_region[i] = module_id(
                &map, &known, has_address(region, measured) ? region->module : region->name);
    }
    tdestroy(known, leave_alone);
    return map;
}

static void write_load_map(struct output *out, const struct load_map *map)
{
    write_number(out, map->count, 4);
    for (size_t i = 0; i < map->count; i++) {
        write_number(out, i + 1, 2);
        write_string(out, map->paths[i]);
        write_number(out, 0, 8); /* flags */
    }
}

/* ---- The tree ---- */

/* The bits that a file stores. */
static uint64_t stored_value(const struct work *work, int metric, int node, int location)
{
    const cortex_word *word =
        cortex_tree_words(work->tree, metric, node, location, CORTEX_EXCLUSIVE);
    const cortex_metric *definition = &work->has->metrics[metric];

    if (!word || is_integer(definition))
        return word ? (uint64_t)word->integer : 0;
    cortex_word real = {.real = definition->arithmetic->number(definition->arithmetic, word)};
    return (uint64_t)real.integer;
}

uint32_t hpcrun_id(const struct hpcrun_plan *plan, int node, bool traced)
{
    return node == CORTEX_NONE && !plan->adds_root
               ? 0
               : (uint32_t)(ROOT_ID + 2 * (node + plan->adds_root) + traced);
}

static bool is_traced(const struct hpcrun_thread *thread, int node)
{
    return thread->traced && node != CORTEX_NONE && thread->traced[node];
}

/* CORTEX_NONE is a root above the tree's own. A call stays one in a file that has none of its
 * children. */
static void write_node(struct output *out, const struct hpcrun_plan *plan,
                       const struct hpcrun_thread *thread, int node)
{
    const struct work *work = plan->work;
    const cortex_node *own = node == CORTEX_NONE ? nullptr : &work->has->nodes[node];
    uint32_t id = hpcrun_id(plan, node, is_traced(thread, node));
    bool leaf = cortex_tree_first_child(work->tree, node) == CORTEX_NONE;

    write_number(out, leaf ? -id : id, 4);
    write_number(out, own ? hpcrun_id(plan, own->parent, is_traced(thread, own->parent)) : 0, 4);
    write_number(out, own ? plan->map.of_region[own->region] : 0, 2);
    write_number(out, own ? work->has->regions[own->region].address : 0, 8);
    for (int i = 0; i < work->metric_count; i++)
        write_number(out, own ? stored_value(work, work->metrics[i], node, thread->location) : 0,
                     8);
}

struct listing {
    const struct hpcrun_plan *plan;
    const struct hpcrun_thread *thread;
};

static void write_listed(struct sheet *sheet, size_t index, const void *context)
{
    const struct listing *listing = context;

    write_node(sheet->out, listing->plan, listing->thread, listing->thread->nodes[index]);
}

static void write_tree(struct output *out, int threads, const struct hpcrun_plan *plan,
                       const struct hpcrun_thread *thread)
{
    write_number(out, thread->node_count + plan->adds_root, 8);
    if (plan->adds_root)
        write_node(out, plan, thread, CORTEX_NONE);
    write_rows(&(struct sheet){.out = out}, threads,
               (struct rows){thread->node_count, 1, write_listed, &(struct listing){plan, thread},
                             nullptr});
}

/* ---- The profile ---- */

bool plan_hpcrun(struct work *work, struct hpcrun_plan *plan)
{
    const cortex_definitions *has = work->has;

    plan->work = work;
    plan->map = make_load_map(work);
    plan->adds_root = has->node_count == 0 || !is_root(&has->regions[has->nodes[0].region]) ||
                      cortex_tree_next_sibling(work->tree, 0) != CORTEX_NONE;
    if (plan->map.count <= MOST_MODULES && has->node_count < INT32_MAX / 2 - ROOT_ID)
        return keep_sums(work);
    complain("there are too many modules, named regions or nodes for the hpcrun format");
    return false;
}

void free_hpcrun_plan(struct hpcrun_plan *plan)
{
    free(plan->map.paths);
    free(plan->map.of_region);
}

void write_hpcrun_profile(struct output *out, int threads, const struct hpcrun_plan *plan,
                          const struct hpcrun_thread *thread)
{
    const struct work *work = plan->work;

    write_header(out, work->has, thread);
    write_number(out, (uint64_t)work->metric_count, 4);
    for (int i = 0; i < work->metric_count; i++)
        write_metric(out, &work->has->metrics[work->metrics[i]]);
    write_load_map(out, &plan->map);
    write_tree(out, threads, plan, thread);
}

static bool write_merged(struct work *work)
{
    struct hpcrun_plan plan;
    int *nodes = list_depth_first(work);
    struct hpcrun_thread all = {CORTEX_ALL, nodes, .node_count = (size_t)work->has->node_count};
    bool possible = plan_hpcrun(work, &plan);

    if (possible)
        write_hpcrun_profile(work->out, work->request->threads, &plan, &all);
    free_hpcrun_plan(&plan);
    free(nodes);
    return possible;
}

const struct command to_hpcrun = {"hpcrun", ALL_METRICS, false, write_merged};
