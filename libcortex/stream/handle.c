/* The life of a handle. */
#include "stream/handle.h"

#include "job/collective.h"
#include "job/job.h"
#include "job/placement.h"
#include "plain/lower.h"
#include "stream/errors.h"
#include "support/text.h"

#include <errno.h>

const dumpi_time cx_no_time;
dumpi_perfinfo cx_no_counters;

const struct cx_call cx_no_call = {.function = DUMPI_END_OF_STREAM,
                                   .cpu = &cx_no_time,
                                   .wall = &cx_no_time,
                                   .perf = &cx_no_counters,
                                   .index = -1};

struct cx_handle *cx_handle_new(struct cx_job *job, int rank, struct cx_reader *file)
{
    struct cx_handle *handle = calloc(1, sizeof *handle);

    if (!handle) {
        if (file)
            file->methods->close(file);
        return nullptr;
    }
    handle->public = (cortex_dumpi_profile){.dumpi = file ? file->dumpi : nullptr,
                                            .active = file != nullptr,
                                            .nprocs = (size_t)job->size,
                                            .rank = rank,
                                            .placement = job->own_nodes};
    handle->job = cx_job_hold(job);
    handle->file = handle->calls = file;
    handle->call = &cx_no_call;
    return handle;
}

struct cx_handle *cx_handle_open(struct cx_job *job, int rank, char **error)
{
    if (!job->run) {
        *error = cx_text("there is no file for rank %d", rank);
        return nullptr;
    }
    struct cx_reader *file = job->run->methods->open_rank(job->run, rank, error);
    struct cx_handle *handle = file ? cx_handle_new(job, rank, file) : nullptr;
    if (file && !handle)
        *error = cx_text("out of memory");
    return handle;
}

struct cx_handle *cx_as_scout(struct cx_handle *handle)
{
    if (handle)
        handle->scout = handle->quiet = handle->partial = true;
    return handle;
}

char *cx_scout_failure(const struct cx_handle *scout)
{
    return scout->error ? cx_text("%s", scout->error) : nullptr;
}

/* Drops all that was learnt from the records. */
static void forget(struct cx_handle *handle)
{
    if (handle->calls != handle->file)
        handle->calls->methods->close(handle->calls);
    handle->calls = handle->file;
    handle->call = &cx_no_call;
    handle->started = false;
    handle->inspected = nullptr;
    cx_text_free(handle->error);
    handle->error = nullptr;
    cx_queue_free(&handle->queue);
    cx_comms_free(&handle->comms);
    cx_datatypes_free(&handle->datatypes);
    cx_plain_free(&handle->plain);
}

int cortex_dumpi_start_stream_read(cortex_dumpi_profile *profile)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (!handle)
        return 0;
    if (handle->file && handle->started) {
        forget(handle);
        handle->file->methods->rewind(handle->file);
        profile->active = 1;
    }
    return 1;
}

void cx_handle_close(struct cx_handle *handle)
{
    if (!handle)
        return;
    forget(handle);
    if (handle->file)
        handle->file->methods->close(handle->file);
    cx_description_free(handle->description);
    cx_placement_release(handle->placement);
    cx_job_release(handle->job);
    free(handle->own_tables);
    free(handle);
}

void cortex_undumpi_close(cortex_dumpi_profile *profile)
{
    cx_handle_close(cx_handle_of(profile));
}

char *cortex_host_of(cortex_dumpi_profile *profile)
{
    struct cx_reader *file = profile && profile->dumpi ? cx_handle_of(profile)->file : nullptr;
    char *host = nullptr;

    errno = 0;
    if (file && !file->methods->host(file, &host) && errno == ENOMEM)
        cx_out_of_memory(cx_handle_of(profile));
    return host;
}

int cortex_topology_set(cortex_dumpi_profile *profile, const cortex_topology *topology)
{
    if (!profile || !topology)
        return -1;
    profile->topology = *topology;
    return 0;
}
