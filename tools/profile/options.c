#include "tools/common/command.h"
#include "tools/common/option-values.h"
#include "tools/profile/commands.h"

#include <sys/stat.h>

enum {
    RANKS = 256,
    REGION,
    EXCLUDE_REGION,
    REGION_FILTERS,
    COMBINE,
    PARTIAL,
    PER_LOCATION,
    MERGE,
    ID_OFFSET,
    DEPTH,
    THRESHOLD,
    TO
};

/* It stands in until --to is known. */
static const struct command convert_command = {.name = "convert"};

/* clang-format off */
static const struct command *const commands[] = {
    &info_command,
    &tree_command,
    &flat_command,
    &table_command,
    &dump_command,
    &find_command,
    &records_command,
    &events_command,
    &calls_command,
    &times_command,
    &stats_command,
    &regions_command,
    &check_command,
    &diff_command,
    &convert_command,
    &report_command,
    nullptr};

static const struct command *const converters[] = {
    &to_cubex,
    &to_folded,
    &to_hpcrun,
    &to_perfetto,
    &to_hatchet,
    nullptr};
/* clang-format on */

struct parsing {
    struct request request;
    const struct command *converter;
};

static const char *command_name(int choice)
{
    return commands[choice] ? commands[choice]->name : nullptr;
}

static const char *converter_name(int choice)
{
    return converters[choice] ? converters[choice]->name : nullptr;
}

static const char *style_name(int choice)
{
    static const char *const names[] = {[TEXT] = "text", [TSV] = "tsv", [JSONL] = "jsonl", nullptr};
    return names[choice];
}

static const char *merging_name(int choice)
{
    static const char *const names[] = {[CORTEX_MERGE_BY_NAME] = "name",
                                        [CORTEX_MERGE_BY_ID] = "id",
                                        [CORTEX_MERGE_AS_NEW] = "new",
                                        nullptr};
    return names[choice];
}

static bool takes_name(const struct request *request)
{
    return request->command == &find_command || request->command == &times_command;
}

static void take_argument(struct argp_state *state, struct request *request, const char *argument)
{
    if (!request->command)
        request->command =
            commands[choice_option(state, "there is no command", argument, command_name)];
    else if (takes_name(request) && !request->name)
        request->name = argument;
    else
        request->paths[request->path_count++] = argument;
}

static bool names_folder(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? S_ISDIR(status.st_mode)
                                    : *path && path[strlen(path) - 1] == '/';
}

static void finish(struct argp_state *state, struct request *request,
                   const struct command *converter)
{
    if (!request->command)
        argp_error(state, "which command?");
    else if (request->path_count == 0 && takes_name(request))
        argp_error(state, "%s takes a name, and then a path", request->command->name);
    if (request->path_count == 0)
        argp_error(state, "which file or folder?");
    if (request->combine && request->command != &calls_command)
        argp_error(state, "--combine goes with calls");
    if (chooses_regions(request) &&
        (request->command == &regions_command || request->command == &check_command))
        argp_error(state, "regions and check take no region filter");
    if (request->command == &diff_command && request->path_count != 2)
        argp_error(state, "diff takes two paths");
    if (request->per_location && request->command != &table_command &&
        request->command != &find_command)
        argp_error(state, "--per-location goes with table and find");
    if (request->id_offset && request->merging != CORTEX_MERGE_BY_ID)
        argp_error(state, "--id-offset goes with --merge id");
    if (converter && request->command != &convert_command)
        argp_error(state, "--to goes with convert");
    if (request->command == &convert_command)
        request->command =
            converter ? converter
                      : converters[choice_option(state, "convert needs", "--to", converter_name)];
    if (request->command == &to_hpcrun && request->output && names_folder(request->output))
        request->command = &to_hpcrun_folder;
}

