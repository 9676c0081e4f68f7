/* The node of each rank. */
#ifndef CX_JOB_PLACEMENT_H
#define CX_JOB_PLACEMENT_H

#include "job/job.h"

struct cx_handle;
struct cx_placement;

/* A placement that belongs to the job, made as cortex_placement_suggest says, `together` with a
 * team or NULL. On failure gives NULL, and a message from cx_text in `*error`. */
struct cx_placement *cx_shared_placement(struct cx_job *job, cortex_team *together,
                                         int ranks_per_node, const char *nodes, char **error);

/* By rank. */
const uint32_t *cx_nodes_of(const struct cx_placement *placement);

/* Both accept NULL. */
void cx_use_placement(struct cx_handle *handle, struct cx_placement *placement);
void cx_placement_free(struct cx_placement *placement);

/* Frees a placement if it is a handle's own. */
void cx_placement_release(struct cx_placement *placement);

#endif
