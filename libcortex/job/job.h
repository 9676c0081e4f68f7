/* What the ranks of a run share. It is worked out on first need, under the lock, and then kept. */
#ifndef CX_JOB_JOB_H
#define CX_JOB_JOB_H

#include "job/groups.h"
#include "stream/reader.h"
#include "support/spool.h"

#include <cortex/parallel.h>

#include <pthread.h>
#include <stdatomic.h>

struct cx_job {
    struct cx_run *run; /* NULL if there are no files */
    int size;           /* of the world; 0 if nothing tells it */
    const struct cx_group *world;
    uint32_t *own_nodes; /* the default placement */

    int threads;
    cortex_team *team;         /* NULL unless processes share the job */
    int first_own, end_of_own; /* the ranks of this one */

    atomic_int holders;
    pthread_mutex_t lock; /* recursive, as scouts read while it is held */

    struct cx_files files; /* of the run; listed on first need */
    struct cx_groups groups;
    struct cx_spool_file spools;
    struct cx_survey *survey;
    atomic_bool surveyed;
    struct cx_foresight *foresight;
    CX_VECTOR(struct cx_placement *) placements;
    CX_VECTOR(char *) mentioned;
};

/* Takes over `run`. The job starts with one holder. NULL when memory runs out. */
struct cx_job *cx_job_new(struct cx_run *run, int size);

struct cx_job *cx_job_hold(struct cx_job *job);
void cx_job_release(struct cx_job *job);

/* True once for each topic, so that a notice is not repeated by every rank. */
bool cx_job_first_mention(struct cx_job *job, const char *topic);

/* Under the lock. */
bool cx_job_has_mentioned(const struct cx_job *job, const char *topic);

extern const char cx_cannot_keep_notes[];

/* Fails the handle if the job could not keep its notes. Returns whether all is well. */
struct cx_handle;
bool cx_job_check_spools(struct cx_handle *handle);

/* In a world of unknown size only one rank is read, and tables by rank end with it. It may claim to
 * be any, so what comes before is left untouched, and takes no memory. */
struct cx_kept_ranks {
    int first, end;
};

static inline struct cx_kept_ranks cx_kept_ranks(const struct cx_job *job, int rank)
{
    return job->size > 0 ? (struct cx_kept_ranks){0, job->size}
                         : (struct cx_kept_ranks){rank, rank + 1};
}

#endif