static error_t take_option(int key, char *value, struct argp_state *state)
{
    struct parsing *parsing = state->input;
    struct request *request = &parsing->request;

    switch (key) {
    case 'f':
        request->style = (enum style)choice_option(state, "there is no format", value, style_name);
        break;
    case 'j':
        request->threads = threads_option(state, value);
        break;
    case 'o':
        request->output = strcmp(value, "-") == 0 ? nullptr : value;
        break;
    case 'm':
        request->metrics[request->metric_count++] = value;
        break;
    case REGION:
        request->regions.included[request->regions.included_count++] = value;
        break;
    case EXCLUDE_REGION:
        request->regions.excluded[request->regions.excluded_count++] = value;
        break;
    case REGION_FILTERS:
        request->regions.file = value;
        break;
    case COMBINE:
        request->combine = true;
        break;
    case RANKS:
        request->ranks = value;
        break;
    case PARTIAL:
        request->partial = true;
        break;
    case PER_LOCATION:
        request->per_location = true;
        break;
    case MERGE:
        request->merging = (cortex_merging)choice_option(state, "there is no way to merge by",
                                                         value, merging_name);
        break;
    case ID_OFFSET:
        request->id_offset = number_option(state, "--id-offset", value, 0, INT32_MAX);
        break;
    case DEPTH:
        request->depth = number_option(state, "--depth", value, 1, INT32_MAX);
        break;
    case THRESHOLD:
        request->threshold = real_option(state, "--threshold", value, 100);
        break;
    case TO:
        parsing->converter =
            converters[choice_option(state, "there is no conversion to", value, converter_name)];
        break;
    case ARGP_KEY_ARG:
        take_argument(state, request, value);
        break;
    case ARGP_KEY_END:
        finish(state, request, parsing->converter);
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"format", 'f', "FORMAT", 0, "text (the default), tsv or jsonl", 0},
            {"output", 'o', "PATH", 0, "Write there, and not to standard output", 0},
            THREADS_OPTION,
            {"metric", 'm', "NAME", 0, "Show this metric; may be repeated", 0},
            {"ranks", RANKS, "LIST", 0, "Only these ranks, such as 0-3,7", 0},
            {"partial", PARTIAL, nullptr, 0, "Succeed with what damaged or missing files give", 0},
            {"region", REGION, "NAME", 0, "Only calls that start in this region or function", 0},
            {"exclude-region", EXCLUDE_REGION, "NAME", 0, "No calls that start in this one", 0},
            {"region-filters", REGION_FILTERS, "FILE", 0, "Both, from a RegionFilters.txt", 0},
            {"combine", COMBINE, nullptr, 0, "calls: one row for a run of equal calls", 0},
            {"per-location", PER_LOCATION, nullptr, 0, "table, find: a row for each location", 0},
            {"merge", MERGE, "HOW", 0,
             "Join the metrics of several paths, or of one hpcrun folder's files, by name (the "
             "default) or id, or keep them as new",
             0},
            {"id-offset", ID_OFFSET, "N", 0,
             "--merge id: a later path's first metric joins this one", 0},
            {"depth", DEPTH, "N", 0, "tree, diff: only the top N levels", 0},
            {"threshold", THRESHOLD, "PERCENT", 0,
             "tree, flat, diff: only what has this share of the total", 0},
            {"to", TO, "FORMAT", 0, "convert: what to write", 0},
            {}},
    .parser = take_option,
    .args_doc = "COMMAND PATH...",
    .doc = "Show where the time went, in a profile or trace of any format that Cortex reads. "
           "Several paths are merged by call path.\v"
           "Commands:\n"
           "  info        the format, attributes, metrics, locations and load modules\n"
           "  tree        the call tree, with the spread over locations\n"
           "  flat        the same by function\n"
           "  table       a row for each metric and node\n"
           "  dump        a row for each node, with its module and address\n"
           "  find NAME   each node of a function\n"
           "  records     Caliper's raw records\n"
           "  events      the timed trace\n"
           "  calls       a row for each call, indented\n"
           "  times NAME  each call of a function\n"
           "  stats       calls and times by location and function\n"
           "  regions     the time ranges of regions\n"
           "  check       whether the locations agree on their regions\n"
           "  diff        two runs side by side\n"
           "  report      one HTML file with pictures of all this\n"
           "  convert     to cubex, folded, hpcrun, perfetto or hatchet"};

struct request parse_request(int argc, char **argv)
{
    static struct parsing parsing = {.request.depth = INT32_MAX};

    parsing.request.threads = available_threads(1);
    parsing.request.paths = allocate((size_t)argc, sizeof(char *));
    parsing.request.metrics = allocate((size_t)argc, sizeof(char *));
    parsing.request.regions.included = allocate((size_t)argc, sizeof(char *));
    parsing.request.regions.excluded = allocate((size_t)argc, sizeof(char *));
    start_command(&parser, argc, argv, &parsing);
    return parsing.request;
}
