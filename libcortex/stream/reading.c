/* Reading a source: its profile, and then its ranks one after another. */
#include "job/job.h"
#include "plain/foresight.h"
#include "stream/delivery.h"
#include "stream/dispatch.h"
#include "stream/errors.h"
#include "stream/source.h"

enum { RECORDS_BETWEEN_PROGRESS = 1 << 14 };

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
    char *error = nullptr;
    struct cx_handle *handle = cx_source_open_rank(source, rank, &error);
    bool tolerated = source->partial && cortex_has_calls(source);

    if (!handle) {
        cx_journal_add(&source->journal,
                       (struct cx_remark){rank, tolerated ? CORTEX_LOG_NOTICE : CORTEX_LOG_ERROR,
                                          .ends_rank = true, .text = error});
        return nullptr;
    }
    handle->journal = &source->journal;
    handle->folds_repeats = source->folds_repeats;
    if (translation == source->itineraries.translation && !handle->partial)
        handle->plain.recorder = cx_recorder_new(&source->itineraries, rank);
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
    cx_await_matching(source->job);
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
    source->reading = (struct cx_reading){};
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
        cx_log_error(cx_lack_of_calls(source));
        result = -1;
    }
    reading->at_calls = result == 0 && cortex_has_calls(source) && asks_for_calls(callbacks);
    if (result > 0 || reading->at_calls)
        return 1;
    *reading = (struct cx_reading){};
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
        reading->handle = nullptr;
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
