/* Pairing open receives with sends. */
#ifndef CX_PLAIN_MATCH_H
#define CX_PLAIN_MATCH_H

#include "job/job.h"

/* Once every rank has been foreseen. Makes firm each note that gets a message. Gives NULL, or a
 * failure from cx_text. */
char *cx_match_open_receives(struct cx_job *job);

#endif
