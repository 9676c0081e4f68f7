/* The few records of each rank that the survey needs. They are read a page at a time, by all
 * threads, and each process of a team reads its own ranks' for the others. */
#ifndef CX_JOB_EXCERPTS_H
#define CX_JOB_EXCERPTS_H

#include "job/job.h"
#include "support/bytes.h"

/* A zeroed one has run dry before its first record. */
struct cx_excerpt {
    struct cx_bytes page;
    size_t taken;

    /* While this process has the rank's file open: */
    struct cx_handle *scout;
    int64_t constructors_left; /* by the file's own count; negative if it has none */
    bool has_intercomm;
};

/* Valid until the excerpt is refilled. */
struct cx_extract {
    struct cx_call call; /* without times; DUMPI_END_OF_STREAM after the last that matters */
    const char *failure; /* at the end: of the file, if that is why; else NULL */

    /* Of a collective's send and receive datatypes: one each, or else one for each of `types`. */
    const int64_t *send_sizes, *recv_sizes;
};

/* False if the excerpt has run dry. */
bool cx_next_extract(struct cx_excerpt *excerpt, struct cx_extract *extract);

/* Refills the excerpts of those ranks, together with the team. False when memory runs out. */
bool cx_refill(struct cx_job *job, struct cx_excerpt *by_rank, const int *ranks, int count);

void cx_excerpt_free(struct cx_excerpt *excerpt);

#endif
