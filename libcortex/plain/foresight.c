#include "plain/foresight.h"

#include "job/team.h"
#include "plain/pairing.h"
#include "stream/errors.h"
#include "support/text.h"

/* ---- All ranks ---- */

static struct cx_foresight *new_foresight(struct cx_job *job, struct cx_kept_ranks kept)
{
    struct cx_foresight *foresight = calloc(1, sizeof *foresight);
    struct cx_rank_notes *by_rank = calloc((size_t)kept.end, sizeof *by_rank);

    if (!foresight || !by_rank) {
        free(foresight);
        free(by_rank);
        return nullptr;
    }
    for (int rank = kept.first; rank < kept.end; rank++) {
        pthread_mutex_init(&by_rank[rank].lock, nullptr);
        by_rank[rank].notes = cx_spool_for(&job->spools, sizeof(struct cx_note), kept.end);
        by_rank[rank].sums = cx_spool_for(&job->spools, sizeof(struct cx_sum), kept.end);
    }
    pthread_mutex_init(&foresight->matching, nullptr);
    foresight->kept = kept;
    foresight->by_rank = by_rank;
    return foresight;
}

struct cx_foresight *cx_foresight_of(struct cx_job *job, int rank)
{
    pthread_mutex_lock(&job->lock);
    if (!job->foresight)
        job->foresight = new_foresight(job, cx_kept_ranks(job, rank));
    struct cx_foresight *foresight = job->foresight;
    pthread_mutex_unlock(&job->lock);
    return foresight;
}

static void foresee(int rank, int, void *user)
{
    struct cx_job *job = user;
    pthread_mutex_t *lock = &job->foresight->by_rank[rank].lock;

    pthread_mutex_lock(lock);
    cx_foresee_rank(job, rank);
    pthread_mutex_unlock(lock);
}

static void foresee_if_own(int rank, int thread, void *job)
{
    if (cx_is_own(job, rank))
        foresee(rank, thread, job);
}

void cx_foresight_fail(struct cx_foresight *foresight, const char *failure)
{
    if (failure && !foresight->failure)
        foresight->failure = cx_text("%s", failure);
}

static void foresee_ranks(struct cx_job *job, cortex_task *task)
{
    cortex_in_parallel(job->threads, job->size, task, job);
    for (int rank = 0; rank < job->size; rank++)
        cx_foresight_fail(job->foresight, job->foresight->by_rank[rank].failure);
}

void cx_foresee_own_ranks(struct cx_job *job)
{
    foresee_ranks(job, foresee_if_own);
}

void cx_match_foreseen(struct cx_job *job)
{
    struct cx_foresight *foresight = job->foresight;
    bool choices = false;

    cx_foresight_fail(foresight, job->size == 0 ? "this is a lone file" : nullptr);
    if (foresight->failure)
        return;
    for (struct cx_rank_notes *rank = foresight->by_rank; rank < foresight->by_rank + job->size;
         rank++) {
        rank->shortage = rank->open - rank->surplus;
        choices |= rank->has_choices = rank->open > 0 && rank->surplus != 0;
    }
    if (choices && job->team)
        foresee_ranks(job, foresee);
    if (choices && !foresight->failure)
        foresight->failure = cx_pair_open_receives(job);
}

static void match_once(struct cx_job *job)
{
    pthread_mutex_lock(&job->foresight->matching);
    if (!job->foresight->matched) {
        cx_foresee_own_ranks(job);
        cx_match_foreseen(job);
        job->foresight->matched = true;
    }
    pthread_mutex_unlock(&job->foresight->matching);
}

void cx_await_matching(struct cx_job *job)
{
    pthread_mutex_lock(&job->lock);
    struct cx_foresight *foresight = job->foresight;
    pthread_mutex_unlock(&job->lock);

    if (foresight && !foresight->matched) {
        pthread_mutex_lock(&foresight->matching);
        pthread_mutex_unlock(&foresight->matching);
    }
}

void cx_settle_notes(struct cx_foresight *foresight, int rank, const struct cx_match *matches,
                     size_t count)
{
    struct cx_rank_notes *own = &foresight->by_rank[rank];

    pthread_mutex_lock(&own->lock);
    for (const struct cx_match *match = matches; match < matches + count; match++) {
        struct cx_note *kept = cx_spool_find(&own->notes, match->note, true);
        if (kept) {
            kept->fate = CX_CHOSEN;
            kept->any_source = kept->peer == CX_ANY;
            kept->any_tag = kept->tag == CX_ANY;
            kept->peer = match->peer;
            kept->tag = match->tag;
        }
    }
    pthread_mutex_unlock(&own->lock);
}

