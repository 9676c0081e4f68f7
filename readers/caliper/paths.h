/* Turns the stacks in a file's records into nodes of the call tree. */
#ifndef CX_CALIPER_PATHS_H
#define CX_CALIPER_PATHS_H

#include "readers/caliper/file.h"
#include "stream/profile.h"

struct cx_cali_place {
    int parent, depth;
};

/* A zeroed one with `profile` set is ready. Nodes mean nothing once the profile is over. */
struct cx_cali_paths {
    struct cx_profile *profile;
    CX_VECTOR(struct cx_cali_place) places; /* by node */
    CX_VECTOR(struct cx_cali_node *) unplaced;
    CX_VECTOR(int) descent;
};

int cx_cali_place_stack(struct cx_cali_paths *paths, const struct cx_cali_file *file,
                        enum cx_cali_stack stack);

/* The node of a stack in the current record, or CORTEX_NONE if it is empty. */
static inline int cx_cali_place(struct cx_cali_paths *paths, const struct cx_cali_file *file,
                                enum cx_cali_stack stack)
{
    return file->marks & CX_CALI_STACK_MARK(stack) ? cx_cali_place_stack(paths, file, stack)
                                                   : CORTEX_NONE;
}

/* The child of `parent` that a value names. */
int cx_cali_child(struct cx_cali_paths *paths, int parent, const struct cx_cali_value *value);
int cx_cali_root(struct cx_cali_paths *paths, const char *name);

/* For a node that was defined elsewhere. */
void cx_cali_note_node(struct cx_cali_paths *paths, int node, int parent);

static inline int cx_cali_parent(const struct cx_cali_paths *paths, int node)
{
    return node == CORTEX_NONE ? node : paths->places.items[node].parent;
}

/* Leaves and enters regions until a location is in `node`. */
void cx_cali_move(struct cx_cali_paths *paths, int location, int node, int64_t time);

void cx_cali_paths_free(struct cx_cali_paths *paths);

#endif
