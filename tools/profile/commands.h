/* The commands of cortex-profile, and what the command line asks of one. */
#ifndef CX_TOOLS_PROFILE_COMMANDS_H
#define CX_TOOLS_PROFILE_COMMANDS_H

#include "tools/profile/sheet.h"

#include <cortex/tree.h>

struct work;

/* Which metrics a command takes when none is named. */
enum appetite { NO_TREE /* it reads the sources itself */, NO_METRIC, MAIN_METRIC, ALL_METRICS };

/* The formats of `convert` are commands too. `run` returns false after it has complained. */
struct command {
    const char *name;
    enum appetite appetite;
    bool per_location;
    bool (*run)(struct work *work);
};

extern const struct command info_command, tree_command, flat_command, table_command, find_command,
    records_command, events_command, diff_command, report_command;
extern const struct command to_cubex, to_folded, to_perfetto, to_hatchet;
extern const struct command calls_command, times_command, stats_command, regions_command,
    check_command;
extern const struct command dump_command, to_hpcrun, to_hpcrun_folder;

struct request {
    const struct command *command;
    const char *name; /* what `find` or `times` looks for */
    const char **paths, **metrics;
    int path_count, metric_count;
    const char *output, *ranks;
    cortex_region_choice regions;
    bool combine;
    enum style style;
    cortex_merging merging;
    int id_offset, threads;
    bool per_location, partial;
    int depth;        /* levels to show */
    double threshold; /* in percent of the total */
};

static inline bool chooses_regions(const struct request *request)
{
    return request->regions.included_count || request->regions.excluded_count ||
           request->regions.file;
}

/* Exits on a wrong call. The caller frees the lists. */
struct request parse_request(int argc, char **argv);

#endif
