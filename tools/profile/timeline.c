#include "tools/profile/timeline.h"

#include "tools/common/command.h"

struct stack {
    struct frame {
        int64_t start, in_children;
    } *frames;
    size_t depth, room;
};

struct follower {
    struct work *work;
    moment_taker *take;
    void *context;
    cortex_source *source;
    int source_index;
    cortex_tree *tree;
    bool found;
    int track;            /* of the last moment */
    struct stack *stacks; /* by location */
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

static void pass_on(struct follower *follower, enum moment_kind kind, const cortex_event *given)
{
    const cortex_definitions *has = cortex_tree_definitions(follower->tree);
    cortex_event event = cortex_tree_event(follower->tree, follower->source_index, given);

    follower->found = true;
    if (event.node == CORTEX_NONE) {
        cortex_stop(follower->source);
        return;
    }
    bool merged = follower->work->request->path_count > 1;
    struct moment moment = {.kind = kind,
                            .changes_track = event.location != follower->track,
                            .location = &has->locations[event.location],
                            .track = event.location,
                            .node = merged ? event.node : has->nodes[event.node].number,
                            .depth = cortex_tree_depth(follower->tree, event.node),
                            .time = event.time,
                            .name = cortex_tree_name(follower->tree, event.node)};
    int64_t start = track_call(&follower->stacks[given->location], &moment);
    if (!cortex_is_time_selected(follower->source, given->location, start))
        return;
    follower->track = moment.track;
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

bool follow_timeline(struct work *work, moment_taker *take,
                     void (*conclude)(struct work *work, void *context), void *context)
{
    static const cortex_callbacks callbacks = {
        .on_enter = on_enter, .on_leave = on_leave, .on_sample = on_sample};
    struct follower follower = {.work = work,
                                .take = take,
                                .context = context,
                                .tree = cortex_tree_new(nullptr),
                                .track = CORTEX_NONE};
    bool whole = true;

    if (!follower.tree)
        return false;
    const cortex_definitions *has = cortex_tree_definitions(follower.tree);
    for (int i = 0; i < work->request->path_count; i++) {
        int earlier = has->location_count;
        follower.source_index = i;
        follower.source = work->sources[i];
        follower.found = false;
        bool intact = cortex_tree_add(follower.tree, follower.source) == 0;
        int locations = has->location_count - earlier;
        follower.stacks = allocate((size_t)locations + 1, sizeof *follower.stacks);
        intact &= cortex_read(follower.source, &callbacks, nullptr, &follower) == 0;
        if (intact && !follower.found)
            complain("%s has no timed events", work->request->paths[i]);
        whole &= intact && follower.found;
        conclude(work, context);
        for (int id = 0; id < locations; id++)
            free(follower.stacks[id].frames);
        free(follower.stacks);
    }
    cortex_tree_free(follower.tree);
    return whole;
}