/* ---- Questions ---- */

/* The matcher takes back what an earlier attempt has chosen. */
static const struct cx_note *reopen(struct cx_spool *notes, uint64_t key)
{
    struct cx_note *kept = cx_spool_find(notes, key, true);

    if (kept) {
        kept->fate = CX_OPEN;
        kept->peer = kept->any_source ? CX_ANY : kept->peer;
        kept->tag = kept->any_tag ? CX_ANY : kept->tag;
    }
    return kept;
}

static bool look_up(struct cx_handle *handle, struct cx_note *note)
{
    struct cx_rank_notes *own = &handle->plain.foresight->by_rank[handle->public.rank];

    pthread_mutex_lock(&own->lock);
    cx_foresee_rank(handle->job, handle->public.rank);
    const struct cx_note *kept = cx_spool_find(&own->notes, note->key, false);
    if (kept && kept->fate == CX_CHOSEN && handle->plain.purpose == CX_MATCH)
        kept = reopen(&own->notes, note->key);
    /* A translator may have posted something else than was recorded. */
    bool found =
        kept && kept->sending == note->sending && (note->fate != CX_FIRM || kept->fate != CX_FIRM);
    if (found)
        *note = *kept;
    pthread_mutex_unlock(&own->lock);
    return found;
}

static void give_up_on(struct cx_handle *handle, struct cx_note *note)
{
    const char *failure = handle->plain.foresight->failure;

    if (failure)
        cx_cannot_tell(handle,
                       "no status says what this receive matched, and the other ranks' files are "
                       "needed to find out, but %s",
                       failure);
    else if (note->optional)
        note->fate = CX_VOID;
    else
        cx_cannot_tell(handle,
                       "no status says what this receive matched, and no recorded send fits it");
}

/* The check is quiet. It goes on, to name the culprits. */
static void accept_choice(struct cx_handle *handle, struct cx_note *note)
{
    if (!handle->quiet && handle->plain.foresight->is_unpaired)
        cx_cannot_tell(handle, "no status says what this receive matched, and the best guesses "
                               "do not run; the check shows where they fail");
    note->fate = CX_FIRM;
}

void cx_consult(struct cx_handle *handle, struct cx_note *note, bool blocking)
{
    struct cx_job *job = handle->job;
    struct cx_plain *plain = &handle->plain;

    if (!plain->foresight)
        plain->foresight = cx_foresight_of(job, handle->public.rank);
    if (!plain->foresight) {
        cx_out_of_memory(handle);
        return;
    }
    bool asks = plain->purpose == CX_DELIVER;
    if (asks && blocking && !plain->foresight->matched) /* no later status can settle it */
        match_once(job);
    bool was_matched = plain->foresight->matched, found = look_up(handle, note);
    if (asks && found && (note->fate == CX_OPEN || note->fate == CX_CHOSEN) && !was_matched) {
        match_once(job);
        look_up(handle, note);
    }
    if (note->fate == CX_CHOSEN)
        accept_choice(handle, note);
    if (!cx_job_check_spools(handle) || !asks || note->fate != CX_OPEN)
        return;
    const char *failure = plain->foresight->by_rank[handle->public.rank].failure;
    if (found)
        give_up_on(handle, note);
    else if (failure)
        cx_cannot_tell(handle, "the file cannot be read ahead: %s", failure);
    else
        cx_cannot_tell(handle, "a wildcard receive was posted that is not in the trace");
}

void cx_foresight_free(struct cx_foresight *foresight)
{
    if (!foresight)
        return;
    for (int rank = foresight->kept.first; rank < foresight->kept.end; rank++) {
        cx_spool_free(&foresight->by_rank[rank].notes);
        cx_spool_free(&foresight->by_rank[rank].sums);
        free(foresight->by_rank[rank].kinds);
        cx_text_free(foresight->by_rank[rank].failure);
        pthread_mutex_destroy(&foresight->by_rank[rank].lock);
    }
    pthread_mutex_destroy(&foresight->matching);
    free(foresight->by_rank);
    cx_text_free(foresight->failure);
    free(foresight);
}
