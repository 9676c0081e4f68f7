/* The functions of <cortex/cortex.h> that know the file is DUMPI. */
#include "job/job.h"
#include "readers/dumpi/file.h"
#include "readers/dumpi/jobs.h"
#include "readers/dumpi/meta.h"
#include "stream/errors.h"
#include "stream/handle.h"
#include "support/text.h"

static struct cx_handle *open_without_file(struct cx_belief belief, char **error)
{
    if (belief.size == 0 || belief.rank < 0 || belief.rank >= belief.size) {
        *error = cx_text("a handle without a file needs a rank in a world of at most %d ranks",
                         CX_MOST_RANKS);
        return nullptr;
    }
    struct cx_job *job = cx_job_new(nullptr, belief.size);
    struct cx_handle *handle = job ? cx_handle_new(job, belief.rank, nullptr) : nullptr;
    cx_job_release(job);
    return handle;
}

static struct cx_handle *open_file(const char *name, struct cx_belief belief, char **error)
{
    int rank;
    struct cx_job *job = cx_dumpi_job_of(name, belief, &rank, error);
    struct cx_handle *handle = job ? cx_handle_open(job, rank, error) : nullptr;

    cx_job_release(job);
    if (handle && (rank != belief.rank || (job->size > 0 && job->size != belief.size)))
        cortex_notice(
            &handle->public,
            "the trace has %d ranks; that and this file's rank replace the caller's rank %d of %d",
            job->size, belief.rank, belief.size);
    return handle;
}

static cortex_dumpi_profile *opened(struct cx_handle *handle, char *error)
{
    if (!handle) {
        cx_log_error(error ? error : cx_text("out of memory"));
        return nullptr;
    }
    if (handle->public.dumpi)
        handle->public.dumpi->handle = &handle->public;
    return &handle->public;
}

/* A file by itself, as rank 0. */
struct lone_file {
    struct cx_run run;
    char path[];
};

static struct cx_reader *open_lone_file(struct cx_run *run, int, char **error)
{
    const char *path = ((struct lone_file *)run)->path;
    dumpi_profile *file = cx_dumpi_open(path, CX_DUMPI_VERSION(CX_DUMPI_NEWEST, 0, 0), error);
    char meta_path[PATH_MAX];
    struct cx_rank_files files;
    struct cx_dumpi_meta meta;

    if (file && !file->sections[CX_HEADER] && cx_parse_rank_file(path, &files) >= 0 &&
        cx_dumpi_meta_of(files.prefix, meta_path)) {
        char *unreadable = cx_dumpi_read_meta(meta_path, &meta);
        file->version = unreadable ? file->version : meta.version;
        cx_text_free(unreadable);
    }
    return file ? &file->reader : nullptr;
}

static void close_lone_file(struct cx_run *run)
{
    free(run);
}

cortex_dumpi_profile *cortex_undumpi_open_alone(const char *name)
{
    static const struct cx_run_methods methods = {
        .format_name = "DUMPI", .close = close_lone_file, .open_rank = open_lone_file};
    char *error = nullptr;
    size_t size = strlen(name) + 1;
    struct lone_file *lone = malloc(sizeof *lone + size);

    if (!lone)
        return opened(nullptr, nullptr);
    lone->run = (struct cx_run){.methods = &methods};
    memcpy(lone->path, name, size);
    struct cx_job *job = cx_job_new(&lone->run, 0);
    struct cx_handle *handle = job ? cx_handle_open(job, 0, &error) : nullptr;

    cx_job_release(job);
    return opened(handle, error);
}

cortex_dumpi_profile *cortex_undumpi_open(const char *name, job_id_t job_id, size_t world_size,
                                          rank_t world_rank)
{
    struct cx_belief belief = {world_size <= CX_MOST_RANKS ? (int)world_size : 0,
                               world_rank < CX_MOST_RANKS ? world_rank : -1};
    char *error = nullptr;
    struct cx_handle *handle =
        name ? open_file(name, belief, &error) : open_without_file(belief, &error);

    if (handle)
        handle->public.job_id = job_id;
    return opened(handle, error);
}

void cortex_undumpi_keep_stored_times(cortex_dumpi_profile *profile)
{
    if (profile && profile->dumpi)
        profile->dumpi->keep_stored_times = true;
}

#define READ_SECTION(name, type, allocation, read, release)                 \
    type *name(cortex_dumpi_profile *profile)                               \
    {                                                                       \
        void *section = profile && profile->dumpi ? (allocation) : nullptr; \
        if (!section && profile && profile->dumpi)                          \
            cortex_log(CORTEX_LOG_ERROR, "out of memory");                  \
        if (!section || read(profile->dumpi, section))                      \
            return section;                                                 \
        release(section);                                                   \
        return nullptr;                                                     \
    }

READ_SECTION(cortex_undumpi_read_header, dumpi_header, dumpi_build_header(), dumpi_read_header,
             dumpi_free_header)
READ_SECTION(cortex_undumpi_read_footer, dumpi_footer, malloc(sizeof(dumpi_footer)),
             dumpi_read_footer, dumpi_free_footer)
READ_SECTION(cortex_undumpi_read_keyval_record, dumpi_keyval_record, dumpi_alloc_keyval_record(),
             dumpi_read_keyval_record, dumpi_free_keyval_record)

dumpi_sizeof cortex_undumpi_read_datatype_sizes(cortex_dumpi_profile *profile)
{
    dumpi_sizeof sizes = {};

    if (profile && profile->dumpi)
        dumpi_read_datatype_sizes(profile->dumpi, &sizes);
    return sizes;
}
