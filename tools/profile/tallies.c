#include "tools/profile/tallies.h"

#include "tools/common/command.h"
#include "tools/profile/set.h"

#include <string.h>

struct name {
    const char *text;
    int uses; /* on the path to the latest node */
    char copy[];
};

struct path {
    struct name *name;
    int parent, depth;
    bool recursive;
};

struct reading {
    struct work *work;
    tally_taker *take;
    void *context;
    int first_track, location_count;
    bool found;
    void *names; /* a set */

    /* By location, region and node. */
    int *ranks;
    struct name **regions;
    struct path *paths;
    size_t rank_room, region_room, path_room;
};

static void on_location(const cortex_location *location, void *context)
{
    struct reading *reading = context;

    reading->ranks =
        reach(reading->ranks, &reading->rank_room, (size_t)location->id, sizeof *reading->ranks);
    reading->ranks[reading->location_count++] = location->rank;
}

static void on_region(const cortex_region *region, void *context)
{
    struct reading *reading = context;
    size_t size = strlen(region->name) + 1;
    struct name *name = obtain(&reading->names, by_first_text, &region->name, sizeof region->name,
                               sizeof *name + size);

    name->text = memcpy(name->copy, region->name, size);
    reading->regions =
        reach(reading->regions, &reading->region_room, (size_t)region->id, sizeof(struct name *));
    reading->regions[region->id] = name;
}

/* Makes `uses` count the names on the path to another node. A parent has the lower number. */
static void move_path(const struct path *paths, int from, int to)
{
    while (from != to) {
        int *later = from > to ? &from : &to;
        paths[*later].name->uses += from > to ? -1 : 1;
        *later = paths[*later].parent;
    }
}

static void on_node(const cortex_node *node, void *context)
{
    struct reading *reading = context;
    struct name *name = reading->regions[node->region];
    struct path *paths = reading->paths =
        reach(reading->paths, &reading->path_room, (size_t)node->id, sizeof *paths);
    int depth = node->parent == CORTEX_NONE ? 0 : paths[node->parent].depth + 1;

    move_path(paths, node->id - 1, node->parent);
    paths[node->id] = (struct path){name, node->parent, depth, name->uses++ > 0};
}

static void on_tally(const cortex_tally *tally, void *context)
{
    struct reading *reading = context;
    const struct path *path = &reading->paths[tally->node];

    reading->found = true;
    reading->take(reading->work,
                  &(struct named_tally){tally, reading->first_track + tally->location,
                                        reading->ranks[tally->location], path->name->text,
                                        path->depth, path->recursive},
                  reading->context);
}

bool read_tallies(struct work *work, tally_taker *take,
                  void (*conclude)(struct work *work, void *context), void *context)
{
    static const cortex_callbacks callbacks = {.on_location = on_location,
                                               .on_region = on_region,
                                               .on_node = on_node,
                                               .on_tally = on_tally};
    bool whole = true;

    for (int i = 0, first_track = 0; i < work->request->path_count; i++) {
        struct reading reading = {work, take, context, .first_track = first_track};
        bool intact = cortex_read(work->sources[i], &callbacks, nullptr, &reading) == 0;
        if (intact && !reading.found)
            complain("%s has no timed calls", work->request->paths[i]);
        whole &= intact && reading.found;
        conclude(work, context);
        first_track += reading.location_count;
        drain(&reading.names, nullptr, nullptr);
        free(reading.ranks);
        free(reading.regions);
        free(reading.paths);
    }
    return whole;
}
