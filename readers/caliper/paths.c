#include "readers/caliper/paths.h"

static int depth_of(const struct cx_cali_paths *paths, int node)
{
    return node == CORTEX_NONE ? 0 : paths->places.items[node].depth;
}

void cx_cali_note_node(struct cx_cali_paths *paths, int node, int parent)
{
    if ((size_t)node != paths->places.count)
        return;
    struct cx_cali_place place = {parent, depth_of(paths, parent) + 1};
    if (!CX_APPEND(paths->places, place))
        cx_profile_out_of_memory(paths->profile);
}

static int child_in(struct cx_cali_paths *paths, int parent, int region)
{
    int node = cx_child(paths->profile, parent, region);

    cx_cali_note_node(paths, node, parent);
    return cx_goes_on(paths->profile) ? node : CORTEX_NONE;
}

int cx_cali_root(struct cx_cali_paths *paths, const char *name)
{
    return child_in(paths, CORTEX_NONE, cx_region_named(paths->profile, name));
}

/* What a file's node remembers is counted from 1. A region is mostly entered from one parent. */
static int child_for(struct cx_cali_paths *paths, int parent, struct cx_cali_node *name)
{
    if (!name->region)
        name->region = cx_region_named(paths->profile, name->text) + 1;
    if (!name->entered || name->entered_from != parent) {
        name->entered = child_in(paths, parent, name->region - 1) + 1;
        name->entered_from = parent;
    }
    return name->entered - 1;
}

int cx_cali_child(struct cx_cali_paths *paths, int parent, const struct cx_cali_value *value)
{
    return value->node
               ? child_for(paths, parent, value->node)
               : child_in(paths, parent, cx_region_named(paths->profile, value->datum.text));
}

/* Puts a chain's stack below `base`. The first stack of a record always has the same base, so its
 * nodes remember where they went. */
static int place_chain(struct cx_cali_paths *paths, struct cx_cali_node *top, int base, bool first)
{
    enum cx_cali_stack stack = top->value.key->stack;

    paths->unplaced.count = 0;
    for (; top && !(first && top->place); top = top->parent ? top->parent->top[stack] : nullptr)
        if (!CX_APPEND(paths->unplaced, top))
            cx_profile_out_of_memory(paths->profile);

    int node = top ? top->place - 1 : base;
    while (paths->unplaced.count > 0) {
        top = paths->unplaced.items[--paths->unplaced.count];

        /* A sampled stack ends in the return from the sampler's signal. */
        if (stack != CX_CALI_FUNCTIONS || strcmp(top->text, "__restore_rt") != 0)
            node = child_for(paths, node, top);
        if (first)
            top->place = node + 1;
    }
    return node;
}

int cx_cali_place_stack(struct cx_cali_paths *paths, const struct cx_cali_file *file,
                        enum cx_cali_stack stack)
{
    int node = CORTEX_NONE;

    CX_EACH (chain, file->chains) {
        struct cx_cali_node *top = (*chain)->top[stack];
        bool first = node == CORTEX_NONE;
        if (top && first && top->place)
            node = top->place - 1;
        else if (top && first && stack != CX_CALI_REGIONS)
            node = place_chain(paths, top, cx_cali_root(paths, "(call stacks)"), true);
        else if (top)
            node = place_chain(paths, top, node, first);
    }
    return node;
}

void cx_cali_move(struct cx_cali_paths *paths, int location, int node, int64_t time)
{
    struct cx_profile *profile = paths->profile;

    for (int current = cx_current_node(profile, location); current != node;) {
        if (depth_of(paths, current) >= depth_of(paths, node)) {
            cx_leave(profile, location, time);
            current = cx_cali_parent(paths, current);
        } else {
            if (!CX_APPEND(paths->descent, node))
                cx_profile_out_of_memory(profile);
            node = cx_cali_parent(paths, node);
        }
    }
    while (paths->descent.count > 0)
        cx_enter(profile, location, paths->descent.items[--paths->descent.count], time);
}

void cx_cali_paths_free(struct cx_cali_paths *paths)
{
    free(paths->places.items);
    free(paths->unplaced.items);
    free(paths->descent.items);
}
