#include "job/job.h"

#include "job/placement.h"
#include "job/survey.h"
#include "plain/foresight.h"
#include "stream/errors.h"
#include "stream/handle.h"
#include "support/text.h"

struct cx_job *cx_job_new(struct cx_run *run, int size)
{
    struct cx_job *job = calloc(1, sizeof *job);
    pthread_mutexattr_t recursive;

    if (!job) {
        if (run)
            run->methods->close(run);
        return nullptr;
    }
    job->run = run;
    job->size = size;
    job->threads = 1;
    job->end_of_own = CX_MOST_RANKS;
    atomic_init(&job->holders, 1);
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&job->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    if (size == 0)
        return job;

    job->world = cx_group_of_range(&job->groups, 0, size);
    if (!job->world) {
        cx_job_release(job);
        return nullptr;
    }
    job->own_nodes = (uint32_t *)job->world->members; /* rank r is on node r */
    return job;
}

struct cx_job *cx_job_hold(struct cx_job *job)
{
    atomic_fetch_add(&job->holders, 1);
    return job;
}

void cx_job_release(struct cx_job *job)
{
    if (!job || atomic_fetch_sub(&job->holders, 1) > 1)
        return;
    if (job->run)
        job->run->methods->close(job->run);
    cx_survey_free(job->survey);
    cx_foresight_free(job->foresight);
    CX_EACH (placement, job->placements)
        cx_placement_free(*placement);
    free(job->placements.items);
    CX_EACH (topic, job->mentioned)
        cx_text_free(*topic);
    free(job->mentioned.items);
    free(job->files.items);
    cx_groups_free(&job->groups);
    cx_spool_file_close(&job->spools);
    pthread_mutex_destroy(&job->lock);
    free(job);
}

bool cx_job_has_mentioned(const struct cx_job *job, const char *topic)
{
    CX_EACH (mentioned, job->mentioned)
        if (strcmp(*mentioned, topic) == 0)
            return true;
    return false;
}

bool cx_job_first_mention(struct cx_job *job, const char *topic)
{
    pthread_mutex_lock(&job->lock);
    bool first = !cx_job_has_mentioned(job, topic);
    if (first)
        (void)CX_APPEND(job->mentioned, cx_text("%s", topic)); /* at worst it is said again */
    pthread_mutex_unlock(&job->lock);
    return first;
}

const char cx_cannot_keep_notes[] = "cannot keep notes in a temporary file (see TMPDIR)";

bool cx_job_check_spools(struct cx_handle *handle)
{
    int error = handle->job->spools.error;
    return !error || cx_fail(handle, "%s: %s", cx_cannot_keep_notes, strerror(error));
}
