/* regions: the named ranges of time. check: whether the locations agree on them. */
#include "tools/common/command.h"
#include "tools/profile/set.h"
#include "tools/profile/work.h"

struct region {
    char *name;
    int64_t backwards; /* ranges that stop before they start */
    int64_t counts[];  /* by location */
};

struct survey {
    struct work *work;
    void (*take)(struct survey *survey, const cortex_range *range);
    cortex_source *source;
    const cortex_definitions *has;
    int first_track;
    bool found, consistent;
    struct sheet sheet;
    void *regions; /* a set */
};

static void on_range(const cortex_range *range, void *context)
{
    struct survey *survey = context;

    survey->found = true;
    if (survey->work->out->error || range->location >= survey->has->location_count)
        cortex_stop(survey->source);
    else
        survey->take(survey, range);
}

static bool survey_sources(struct survey *survey, void (*conclude)(struct survey *survey))
{
    static const cortex_callbacks callbacks = {.on_range = on_range};
    const struct request *request = survey->work->request;
    bool whole = true;

    for (int i = 0; i < request->path_count; i++) {
        cortex_tree *tree = cortex_tree_new(nullptr);
        if (!tree)
            return false;
        survey->source = survey->work->sources[i];
        survey->found = false;
        bool intact = cortex_tree_add(tree, survey->source) == 0;
        survey->has = cortex_tree_definitions(tree);
        intact &= cortex_read(survey->source, &callbacks, nullptr, survey) == 0;
        if (intact && !survey->found)
            complain("%s has no region ranges", request->paths[i]);
        whole &= intact && survey->found;
        if (conclude)
            conclude(survey);
        survey->first_track += survey->has->location_count;
        cortex_tree_free(tree);
    }
    return whole;
}

static void write_range(struct survey *survey, const cortex_range *range)
{
    static const struct column columns[] = {{"location", 8}, {"rank", 6},          {"start", 20},
                                            {"stop", 20},    {"name", TO_THE_END}, {}};
    struct sheet *sheet = &survey->sheet;

    if (!sheet->out)
        *sheet = begin_sheet(survey->work->out, survey->work->request->style, columns);
    integer_cell(sheet, survey->first_track + range->location);
    id_cell(sheet, survey->has->locations[range->location].rank);
    seconds_cell(sheet, range->start);
    seconds_cell(sheet, range->stop);
    text_cell(sheet, range->name);
}

static bool write_regions(struct work *work)
{
    return survey_sources(&(struct survey){.work = work, .take = write_range}, nullptr);
}

static void count_range(struct survey *survey, const cortex_range *range)
{
    size_t size = sizeof(struct region) + (size_t)survey->has->location_count * sizeof(int64_t),
           name_size = strlen(range->name) + 1;
    struct region *region =
        obtain(&survey->regions, by_first_text, &range->name, sizeof range->name, size + name_size);

    if (region->name == range->name) /* it is new, and must outlive the range */
        region->name = memcpy((char *)region + size, range->name, name_size);
    region->counts[range->location]++;
    region->backwards += range->stop < range->start;
}

static void write_verdict(const void *element, void *context)
{
    static const struct column columns[] = {{"fewest", 10},       {"most", 10},
                                            {"backwards", 10},    {"verdict", -12},
                                            {"name", TO_THE_END}, {}};
    const struct region *region = element;
    struct survey *survey = context;
    struct sheet *sheet = &survey->sheet;
    int64_t fewest = INT64_MAX, most = 0;

    for (int id = 0; id < survey->has->location_count; id++) {
        if (!survey->has->locations[id].selected)
            continue;
        fewest = region->counts[id] < fewest ? region->counts[id] : fewest;
        most = region->counts[id] > most ? region->counts[id] : most;
    }
    bool consistent = fewest == most && region->backwards == 0;
    survey->consistent &= consistent;
    if (!sheet->out)
        *sheet = begin_sheet(survey->work->out, survey->work->request->style, columns);
    integer_cell(sheet, fewest);
    integer_cell(sheet, most);
    integer_cell(sheet, region->backwards);
    text_cell(sheet, consistent ? "ok" : "inconsistent");
    text_cell(sheet, region->name);
}

static void write_verdicts(struct survey *survey)
{
    drain(&survey->regions, write_verdict, survey);
}

static bool check_regions(struct work *work)
{
    struct survey survey = {.work = work, .take = count_range, .consistent = true};
    bool whole = survey_sources(&survey, write_verdicts);

    if (!survey.consistent)
        complain("some regions differ between locations, or stop before they start");
    return whole && survey.consistent;
}

const struct command regions_command = {"regions", NO_TREE, false, write_regions};
const struct command check_command = {"check", NO_TREE, false, check_regions};
