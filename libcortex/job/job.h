/* What the ranks of a run share. It is worked out on first need, under the lock, and then kept. */
#ifndef CX_JOB_JOB_H
#define CX_JOB_JOB_H

#include "job/groups.h"
#include "stream/reader.h"
#include "support/spool.h"

#include <pthread.h>
#include <stdatomic.h>

struct cx_job {
    struct cx_run *run; /* NULL if there are no files */
    int size;           /* of the world; 0 if nothing tells it */
    const struct cx_group *world;
    uint32_t *own_nodes; /* the default placement */

    atomic_int holders;
    pthread_mutex_t lock; /* recursive, as scouts read while it is held */

    struct cx_groups groups;
    struct cx_spool_file spools;
    struct cx_survey *survey;
    struct cx_foresight *foresight;
    CX_VECTOR(struct cx_placement *) placements;
    CX_VECTOR(const void *) mentioned;
};

/* Takes over `run`. The job starts with one holder. NULL when memory runs out. */
struct cx_job *cx_job_new(struct cx_run *run, int size);

struct cx_job *cx_job_hold(struct cx_job *job);
void cx_job_release(struct cx_job *job);

/* True once for each address, so that a notice is not repeated by every rank. */
bool cx_job_first_mention(struct cx_job *job, const void *topic);

/* Fails the handle if the job could not keep its notes. Returns whether all is well. */
struct cx_handle;
bool cx_job_check_spools(struct cx_handle *handle);

#endif
