/* Traffic that the plain stream leaves out. It is counted, and said once. */
#ifndef CX_PLAIN_OMISSIONS_H
#define CX_PLAIN_OMISSIONS_H

#include <stdint.h>

struct cx_handle;
struct cx_job;

enum cx_omission {
    CX_UNRECORDED_REQUESTS,
    CX_UNRECORDED_WAITS,
    CX_IGNORED_TRAFFIC,
    CX_IGNORED_DATATYPES,
    CX_ONE_SIDED_CALLS,
    CX_DYNAMIC_CALLS,
    CX_COLLECTIVES_LEFT_OUT,
    CX_OMISSION_KINDS
};

struct cx_omissions {
    int64_t counts[CX_OMISSION_KINDS];
};

/* At the end of a rank: adds its counts to the totals of its reading, or else says them. */
void cx_report_omissions(struct cx_handle *handle);

/* Logs each kind that has occurred, after `place`, unless the job has mentioned it before. */
void cx_say_omissions(struct cx_job *job, const struct cx_omissions *omissions, const char *place);

#endif
