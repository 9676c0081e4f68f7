#include "plain/proof.h"

#include "job/job.h"
#include "plain/foresight.h"
#include "stream/dispatch.h"
#include "support/text.h"

struct proof {
    cortex_source *source;
    struct cx_tables tables;
    struct cx_journal journal;
    atomic_bool cannot_record;
};

static void record_rank(int place, int, void *user)
{
    struct proof *proof = user;
    struct cx_itineraries *all = &proof->source->itineraries;
    struct cx_itinerary *itinerary = &all->ranks[place];
    char *error = nullptr;

    if (itinerary->last_page || proof->cannot_record)
        return;
    cx_await_matching(proof->source->job);
    struct cx_handle *handle =
        cx_open_for_check(proof->source, all->first_rank + place, &proof->journal, &error);
    if (handle) {
        handle->folds_repeats = true;
        handle->plain.recorder = cx_recorder_new(all, handle->public.rank);
        cx_use_tables(handle, &proof->tables);
        while (cx_deliver_records(handle, INT32_MAX, nullptr))
            continue;
    }
    if (!itinerary->last_page)
        proof->cannot_record = true;
    cx_handle_close(handle);
    cx_text_free(error);
}

static bool record_ranks(struct proof *proof, const libundumpi_callbacks *translation)
{
    struct cx_job *job = proof->source->job;
    struct cx_itineraries *all = &proof->source->itineraries;

    cx_fill_tables(&proof->tables, nullptr, translation);
    if (!proof->tables.plain || job->size == 0 ||
        ((!all->ranks || all->translation != translation) &&
         !cx_itineraries_start(all, job, translation)))
        return false;
    cortex_in_parallel(job->threads, all->rank_count, record_rank, proof);
    return !proof->cannot_record;
}

/* A round costs each share a parcel for every other, which its ranks have to outweigh. */
static int most_shares(int ranks)
{
    enum { SMALLEST_SHARE = 1024 };
    int shares = ranks / SMALLEST_SHARE;

    while ((int64_t)shares * shares > ranks)
        shares--;
    return shares;
}

static int at_most(int most, int number)
{
    return number < most ? number : most;
}

/* Acts need not talk to each other, so they are the better way where there are enough. */
static enum cx_outcome rehearse(cortex_source *source, int64_t *messages)
{
    const struct cx_job *job = source->job;

    if (job->team)
        return cx_rehearse_in_shares(source, 1, messages);
    int acts = at_most(job->threads, cx_most_acts(source)),
        shares = at_most(job->threads, most_shares(job->size));
    if (shares >= 2 * acts) {
        enum cx_outcome outcome = cx_rehearse_in_shares(source, shares, messages);
        if (outcome != CX_GIVEN_UP || !cx_restart_sent_sizes(source))
            return outcome;
    }
    return cx_rehearse_in_acts(source, acts, messages);
}

bool cx_prove(cortex_source *source, const libundumpi_callbacks *translation, int64_t *messages)
{
    struct cx_job *job = source->job;
    struct proof proof = {source, .journal.job = job};
    bool proved = cortex_all_agree(job->team, record_ranks(&proof, translation)) &&
                  rehearse(source, messages) == CX_PROVED;

    cx_itineraries_free(&source->itineraries);
    if (proved && job->team)
        cx_journal_gather(&proof.journal);
    cx_journal_close(&proof.journal, !proved);
    return proved;
}

void cortex_prepare_check(cortex_source *source, const libundumpi_callbacks *translation)
{
    cx_itineraries_start(&source->itineraries, source->job, translation);
}
