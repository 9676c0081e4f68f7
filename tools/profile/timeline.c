#include "tools/profile/timeline.h"

#include "tools/common/command.h"

struct follower {
    struct work *work;
    moment_taker *take;
    void *context;
    cortex_source *source;
    cortex_tree *tree; /* of that source alone, so that the ids agree */
    int first_track;
    bool found;
};

static void pass_on(struct follower *follower, enum moment_kind kind, const cortex_event *event)
{
    const cortex_definitions *has = cortex_tree_definitions(follower->tree);

    follower->found = true;
    if (follower->work->out->error || event->node >= has->node_count ||
        event->location >= has->location_count) /* the file has grown since */
        cortex_stop(follower->source);
    else
        follower->take(follower->work,
                       &(struct moment){kind, &has->locations[event->location],
                                        follower->first_track + event->location,
                                        has->nodes[event->node].number,
                                        cortex_tree_depth(follower->tree, event->node), event->time,
                                        cortex_tree_name(follower->tree, event->node)},
                       follower->context);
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

bool follow_timeline(struct work *work, moment_taker *take, void *context)
{
    static const cortex_callbacks callbacks = {
        .on_enter = on_enter, .on_leave = on_leave, .on_sample = on_sample};
    struct follower follower = {.work = work, .take = take, .context = context};
    bool whole = true;

    for (int i = 0; i < work->request->path_count; i++) {
        follower.source = work->sources[i];
        follower.found = false;
        if (!(follower.tree = cortex_tree_new(NULL)))
            return false;
        bool intact = cortex_tree_add(follower.tree, follower.source) == 0;
        intact &= cortex_read(follower.source, &callbacks, NULL, &follower) == 0;
        if (intact && !follower.found)
            complain("%s has no timed events", work->request->paths[i]);
        whole &= intact && follower.found;
        follower.first_track += cortex_tree_definitions(follower.tree)->location_count;
        cortex_tree_free(follower.tree);
    }
    return whole;
}
