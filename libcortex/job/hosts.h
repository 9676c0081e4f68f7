/* The host names that the ranks recorded. */
#ifndef CX_JOB_HOSTS_H
#define CX_JOB_HOSTS_H

#include "job/job.h"
#include "support/text.h"

/* Passes them to `take` in the order of the ranks. With a team, each member opens its own ranks'
 * files only. Returns NULL, or the first failure from cx_text. */
char *cx_read_hosts(struct cx_job *job, cortex_team *together, cx_line_reader *take, void *context);

#endif
