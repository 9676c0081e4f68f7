#include "readers/blprof/nodes.h"

/* Many functions have one caller alone, so a function's first node is kept with it, and only the
 * others are hashed. */
struct known {
    int region, parent, node;
};

int cx_bl_node(struct cx_bl_nodes *nodes, int parent, const struct cx_bl_function *function)
{
    struct cx_profile *profile = nodes->profile;
    struct known *known = cx_catalog_find(&nodes->functions, function->serial);

    if (known)
        return parent == known->parent ? known->node : cx_child(profile, parent, known->region);
    known = cx_arena_take(&nodes->arena, sizeof *known);
    if (!known || !cx_catalog_put(&nodes->functions, function->serial, known))
        return cx_profile_out_of_memory(profile);
    known->region =
        cx_define_region(profile, (cortex_region){.name = function->name, .line = CORTEX_NONE});
    known->parent = parent;
    return known->node = cx_define_node(profile, (cortex_node){.parent = parent,
                                                               .region = known->region,
                                                               .number = profile->node_count,
                                                               .line = CORTEX_NONE});
}

void cx_bl_nodes_free(struct cx_bl_nodes *nodes)
{
    cx_catalog_free(&nodes->functions);
    cx_arena_free(&nodes->arena);
}
