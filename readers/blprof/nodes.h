/* The regions and nodes of a call trace, which are defined when a rank first has them. */
#ifndef CX_BLPROF_NODES_H
#define CX_BLPROF_NODES_H

#include "readers/blprof/folder.h"
#include "stream/profile.h"
#include "support/catalog.h"

/* A zeroed one with `profile` set is ready. */
struct cx_bl_nodes {
    struct cx_profile *profile;
    struct cx_catalog functions; /* by serial */
    struct cx_arena arena;
};

int cx_bl_node(struct cx_bl_nodes *nodes, int parent, const struct cx_bl_function *function);
void cx_bl_nodes_free(struct cx_bl_nodes *nodes);

#endif
