/* Lets the matcher compare the times of different ranks. */
#ifndef CX_PLAIN_CLOCKS_H
#define CX_PLAIN_CLOCKS_H

#include "job/job.h"

/* Sets each rank's `time_zero` in the job's foresight, and `has_one_clock`. Gives NULL, or a
 * failure from cx_text. */
char *cx_set_clocks(struct cx_job *job);

#endif
