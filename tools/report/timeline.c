/* The lanes of up to MOST_LANES locations, spread evenly over all. */
#include "tools/common/command.h"
#include "tools/report/lanes.h"
#include "tools/report/sections.h"

enum { MOST_NAMES = 2000, ANOTHER = -2 /* a region beyond those */ };

/* Only lanes of one host share a clock. */
static int64_t origin_of(const struct timeline *timeline, const struct lane *lane)
{
    int64_t origin = lane->first;

    for (const struct lane *other = timeline->lanes; other < timeline->lanes + timeline->count;
         other++)
        if (other->begun && strcmp(other->location->host, lane->location->host) == 0 &&
            other->first < origin)
            origin = other->first;
    return origin;
}

/* `numbers` gives each region its place among `names`, counted from 1. */
struct legend {
    int *numbers;
    int regions[MOST_NAMES];
    int count;
};

static int number_in(struct legend *legend, int region)
{
    if (region == NOTHING)
        return NOTHING;
    if (!legend->numbers[region] && legend->count < MOST_NAMES) {
        legend->regions[legend->count++] = region;
        legend->numbers[region] = legend->count;
    }
    return legend->numbers[region] ? legend->numbers[region] - 1 : ANOTHER;
}

static void write_lane(struct output *out, struct lane *lane, int64_t origin, struct legend *legend)
{
    json_open(out, nullptr, '{');
    json_open(out, "location", '[');
    write_location(out, lane->location);
    json_close(out, ']');
    json_number(out, "grain", (double)lane->grain);
    json_open(out, "changes", '[');
    for (const struct change *change = lane->changes; change < lane->changes + lane->count;
         change++) {
        json_number(out, nullptr, (double)(since(lane->first, origin) + change->time));
        json_number(out, nullptr, number_in(legend, change->region));
    }
    json_close(out, ']');
    json_open(out, "ranges", '[');
    for (cortex_range *range = lane->ranges; range < lane->ranges + lane->range_count; range++) {
        json_open(out, nullptr, '[');
        json_number(out, nullptr, (double)since(range->start, origin));
        json_number(out, nullptr, (double)since(range->stop, origin));
        json_text(out, nullptr, range->name);
        json_close(out, ']');
        free((char *)range->name);
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void write_lanes(struct output *out, const struct timeline *timeline, int locations)
{
    struct legend legend = {.numbers = allocate((size_t)timeline->has->region_count, sizeof(int))};
    int64_t left_out = 0;

    for (int i = 0; i < timeline->count; i++)
        left_out += timeline->lanes[i].ranges_left_out;
    json_open(out, "timeline", '{');
    json_number(out, "locations", locations);
    json_number(out, "rangesLeftOut", (double)left_out);
    json_open(out, "lanes", '[');
    for (struct lane *lane = timeline->lanes; lane < timeline->lanes + timeline->count; lane++)
        if (lane->begun)
            write_lane(out, lane, origin_of(timeline, lane), &legend);
    json_close(out, ']');
    json_open(out, "names", '[');
    for (int i = 0; i < legend.count; i++)
        json_text(out, nullptr, timeline->has->regions[legend.regions[i]].name);
    json_close(out, ']');
    json_close(out, '}');
    free(legend.numbers);
}

bool write_timeline(struct output *out, const struct subject *subject)
{
    struct timeline timeline = {.has = cortex_tree_definitions(subject->tree)};
    int selected,
        *locations = selected_locations(subject->tree, subject->first_locations, &selected);

    timeline.count = selected < MOST_LANES ? selected : MOST_LANES;
    timeline.lanes = allocate((size_t)timeline.count, sizeof *timeline.lanes);
    for (int i = 0; i < timeline.count; i++)
        timeline.lanes[i].location =
            &timeline.has->locations[locations[(int64_t)i * selected / timeline.count]];
    bool whole = fill_lanes(&timeline, subject->first);
    write_lanes(out, &timeline, selected);
    free(timeline.lanes);
    free(locations);
    return whole;
}
