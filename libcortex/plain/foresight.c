#include "plain/foresight.h"

#include "plain/match.h"
#include "stream/dispatch.h"
#include "stream/errors.h"
#include "support/text.h"

void cx_apply_status(struct cx_note *note, const struct cx_route *route, const dumpi_status *status,
                     bool nonblocking)
{
    bool any_source = note->peer == DUMPI_ANY_SOURCE, any_tag = note->tag == DUMPI_ANY_TAG;

    if (status->source < 0 || status->source >= route->size) {
        if (any_source && status->source < 0)
            note->fate = CX_VOID;
        return;
    }
    /* MPICH leaves the status of a nonblocking receive from nobody all zero. */
    bool blank =
        any_source && nonblocking && status->source == 0 && status->tag == 0 && status->bytes == 0;
    int peer = cx_world_rank(route, status->source);
    if (blank && !any_tag && note->tag != 0) {
        note->fate = CX_VOID;
    } else if ((any_source || peer == note->peer) &&
               (any_tag || status->tag == note->tag || status->tag < 0)) {
        note->peer = peer;
        note->tag = status->tag < 0 ? note->tag : status->tag; /* old files have no tag here */
        note->optional = note->empty = blank;
        note->fate = blank || note->tag == DUMPI_ANY_TAG ? CX_OPEN : CX_FIRM;
    }
}

static void tally(struct cx_handle *handle, const struct cx_note *note, int sign)
{
    struct cx_foresight *foresight = handle->job->foresight;
    struct cx_rank_notes *own = &foresight->by_rank[handle->public.rank];

    if (note->fate == CX_OPEN)
        own->open += sign;
    else if (note->fate == CX_FIRM && !note->sending)
        own->surplus -= sign;
    else if (note->fate == CX_FIRM && note->peer < foresight->ranks)
        foresight->by_rank[note->peer].surplus += sign;
}

static struct cx_spool *notes_of(const struct cx_handle *handle)
{
    return &handle->job->foresight->by_rank[handle->public.rank].notes;
}

void cx_foresee_post(struct cx_handle *handle, const struct cx_note *note, bool blocking)
{
    struct cx_plain *plain = &handle->plain;
    struct cx_note *question = plain->unanswered && note->sending
                                   ? cx_spool_find(notes_of(handle), plain->unanswered, true)
                                   : NULL;

    if (question)
        question->answered = note->peer;
    plain->unanswered = blocking && note->fate == CX_OPEN ? note->key : 0;
    tally(handle, note, 1);
    if (note->key)
        cx_spool_append(notes_of(handle), note);
}

void cx_foresee_end(struct cx_handle *handle, const struct cx_request *request,
                    const dumpi_status *status)
{
    struct cx_note *note =
        status || request->cancelling ? cx_spool_find(notes_of(handle), request->note, true) : NULL;

    if (!note)
        return;
    tally(handle, note, -1);
    if (request->cancelling && status && status->cancelled) {
        note->fate = CX_VOID;
    } else if (request->cancelling && !status && !note->sending) {
        note->fate = CX_OPEN; /* a send goes out: MPICH and Open MPI do not cancel sends */
        note->optional = true;
    } else if (status && note->fate == CX_OPEN) {
        cx_apply_status(note, &request->route, status, true);
    }
    tally(handle, note, 1);
}

static void foresee(struct cx_job *job, int rank)
{
    struct cx_foresight *foresight = job->foresight;
    char *error = NULL;

    if (foresight->by_rank[rank].foreseen)
        return;
    foresight->by_rank[rank].foreseen = true;
    struct cx_handle *scout = cx_handle_scout(job, rank, &error);
    if (scout) {
        scout->plain.purpose = CX_FORESEE;
        for (bool more = cx_prepare(scout, NULL, CORTEX_PLAIN_TRANSLATION); more;)
            more = cx_deliver_records(scout, INT32_MAX, NULL);
        error = cx_scout_failure(scout);
    }
    cx_handle_close(scout);
    if (foresight->failure)
        cx_text_free(error);
    else
        foresight->failure = error;
}

static void match(struct cx_job *job)
{
    struct cx_foresight *foresight = job->foresight;

    if (foresight->matched)
        return;
    foresight->matched = true;
    if (job->size == 0 && !foresight->failure)
        foresight->failure = cx_text("this is a lone file");
    for (int rank = 0; rank < foresight->ranks && !foresight->failure; rank++)
        foresee(job, rank);
    if (!foresight->failure)
        foresight->failure = cx_match_open_receives(job);
}

static void create(struct cx_handle *handle)
{
    struct cx_job *job = handle->job;
    int ranks = job->size > 0 ? job->size : handle->public.rank + 1;
    struct cx_foresight *foresight = calloc(1, sizeof *foresight);
    struct cx_rank_notes *by_rank = calloc((size_t)ranks, sizeof *by_rank);

    if (!foresight || !by_rank) {
        free(foresight);
        free(by_rank);
        cx_out_of_memory(handle);
        return;
    }
    for (int rank = 0; rank < ranks; rank++)
        by_rank[rank].notes =
            (struct cx_spool){.file = &job->spools, .record_size = sizeof(struct cx_note)};
    *foresight = (struct cx_foresight){.ranks = ranks, .by_rank = by_rank};
    job->foresight = foresight;
}

static bool look_up(struct cx_handle *handle, struct cx_note *note)
{
    const struct cx_note *kept = cx_spool_find(notes_of(handle), note->key, false);

    /* A translator may have posted something else than was recorded. */
    if (!kept || kept->sending != note->sending || (note->fate == CX_FIRM && kept->fate == CX_FIRM))
        return false;
    *note = *kept;
    return true;
}

static void settle_open(struct cx_handle *handle, struct cx_note *note)
{
    const struct cx_foresight *foresight = handle->job->foresight;

    if (!foresight->matched) {
        match(handle->job);
        look_up(handle, note);
    }
    if (note->fate != CX_OPEN)
        return;
    if (foresight->failure)
        cx_cannot_tell(handle,
                       "no status says what this receive matched, and the other ranks' files are "
                       "needed to find out, but %s",
                       foresight->failure);
    else if (note->optional)
        note->fate = CX_VOID;
    else
        cx_cannot_tell(handle,
                       "no status says what this receive matched, and no recorded send fits it");
}

void cx_consult(struct cx_handle *handle, struct cx_note *note)
{
    struct cx_job *job = handle->job;

    pthread_mutex_lock(&job->lock);
    if (!job->foresight)
        create(handle);
    if (job->foresight) {
        foresee(job, handle->public.rank);
        bool found = look_up(handle, note);
        if (note->fate == CX_OPEN && handle->plain.purpose == CX_DELIVER) {
            if (found)
                settle_open(handle, note);
            else
                cx_cannot_tell(handle, "a wildcard receive was posted that is not in the trace");
        }
        cx_job_check_spools(handle);
    }
    pthread_mutex_unlock(&job->lock);
}

void cx_foresight_free(struct cx_foresight *foresight)
{
    if (!foresight)
        return;
    for (int rank = 0; rank < foresight->ranks; rank++)
        cx_spool_free(&foresight->by_rank[rank].notes);
    free(foresight->by_rank);
    cx_text_free(foresight->failure);
    free(foresight);
}
