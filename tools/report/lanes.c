#include "tools/report/lanes.h"

#include "tools/common/command.h"

#include <cortex/parallel.h>

#include <stdatomic.h>
#include <string.h>

/* What the ids of a reading stand for. */
struct reading {
    const cortex_node *nodes;
    struct lane **lane_of; /* by location */
    int node_count, location_count;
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
static struct lane *lane_at(const struct reading *reading, int location, int64_t time)
{
    struct lane *lane = location < reading->location_count ? reading->lane_of[location] : nullptr;

    if (lane && !lane->begun) {
        lane->begun = true;
        lane->first = time;
        lane->grain = 1;
    }
    return lane;
}

static void change_to(const struct reading *reading, const cortex_event *event, bool leaves)
{
    struct lane *lane = lane_at(reading, event->location, event->time);

    if (!lane || event->node >= reading->node_count)
        return;
    int node = leaves ? reading->nodes[event->node].parent : event->node;
    while (lane->count == MOST_CHANGES && lane->grain < INT64_C(1) << 61)
        coarsen(lane);
    if (lane->count < MOST_CHANGES)
        append(lane, (struct change){since(event->time, lane->first),
                                     node == CORTEX_NONE ? NOTHING : reading->nodes[node].region});
}

static void on_arrival(const cortex_event *event, void *reading)
{
    change_to(reading, event, false);
}

static void on_leave(const cortex_event *event, void *reading)
{
    change_to(reading, event, true);
}

static void on_range(const cortex_range *range, void *reading)
{
    struct lane *lane = lane_at(reading, range->location, range->start);

    if (!lane)
        return;
    if (lane->range_count == MOST_RANGES) {
        lane->ranges_left_out++;
        return;
    }
    size_t size = strlen(range->name) + 1;
    cortex_range *kept = &lane->ranges[lane->range_count++];
    *kept = *range;
    kept->name = memcpy(allocate(size, 1), range->name, size);
}

static const cortex_callbacks events = {
    .on_enter = on_arrival, .on_leave = on_leave, .on_sample = on_arrival, .on_range = on_range};

static bool read_whole(const struct timeline *timeline, cortex_source *source)
{
    const cortex_definitions *has = timeline->has;
    struct reading reading = {has->nodes,
                              allocate((size_t)has->location_count, sizeof(struct lane *)),
                              has->node_count, has->location_count};

    for (struct lane *lane = timeline->lanes; lane < timeline->lanes + timeline->count; lane++)
        reading.lane_of[lane->location->id] = lane;
    bool whole = cortex_read(source, &events, nullptr, &reading) == 0;
    free(reading.lane_of);
    return whole;
}

/* ---- Where the format allows it, only the ranks that are shown are read, side by side. ---- */

struct named {
    const char *name;
    int region;
};

struct ranks {
    const struct timeline *timeline;
    cortex_source *source;
    struct named *names; /* of the tree's regions, sorted */
    atomic_bool failed;
};

/* Its nodes name the tree's regions. */
struct rank {
    struct reading reading;
    const struct ranks *all;
    cortex_node *nodes;
    int *regions;
    size_t node_room, region_room, location_room;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct named *)a)->name, ((const struct named *)b)->name);
}

static void on_location(const cortex_location *location, void *user)
{
    struct rank *rank = user;
    struct reading *reading = &rank->reading;
    const struct timeline *timeline = rank->all->timeline;

    reading->lane_of = reach(reading->lane_of, &rank->location_room,
                             (size_t)reading->location_count++, sizeof(struct lane *));
    for (int i = 0; i < timeline->count; i++)
        if (timeline->lanes[i].location->rank == location->rank &&
            timeline->lanes[i].location->thread == location->thread)
            reading->lane_of[location->id] = &timeline->lanes[i];
}

static void on_region(const cortex_region *region, void *user)
{
    struct rank *rank = user;
    const struct named *found =
        bsearch(&(struct named){.name = region->name}, rank->all->names,
                (size_t)rank->all->timeline->has->region_count, sizeof *found, by_name);

    rank->regions = reach(rank->regions, &rank->region_room, (size_t)region->id, sizeof(int));
    rank->regions[region->id] = found ? found->region : NOTHING; /* the file has grown */
}

static void on_node(const cortex_node *node, void *user)
{
    struct rank *rank = user;

    rank->reading.nodes = rank->nodes =
        reach(rank->nodes, &rank->node_room, (size_t)rank->reading.node_count++, sizeof *node);
    rank->nodes[node->id] =
        (cortex_node){.parent = node->parent, .region = rank->regions[node->region]};
}

/* A rank's lanes are next to each other, and the first reads for all. */
static void read_rank(int lane, int, void *user)
{
    struct ranks *all = user;
    struct rank rank = {.all = all};
    cortex_callbacks callbacks = events;
    int number = all->timeline->lanes[lane].location->rank;

    if (lane > 0 && all->timeline->lanes[lane - 1].location->rank == number)
        return;
    callbacks.on_location = on_location;
    callbacks.on_region = on_region;
    callbacks.on_node = on_node;
    if (cortex_read_rank_profile(all->source, number, &callbacks, &rank) != 0)
        all->failed = true;
    free(rank.reading.lane_of);
    free(rank.nodes);
    free(rank.regions);
}

static bool read_ranks(const struct timeline *timeline, cortex_source *source)
{
    size_t count = (size_t)timeline->has->region_count;
    struct ranks all = {timeline, source, .names = allocate(count + 1, sizeof *all.names)};

    for (size_t id = 0; id < count; id++)
        all.names[id] = (struct named){timeline->has->regions[id].name, (int)id};
    qsort(all.names, count, sizeof *all.names, by_name);
    cortex_in_parallel(cortex_threads(source), timeline->count, read_rank, &all);
    free(all.names);
    return !all.failed;
}

bool fill_lanes(const struct timeline *timeline, cortex_source *source)
{
    return cortex_has_rank_profiles(source) ? read_ranks(timeline, source)
                                            : read_whole(timeline, source);
}
