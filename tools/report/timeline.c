/* What some of the locations were doing when. A lane lists the moments at which its innermost
 * region changed. When those get too many, it keeps what was going on at evenly spaced instants. */
#include "tools/common/command.h"
#include "tools/report/sections.h"

enum { MOST_LANES = 64, MOST_CHANGES = 1200, MOST_RANGES = 100, MOST_NAMES = 2000 };

enum { NOTHING = -1, ANOTHER = -2 /* a region beyond MOST_NAMES */ };

struct change {
    int64_t time; /* since the lane's first event */
    int region;
};

struct lane {
    const cortex_location *location;
    bool begun;
    int64_t first, grain;
    int count;
    struct change changes[MOST_CHANGES];
    int range_count;
    cortex_range ranges[MOST_RANGES];
};

struct timeline {
    const cortex_definitions *has;
    struct lane **lane_of; /* by location */
    struct lane *lanes;
    int count;
    int64_t ranges_left_out;
};

static void append(struct lane *lane, struct change change)
{
    change.time = (change.time + lane->grain - 1) & -lane->grain;
    lane->count -= lane->count > 0 && lane->changes[lane->count - 1].time == change.time;
    lane->changes[lane->count++] = change;
}

static void coarsen(struct lane *lane)
{
    int count = lane->count;

    lane->grain *= 2;
    lane->count = 0;
    for (int i = 0; i < count; i++)
        append(lane, lane->changes[i]);
}

/* NULL for a location that is not shown. */
static struct lane *lane_at(const struct timeline *timeline, int location, int64_t time)
{
    struct lane *lane =
        location < timeline->has->location_count ? timeline->lane_of[location] : NULL;

    if (lane && !lane->begun)
        *lane = (struct lane){lane->location, .begun = true, .first = time, .grain = 1};
    return lane;
}

/* Within about 70 years, so that no sum overflows. */
static int64_t since(int64_t time, int64_t start)
{
    static const double farthest = 0x1p61;
    double rough = (double)time - (double)start;

    return rough > farthest || rough < -farthest ? 0 : time - start;
}

static void change_to(struct timeline *timeline, const cortex_event *event, bool leaves)
{
    struct lane *lane = lane_at(timeline, event->location, event->time);

    if (!lane || event->node >= timeline->has->node_count)
        return;
    int node = leaves ? timeline->has->nodes[event->node].parent : event->node;
    while (lane->count == MOST_CHANGES && lane->grain < INT64_C(1) << 61)
        coarsen(lane);
    if (lane->count < MOST_CHANGES)
        append(lane,
               (struct change){since(event->time, lane->first),
                               node == CORTEX_NONE ? NOTHING : timeline->has->nodes[node].region});
}

static void on_arrival(const cortex_event *event, void *timeline)
{
    change_to(timeline, event, false);
}

static void on_leave(const cortex_event *event, void *timeline)
{
    change_to(timeline, event, true);
}

static void on_range(const cortex_range *range, void *user)
{
    struct timeline *timeline = user;
    struct lane *lane = lane_at(timeline, range->location, range->start);

    timeline->ranges_left_out += lane && lane->range_count == MOST_RANGES;
    if (!lane || lane->range_count == MOST_RANGES)
        return;
    size_t size = strlen(range->name) + 1;
    cortex_range *kept = &lane->ranges[lane->range_count++];
    *kept = *range;
    kept->name = memcpy(allocate(size, 1), range->name, size);
}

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
    json_open(out, NULL, '{');
    json_open(out, "location", '[');
    write_location(out, lane->location);
    json_close(out, ']');
    json_number(out, "grain", (double)lane->grain);
    json_open(out, "changes", '[');
    for (const struct change *change = lane->changes; change < lane->changes + lane->count;
         change++) {
        json_number(out, NULL, (double)(since(lane->first, origin) + change->time));
        json_number(out, NULL, number_in(legend, change->region));
    }
    json_close(out, ']');
    json_open(out, "ranges", '[');
    for (cortex_range *range = lane->ranges; range < lane->ranges + lane->range_count; range++) {
        json_open(out, NULL, '[');
        json_number(out, NULL, (double)since(range->start, origin));
        json_number(out, NULL, (double)since(range->stop, origin));
        json_text(out, NULL, range->name);
        json_close(out, ']');
        free((char *)range->name);
    }
    json_close(out, ']');
    json_close(out, '}');
}

static void write_lanes(struct output *out, const struct timeline *timeline, int locations)
{
    struct legend legend = {.numbers = allocate((size_t)timeline->has->region_count, sizeof(int))};

    json_open(out, "timeline", '{');
    json_number(out, "locations", locations);
    json_number(out, "rangesLeftOut", (double)timeline->ranges_left_out);
    json_open(out, "lanes", '[');
    for (struct lane *lane = timeline->lanes; lane < timeline->lanes + timeline->count; lane++)
        if (lane->begun)
            write_lane(out, lane, origin_of(timeline, lane), &legend);
    json_close(out, ']');
    json_open(out, "names", '[');
    for (int i = 0; i < legend.count; i++)
        json_text(out, NULL, timeline->has->regions[legend.regions[i]].name);
    json_close(out, ']');
    json_close(out, '}');
    free(legend.numbers);
}

bool write_timeline(struct output *out, const cortex_tree *tree, cortex_source *first)
{
    static const cortex_callbacks callbacks = {.on_enter = on_arrival,
                                               .on_leave = on_leave,
                                               .on_sample = on_arrival,
                                               .on_range = on_range};
    struct timeline timeline = {.has = cortex_tree_definitions(tree)};
    int selected, *locations = selected_locations(tree, &selected);

    timeline.count = selected < MOST_LANES ? selected : MOST_LANES;
    timeline.lanes = allocate((size_t)timeline.count, sizeof *timeline.lanes);
    timeline.lane_of = allocate((size_t)timeline.has->location_count, sizeof(struct lane *));
    for (int i = 0; i < timeline.count; i++) {
        int location = locations[(int64_t)i * selected / timeline.count];
        timeline.lanes[i].location = &timeline.has->locations[location];
        timeline.lane_of[location] = &timeline.lanes[i];
    }
    bool whole = cortex_read(first, &callbacks, NULL, &timeline) == 0;
    write_lanes(out, &timeline, selected);
    free(timeline.lane_of);
    free(timeline.lanes);
    free(locations);
    return whole;
}
