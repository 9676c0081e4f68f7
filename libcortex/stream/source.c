/* Reading the ranks of a run, one after another. */
#include "stream/source.h"

#include "job/placement.h"
#include "job/survey.h"
#include "job/team.h"
#include "plain/foresight.h"
#include "stream/delivery.h"
#include "stream/dispatch.h"
#include "stream/errors.h"
#include "stream/filter.h"
#include "support/text.h"

#include <ctype.h>

enum { RECORDS_BETWEEN_PROGRESS = 1 << 14 };

cortex_source *cx_source_new(struct cx_run *run, int only_rank)
{
    struct cx_job *job = cx_job_new(run, run->size);
    cortex_source *source = job ? calloc(1, sizeof *source) : NULL;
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
    return NULL;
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
    return source->job->run->methods->open_rank != NULL;
}

static char *lack_of_calls(const cortex_source *source)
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

    return run->methods->part_path ? run->methods->part_path(run, (size_t)index) : NULL;
}

bool cortex_join(cortex_source *source, const cortex_source *other)
{
    struct cx_run *run = source->job->run;

    source->job->files.count = 0; /* to be listed again */
    return run->methods == other->job->run->methods && run->methods->join &&
           run->methods->join(run, other->job->run);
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
                                              : lack_of_calls(source));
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
    char *error = NULL;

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

static bool parse_rank(const char **text, int *rank)
{
    char *end;

    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return false;
    long number = strtol(*text, &end, 10);
    *rank = number < INT32_MAX ? (int)number : INT32_MAX;
    *text = end + strspn(end, " ");
    return true;
}

static bool parse_range(const char **text, struct cx_rank_range *range)
{
    if (!parse_rank(text, &range->first))
        return false;
    range->last = range->first;
    if (**text == '-' && (++*text, !parse_rank(text, &range->last)))
        return false;
    return range->first <= range->last && (**text == ',' || **text == '\0');
}

static int by_first_rank(const void *a, const void *b)
{
    return ((const struct cx_rank_range *)a)->first - ((const struct cx_rank_range *)b)->first;
}

static void merge_ranges(cortex_source *source)
{
    struct cx_rank_range *kept = source->selected.items;

    qsort(kept, source->selected.count, sizeof *kept, by_first_rank);
    CX_EACH (range, source->selected) {
        if (range->first > kept->last)
            *++kept = *range;
        else if (range->last > kept->last)
            kept->last = range->last;
    }
    source->selected.count = (size_t)(kept - source->selected.items) + 1;
}

static char *append_ranges(cortex_source *source, const char *list)
{
    int only = source->only_rank, size = source->job->size;
    struct cx_rank_range range;

    for (const char *text = list;; text++) {
        if (!parse_range(&text, &range))
            return cx_text("'%s' is not a list of ranks such as 0-3,7", list);
        if (only >= 0 && (range.first != only || range.last != only))
            return cx_text("the file holds rank %d alone; name the whole trace for others", only);
        if (only < 0 && size > 0 && range.last >= size)
            return cx_text("there is no rank %d: the trace has ranks 0 to %d", range.last,
                           size - 1);
        if (!CX_APPEND(source->selected, range))
            return cx_text("out of memory");
        if (!*text)
            return NULL;
    }
}

int cortex_select_ranks(cortex_source *source, const char *list)
{
    size_t before = source->selected.count;
    char *error = append_ranges(source, list);

    if (error) {
        source->selected.count = before;
        cx_log_error(error);
        return -1;
    }
    source->selected.count -= before;
    memmove(source->selected.items, source->selected.items + before,
            source->selected.count * sizeof *source->selected.items);
    merge_ranges(source);
    return 0;
}

