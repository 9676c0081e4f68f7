/* The metrics of meta.db. Each is stored under several ids, one for each scope over which hpcprof
 * added it up. Only the inclusive scope is of use: most of the values as measured belong to
 * instructions that the tree does not list. */
#include "readers/hpcdb/reading.h"

enum { METRIC_SIZE = 28, INSTANCE_SIZE = 10, STATISTIC_SIZE = 20, SCOPE_SIZE = 9 };
enum { EXECUTION_SCOPE = 2, COMBINED_BY_SUM = 0 };

static bool is_inclusive(struct cx_hpcdb_file *meta, uint64_t offset)
{
    const uint8_t *scope = cx_hpcdb_load(meta, offset, 1, SCOPE_SIZE, "a metric's scope");

    return scope && scope[8] == EXECUTION_SCOPE;
}

/* These three give the id of the inclusive values, or CORTEX_NONE. */
static int id_in_threads(struct cx_hpcdb_file *meta, const uint8_t *metric, uint8_t stride)
{
    struct cx_hpcdb_array instances = {U64(metric + 8), U16(metric + 24), stride};

    cx_hpcdb_check(meta, instances, INSTANCE_SIZE, "a metric's scopes");
    for (uint64_t i = 0; i < instances.count && cx_goes_on(meta->profile); i++) {
        const uint8_t *instance = meta->whole + cx_hpcdb_item(instances, i);
        if (is_inclusive(meta, U64(instance)))
            return U16(instance + 8);
    }
    return CORTEX_NONE;
}

static int id_in_summary(struct cx_hpcdb_file *meta, const uint8_t *metric, uint8_t stride)
{
    struct cx_hpcdb_array statistics = {U64(metric + 16), U16(metric + 26), stride};

    cx_hpcdb_check(meta, statistics, STATISTIC_SIZE, "a metric's statistics");
    for (uint64_t i = 0; i < statistics.count && cx_goes_on(meta->profile); i++) {
        const uint8_t *statistic = meta->whole + cx_hpcdb_item(statistics, i);
        if (is_inclusive(meta, U64(statistic)) && statistic[16] == COMBINED_BY_SUM &&
            strcmp(cx_hpcdb_string(meta, U64(statistic + 8)), "$$") == 0) /* the value itself */
            return U16(statistic + 18);
    }
    return CORTEX_NONE;
}

static int id_of(struct cx_hpcdb_reading *reading, const uint8_t *header, const uint8_t *metric)
{
    return reading->only_summary ? id_in_summary(&reading->meta, metric, header[14])
                                 : id_in_threads(&reading->meta, metric, header[13]);
}

/* A name may end in its unit, as "CPUTIME (sec)" does. */
static void find_unit(const char *name, char *unit, size_t room)
{
    const char *open = strrchr(name, '(');

    if (open && open[strlen(open) - 1] == ')')
        snprintf(unit, room, "%.*s", (int)strlen(open) - 2, open + 1);
}

/* A GPU run has dozens of metrics, in no useful order. */
static bool is_total_time(const char *name)
{
    return strcmp(name, "CPUTIME (sec)") == 0 || strcmp(name, "REALTIME (sec)") == 0 ||
           strcmp(name, "GPUOP (sec)") == 0;
}

/* The first total time that has values, or else the first metric that has. */
static uint64_t preferred_of(struct cx_hpcdb_reading *reading, const uint8_t *header,
                             struct cx_hpcdb_array metrics)
{
    uint64_t first = metrics.count;

    for (uint64_t i = 0; i < metrics.count && cx_goes_on(reading->profile); i++) {
        const uint8_t *metric = reading->meta.whole + cx_hpcdb_item(metrics, i);
        if (id_of(reading, header, metric) == CORTEX_NONE)
            continue;
        if (is_total_time(cx_hpcdb_string(&reading->meta, U64(metric))))
            return i;
        first = i < first ? i : first;
    }
    return first;
}

static void define_metric(struct cx_hpcdb_reading *reading, const char *name, int id,
                          bool preferred)
{
    char unit[32] = "";

    find_unit(name, unit, sizeof unit);
    cx_define_metric(reading->profile,
                     (cortex_metric){.parent = CORTEX_NONE,
                                     .name = name,
                                     .unit = strcmp(unit, "sec") == 0 ? "s" : unit,
                                     .preferred = preferred,
                                     .unavailable = id < 0
                                                        ? "the database has no inclusive sums of it"
                                                        : nullptr});
    reading->metric_count++;
    if (id < 0)
        return;
    if (CX_REACH(reading->metrics, (size_t)id))
        reading->metrics.items[id] = reading->metric_count;
    else
        cx_profile_out_of_memory(reading->profile);
}

bool cx_hpcdb_define_metrics(struct cx_hpcdb_reading *reading)
{
    struct cx_hpcdb_file *meta = &reading->meta;
    const uint8_t *header = cx_hpcdb_section(meta, CX_HPCDB_METRICS, 15, "the metrics");

    if (!header)
        return false;
    struct cx_hpcdb_array metrics = {U64(header), U32(header + 8), header[12]};
    cx_hpcdb_check(meta, metrics, METRIC_SIZE, "the metrics");
    uint64_t preferred = preferred_of(reading, header, metrics);
    for (uint64_t i = 0; i < metrics.count && cx_goes_on(reading->profile); i++) {
        const uint8_t *metric = meta->whole + cx_hpcdb_item(metrics, i);
        define_metric(reading, cx_hpcdb_string(meta, U64(metric)), id_of(reading, header, metric),
                      i == preferred);
    }
    return cx_goes_on(reading->profile);
}
