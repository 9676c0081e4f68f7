/* How the members of a group share nodes. */
#ifndef CX_JOB_LAYOUT_H
#define CX_JOB_LAYOUT_H

#include "job/groups.h"

/* `nodes` and `placed` are by world rank. A rank that is not placed has a node to itself; `placed`
 * is NULL if all are. The result is one block to free, or NULL when memory runs out. */
cortex_layout *cx_lay_out(const struct cx_group *group, const uint32_t *nodes, const bool *placed);

#endif