int cortex_next_selected(const cortex_source *source, int rank)
{
    const struct cx_rank_range *ranges = source->selected.items;
    size_t low = 0;

    for (size_t high = source->selected.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (ranges[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low == source->selected.count ? -1 : rank > ranges[low].first ? rank : ranges[low].first;
}

bool cortex_is_selected(const cortex_source *source, int rank)
{
    return rank >= 0 && cortex_next_selected(source, rank) == rank;
}

struct cx_handle *cx_source_open_rank(cortex_source *source, int rank, char **error)
{
    if (!cortex_has_calls(source)) {
        *error = lack_of_calls(source);
        return NULL;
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
    struct cx_handle *handle = NULL;
    char *error = NULL;

    if (rank != source->only_rank && (rank < 0 || rank >= source->job->size))
        error = cx_text("the trace has no rank %d", rank);
    else
        handle = cx_source_open_rank(source, rank, &error);
    if (error)
        cx_log_error(error);
    return handle ? &handle->public : NULL;
}

static void pass_rank(cortex_source *source)
{
    struct cx_reading *reading = &source->reading;

    reading->ranks_done++;
    if (reading->rank++ == source->selected.items[reading->range].last &&
        ++reading->range < source->selected.count)
        reading->rank = source->selected.items[reading->range].first;
}

/* NULL if the rank cannot be opened. */
static struct cx_handle *begin_rank(cortex_source *source, int rank,
                                    const cortex_callbacks *callbacks,
                                    const libundumpi_callbacks *translation, void *user)
{
    char *error = NULL;
    struct cx_handle *handle = cx_source_open_rank(source, rank, &error);
    bool tolerated = source->partial && cortex_has_calls(source);

    if (!handle) {
        cx_journal_add(&source->journal,
                       (struct cx_remark){rank, tolerated ? CORTEX_LOG_NOTICE : CORTEX_LOG_ERROR,
                                          .ends_rank = true, .text = error});
        return NULL;
    }
    handle->journal = &source->journal;
    handle->folds_repeats = source->folds_repeats;
    if (cx_prepare(handle, &callbacks->mpi, translation) && callbacks->on_rank_begin)
        callbacks->on_rank_begin(&handle->public, user);
    return handle;
}

static void end_rank(struct cx_handle *handle, const cortex_callbacks *callbacks, void *user)
{
    if (callbacks->on_rank_end && handle->tables)
        callbacks->on_rank_end(&handle->public, user);
    cx_handle_close(handle);
}

void cortex_read_rank(cortex_source *source, int rank, const cortex_callbacks *callbacks,
                      const libundumpi_callbacks *translation, void *user)
{
    struct cx_handle *handle = begin_rank(source, rank, callbacks, translation, user);

    if (!handle)
        return;
    while (handle->tables && cx_deliver_records(handle, RECORDS_BETWEEN_PROGRESS, user))
        if (callbacks->on_progress)
            callbacks->on_progress(handle->calls->methods->progress(handle->calls), user);
    end_rank(handle, callbacks, user);
}

int cortex_end_ranks(cortex_source *source, bool quietly)
{
    cortex_team *team = source->job->team;

    if (team)
        cx_journal_gather(&source->journal);
    return cortex_all_agree(team, cx_journal_close(&source->journal, quietly)) ? 0 : -1;
}

static int end_reading(cortex_source *source)
{
    source->reading = (struct cx_reading){0};
    return cx_journal_close(&source->journal, false) ? 0 : -1;
}

static double part_done(const cortex_source *source)
{
    const struct cx_handle *handle = source->reading.handle;
    int ranks = 0;

    CX_EACH (range, source->selected)
        ranks += range->last - range->first + 1;
    return (source->reading.ranks_done +
            (handle ? handle->calls->methods->progress(handle->calls) : 0)) /
           ranks;
}

static bool asks_for_calls(const cortex_callbacks *callbacks)
{
    static const libundumpi_callbacks none;

    return !cx_asks_for_profile(callbacks) || callbacks->on_rank_begin || callbacks->on_rank_end ||
           memcmp(&callbacks->mpi, &none, sizeof none) != 0;
}

/* What comes before the calls. Returns as cortex_step does, with 1 also if calls are to follow. */
static int deliver_profile(cortex_source *source, const cortex_callbacks *callbacks, void *user,
                           bool singly)
{
    struct cx_reading *reading = &source->reading;
    int result = 0;

    if (cx_asks_for_profile(callbacks)) {
        result = cx_deliver_profile(&reading->profile, source, callbacks, user, singly);
    } else if (!cortex_has_calls(source)) {
        cx_log_error(lack_of_calls(source));
        result = -1;
    }
    reading->at_calls = result == 0 && cortex_has_calls(source) && asks_for_calls(callbacks);
    if (result > 0 || reading->at_calls)
        return 1;
    *reading = (struct cx_reading){0};
    return result;
}

/* One move of a reading: the profile is delivered, a rank begins or ends, or its calls come. */
static int proceed(cortex_source *source, const cortex_callbacks *callbacks,
                   const libundumpi_callbacks *translation, void *user, bool singly)
{
    struct cx_reading *reading = &source->reading;

    if (!reading->under_way)
        *reading = (struct cx_reading){.under_way = true, .rank = source->selected.items[0].first};
    if (!reading->at_calls)
        return deliver_profile(source, callbacks, user, singly);
    struct cx_handle *handle = reading->handle;
    if (!handle && (reading->stopped || reading->range == source->selected.count))
        return end_reading(source);
    if (!handle) {
        reading->handle = begin_rank(source, reading->rank, callbacks, translation, user);
    } else if (!handle->public.active && !handle->queue.first) {
        end_rank(handle, callbacks, user);
        reading->handle = NULL;
    } else if (singly) {
        cx_deliver_one(handle, user);
    } else {
        cx_deliver_records(handle, RECORDS_BETWEEN_PROGRESS, user);
    }
    if (!reading->handle)
        pass_rank(source);
    if (source->journal.remarks.count > 0)
        cx_journal_say(&source->journal);
    return 1;
}

int cortex_step(cortex_source *source, const cortex_callbacks *callbacks,
                const libundumpi_callbacks *translation, void *user)
{
    return proceed(source, callbacks, translation, user, true);
}

int cortex_read(cortex_source *source, const cortex_callbacks *callbacks,
                const libundumpi_callbacks *translation, void *user)
{
    int result;

    while ((result = proceed(source, callbacks, translation, user, false)) > 0)
        if (callbacks->on_progress)
            callbacks->on_progress(part_done(source), user);
    return result;
}

void cortex_stop(cortex_source *source)
{
    source->reading.stopped = true;
    if (source->reading.profile)
        source->reading.profile->over = source->reading.profile->stopped = true;
    if (source->reading.handle)
        source->reading.handle->public.active = 0;
}
