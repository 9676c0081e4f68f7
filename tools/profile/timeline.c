#include "tools/profile/timeline.h"

#include "tools/common/command.h"

struct stack {
    struct frame {
        int64_t start, in_children;
    } *frames;
    size_t depth, room;
};

/* What the tree says of a node. */
struct path {
    const char *name; /* NULL until it is asked for */
    int64_t number;
    int depth;
};

struct follower {
    struct work *work;
    moment_taker *take;
    void *context;
    cortex_tree *tree;
    const cortex_definitions *has;

    cortex_source *source;
    int source_index, first_track, locations;
    bool found;
    int track;            /* of the last moment */
    struct stack *stacks; /* by location */
    struct path *paths;   /* by the source's node */
    size_t path_room;
};

/* Fills in the times of a call that ends. Gives the start of the call, or the time of a sample. */
static int64_t track_call(struct stack *stack, struct moment *moment)
{
    if (moment->kind == ENTER) {
        stack->frames = reach(stack->frames, &stack->room, stack->depth, sizeof *stack->frames);
        stack->frames[stack->depth++] = (struct frame){moment->time, 0};
    }
    if (moment->kind != LEAVE || stack->depth == 0)
        return moment->time;
    const struct frame *frame = &stack->frames[--stack->depth];
    moment->inclusive = moment->time - frame->start;
    moment->exclusive = moment->inclusive - frame->in_children;
    if (stack->depth > 0)
        stack->frames[stack->depth - 1].in_children += moment->inclusive;
    return frame->start;
}

/* NULL if the first reading did not have the event's node or location. */
static const struct path *path_of(struct follower *follower, const cortex_event *given)
{
    const cortex_tree *tree = follower->tree;
    size_t id = (size_t)given->node;

    if (id < follower->path_room && follower->paths[id].name &&
        given->location < follower->locations)
        return &follower->paths[id];
    int node = cortex_tree_event(tree, follower->source_index, given).node;
    if (node == CORTEX_NONE)
        return nullptr;
    bool merged = follower->work->request->path_count > 1;
    follower->paths = reach(follower->paths, &follower->path_room, id, sizeof *follower->paths);
    follower->paths[id] = (struct path){cortex_tree_name(tree, node),
                                        merged ? node : follower->has->nodes[node].number,
                                        cortex_tree_depth(tree, node)};
    return &follower->paths[id];
}

static void pass_on(struct follower *follower, enum moment_kind kind, const cortex_event *event)
{
    const struct path *path = path_of(follower, event);
    int track = follower->first_track + event->location;

    follower->found = true;
    if (!path) {
        cortex_stop(follower->source);
        return;
    }
    struct moment moment = {.kind = kind,
                            .changes_track = track != follower->track,
                            .location = &follower->has->locations[track],
                            .track = track,
                            .node = path->number,
                            .depth = path->depth,
                            .time = event->time,
                            .name = path->name};
    int64_t start = track_call(&follower->stacks[event->location], &moment);
    if (!cortex_is_time_selected(follower->source, event->location, start))
        return;
    follower->track = track;
    if (!follower->take(follower->work, &moment, follower->context))
        cortex_stop(follower->source);
}

static void on_enter(const cortex_event *event, void *follower)
{
    pass_on(follower, ENTER, event);
}

static void on_leave(const cortex_event *event, void *follower)
{
    pass_on(follower, LEAVE, event);
}

static void on_sample(const cortex_event *event, void *follower)
{
    pass_on(follower, SAMPLE, event);
}

/* `follower` has what all sources share. Gives whether this one is whole and has events. */
static bool follow_source(struct follower follower, int index)
{
    static const cortex_callbacks callbacks = {
        .on_enter = on_enter, .on_leave = on_leave, .on_sample = on_sample};

    follower.source_index = index;
    follower.source = follower.work->sources[index];
    follower.first_track = follower.has->location_count;
    bool intact = cortex_tree_add(follower.tree, follower.source) == 0;
    follower.locations = follower.has->location_count - follower.first_track;
    follower.stacks = allocate((size_t)follower.locations + 1, sizeof *follower.stacks);
    intact &= cortex_read(follower.source, &callbacks, nullptr, &follower) == 0;
    if (intact && !follower.found)
        complain("%s has no timed events", follower.work->request->paths[index]);
    for (int id = 0; id < follower.locations; id++)
        free(follower.stacks[id].frames);
    free(follower.stacks);
    free(follower.paths);
    return intact && follower.found;
}

bool follow_timeline(struct work *work, moment_taker *take,
                     void (*conclude)(struct work *work, void *context), void *context)
{
    cortex_tree *tree = cortex_tree_new(nullptr);
    bool whole = tree != nullptr;

    for (int i = 0; tree && i < work->request->path_count; i++) {
        whole &=
            follow_source((struct follower){work, take, context, tree,
                                            cortex_tree_definitions(tree), .track = CORTEX_NONE},
                          i);
        conclude(work, context);
    }
    cortex_tree_free(tree);
    return whole;
}
