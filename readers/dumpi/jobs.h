/* The jobs of the process. A program opens ranks one file at a time, perhaps closing each before
 * the next, yet what is worked out from all files must be worked out once. */
#ifndef CX_READERS_DUMPI_JOBS_H
#define CX_READERS_DUMPI_JOBS_H

#include "readers/dumpi/trace.h"

/* The job that a rank file belongs to, held for the caller, and the file's rank in it. On failure
 * gives NULL, and a message from cx_text. */
struct cx_job *cx_dumpi_job_of(const char *path, struct cx_belief belief, int *rank, char **error);

#endif
