#include "readers/dumpi/jobs.h"

#include "job/job.h"
#include "stream/input.h"
#include "support/text.h"

enum { JOBS_KEPT = 16 };

struct kept_job {
    struct cx_job *job;
    char *prefix; /* absolute */
    int believed_size;
    uint64_t meta_state;
    uint64_t *file_states; /* by rank; 0 until it has been opened */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kept_job kept[JOBS_KEPT];
static size_t oldest;

static struct cx_dumpi_trace *trace_of(const struct cx_job *job)
{
    return (struct cx_dumpi_trace *)job->run;
}

/* Changes when the file is replaced or written to. */
static uint64_t state_of(const char *path)
{
    const uint64_t prime = 1099511628211U;
    char found[PATH_MAX];
    struct stat status;

    snprintf(found, sizeof found, "%s", path);
    if (!*path || !cx_find_form(found, &status))
        return 0;
    return ((status.st_ino * prime + (uint64_t)status.st_size) * prime +
            (uint64_t)status.st_ctim.tv_sec) *
               prime +
           (uint64_t)status.st_ctim.tv_nsec;
}

static void drop(struct kept_job *entry)
{
    cx_job_release(entry->job);
    free(entry->prefix);
    free(entry->file_states);
    *entry = (struct kept_job){};
}

[[gnu::destructor]] static void drop_all(void)
{
    for (size_t i = 0; i < JOBS_KEPT; i++)
        drop(&kept[i]);
}

/* Whether the job still stands for the files as they are. */
static bool is_current(struct kept_job *entry, const char *path, int rank, int believed_size)
{
    const struct cx_dumpi_trace *trace = trace_of(entry->job);
    uint64_t state = state_of(path);

    if (rank >= entry->job->size || state_of(trace->meta) != entry->meta_state ||
        (trace->size_assumed && believed_size != entry->believed_size))
        return false;
    if (entry->file_states[rank] == 0)
        entry->file_states[rank] = state;
    return entry->file_states[rank] == state;
}

static struct cx_job *find(const char *prefix, const char *path, int rank, int believed_size)
{
    for (struct kept_job *entry = kept; entry < kept + JOBS_KEPT; entry++) {
        if (!entry->job || strcmp(entry->prefix, prefix) != 0)
            continue;
        if (is_current(entry, path, rank, believed_size))
            return cx_job_hold(entry->job);
        drop(entry);
    }
    return nullptr;
}

/* Without memory for it, the job is simply not shared. */
static void keep(struct cx_job *job, const char *prefix, const char *path, int believed_size)
{
    struct kept_job *entry = &kept[oldest++ % JOBS_KEPT];

    drop(entry);
    *entry = (struct kept_job){cx_job_hold(job), strdup(prefix), believed_size,
                               state_of(trace_of(job)->meta),
                               calloc((size_t)job->size, sizeof(uint64_t))};
    if (entry->prefix && entry->file_states)
        entry->file_states[trace_of(job)->rank] = state_of(path);
    else
        drop(entry);
}

struct cx_job *cx_dumpi_job_of(const char *path, struct cx_belief belief, int *rank, char **error)
{
    char absolute[PATH_MAX];
    struct cx_rank_files files;

    path = cx_anchor(path, absolute);
    *rank = cx_parse_rank_file(path, &files);
    pthread_mutex_lock(&lock);
    struct cx_job *job = *rank >= 0 ? find(files.prefix, path, *rank, belief.size) : nullptr;
    struct cx_dumpi_trace *trace = job ? nullptr : cx_dumpi_trace_around(path, belief, error);
    if (trace) {
        *rank = trace->rank;
        job = cx_job_new(&trace->run, trace->run.size);
        if (!job)
            *error = cx_text("out of memory");
        else if (!*trace->lone && job->size > 0)
            keep(job, files.prefix, path, belief.size);
    }
    pthread_mutex_unlock(&lock);
    return job;
}
