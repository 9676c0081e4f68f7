/* Pairing open receives with sends. */
#ifndef CX_PLAIN_PAIRING_H
#define CX_PLAIN_PAIRING_H

#include "job/job.h"

/* Once every rank has been foreseen. Gives NULL, or a failure from cx_text. */
char *cx_pair_open_receives(struct cx_job *job);

#endif
