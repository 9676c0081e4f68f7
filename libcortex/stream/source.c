/* A source: what it tells of itself, its settings, and handles that have them. */
#include "stream/source.h"

#include "job/placement.h"
#include "job/survey.h"
#include "job/team.h"
#include "plain/foresight.h"
#include "stream/delivery.h"
#include "stream/errors.h"
#include "stream/filter.h"
#include "support/text.h"

cortex_source *cx_source_new(struct cx_run *run, int only_rank)
{
    struct cx_job *job = cx_job_new(run, run->size);
    cortex_source *source = job ? calloc(1, sizeof *source) : nullptr;
    struct cx_rank_range all = {only_rank, only_rank};

    if (source) {
        source->job = source->journal.job = job;
        source->only_rank = only_rank;
        if (only_rank < 0)
            all = (struct cx_rank_range){0, job->size > 0 ? job->size - 1 : CX_MOST_RANKS - 1};
        if (CX_APPEND(source->selected, all))
            return source;
    }
    free(source);
    cx_job_release(job);
    cortex_log(CORTEX_LOG_ERROR, "out of memory");
    return nullptr;
}

void cortex_close(cortex_source *source)
{
    if (!source)
        return;
    cx_profile_free(source->reading.profile);
    cx_handle_close(source->reading.handle);
    cx_journal_close(&source->journal, true);
    cx_job_release(source->job);
    cx_sent_sizes_free(&source->sent_sizes);
    cx_itineraries_free(&source->itineraries);
    cx_filter_free(source->filter);
    free(source->selected.items);
    free(source);
}

const char *cortex_format_name(const cortex_source *source)
{
    return source->job->run->methods->format_name;
}

bool cortex_has_calls(const cortex_source *source)
{
    return source->job->run->methods->open_rank != nullptr;
}

char *cx_lack_of_calls(const cortex_source *source)
{
    return cx_text("this %s source holds no MPI calls", cortex_format_name(source));
}

int cortex_world_size(const cortex_source *source)
{
    return source->job->size;
}

bool cortex_reads_file(const cortex_source *source, const char *path)
{
    struct cx_job *job = source->job;
    struct stat wanted;

    if (stat(path, &wanted) != 0)
        return false;
    pthread_mutex_lock(&job->lock);
    if (job->files.count == 0)
        job->run->methods->list_files(job->run, &job->files);
    bool found = cx_has_file(&job->files, &wanted);
    pthread_mutex_unlock(&job->lock);
    return found;
}

const char *cortex_part_path(const cortex_source *source, int index)
{
    const struct cx_run *run = source->job->run;

    return run->methods->part_path ? run->methods->part_path(run, (size_t)index) : nullptr;
}

bool cortex_join(cortex_source *source, const cortex_source *other)
{
    struct cx_run *run = source->job->run;

    source->job->files.count = 0; /* to be listed again */
    return run->methods == other->job->run->methods && run->methods->join &&
           run->methods->join(run, other->job->run);
}

void cortex_keep_parts_apart(cortex_source *source)
{
    source->keeps_parts_apart = true;
}

void cortex_allow_partial(cortex_source *source)
{
    source->partial = true;
}

void cortex_fold_repeats(cortex_source *source, bool fold)
{
    source->folds_repeats = fold;
}

void cortex_set_threads(cortex_source *source, int threads)
{
    source->job->threads = threads > 1 ? threads : 1;
}

int cortex_threads(const cortex_source *source)
{
    return source->job->threads;
}

int cortex_share(cortex_source *source, cortex_team *team)
{
    struct cx_job *job = source->job;

    if (!cortex_has_calls(source) || job->size == 0) {
        cx_log_error(cortex_has_calls(source) ? cx_text("a lone file has no ranks to share")
                                              : cx_lack_of_calls(source));
        return -1;
    }
    job->team = team;
    job->first_own = cx_first_rank_of(team->member, team->size, job->size);
    job->end_of_own = cx_first_rank_of(team->member + 1, team->size, job->size);
    cx_survey_together(job);
    cx_foresee_together(job);
    return 0;
}

bool cortex_is_own(const cortex_source *source, int rank)
{
    return cx_is_own(source->job, rank);
}

int cortex_place_ranks(cortex_source *source, int ranks_per_node, const char *nodes)
{
    char *error = nullptr;

    source->placement =
        cx_shared_placement(source->job, source->job->team, ranks_per_node, nodes, &error);
    if (error)
        cx_log_error(error);
    return source->placement ? 0 : -1;
}

int cortex_node_of(const cortex_source *source, int rank)
{
    bool placed = source->placement && rank >= 0 && rank < source->job->size;
    return placed ? (int)cx_nodes_of(source->placement)[rank] : rank;
}

struct cx_handle *cx_source_open_rank(cortex_source *source, int rank, char **error)
{
    if (!cortex_has_calls(source)) {
        *error = cx_lack_of_calls(source);
        return nullptr;
    }
    struct cx_handle *handle = cx_handle_open(source->job, rank, error);
    if (handle) {
        handle->partial = source->partial;
        cx_use_placement(handle, source->placement);
    }
    return handle;
}

struct cx_handle *cx_open_for_check(cortex_source *source, int rank, struct cx_journal *journal,
                                    char **error)
{
    struct cx_handle *handle = cx_source_open_rank(source, rank, error);

    if (handle) {
        handle->partial = false; /* nothing can be proved of unknown peers */
        handle->quiet = true;
        handle->journal = journal;
    }
    return handle;
}

cortex_dumpi_profile *cortex_open_rank(cortex_source *source, int rank)
{
    struct cx_handle *handle = nullptr;
    char *error = nullptr;

    if (rank != source->only_rank && (rank < 0 || rank >= source->job->size))
        error = cx_text("the trace has no rank %d", rank);
    else
        handle = cx_source_open_rank(source, rank, &error);
    if (error)
        cx_log_error(error);
    return handle ? &handle->public : nullptr;
}
