#include "plain/foresight.h"

#include "job/team.h"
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

/* ---- One rank's own file ---- */

enum { PEERS_AT_HAND = 64 };

/* Threads would fight over the ranks' counters, so a scout adds up first. */
struct cx_foreseer {
    uint64_t unanswered; /* the note of the wildcard receive that came last */
    int64_t open, received;
    struct sent {
        int peer;
        int64_t count;
    } sent[PEERS_AT_HAND];
};

static void hand_in(struct cx_foresight *foresight, const struct sent *sent)
{
    if (sent->count != 0 && sent->peer < foresight->ranks)
        foresight->by_rank[sent->peer].surplus += sent->count;
}

static void tally(struct cx_handle *handle, const struct cx_note *note, int sign)
{
    struct cx_foreseer *foreseer = handle->plain.foreseer;

    if (note->fate == CX_OPEN) {
        foreseer->open += sign;
    } else if (note->fate == CX_FIRM && !note->sending) {
        foreseer->received += sign;
    } else if (note->fate == CX_FIRM) {
        struct sent *sent = &foreseer->sent[(unsigned)note->peer % PEERS_AT_HAND];
        if (sent->peer != note->peer) {
            hand_in(handle->plain.foresight, sent);
            *sent = (struct sent){note->peer, 0};
        }
        sent->count += sign;
    }
}

static struct cx_spool *notes_of(const struct cx_handle *handle)
{
    return &handle->plain.foresight->by_rank[handle->public.rank].notes;
}

void cx_foresee_post(struct cx_handle *handle, const struct cx_note *note, bool blocking)
{
    struct cx_foreseer *foreseer = handle->plain.foreseer;
    struct cx_note *question = foreseer->unanswered && note->sending
                                   ? cx_spool_find(notes_of(handle), foreseer->unanswered, true)
                                   : NULL;

    if (question)
        question->answered = note->peer;
    foreseer->unanswered = blocking && note->fate == CX_OPEN ? note->key : 0;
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

/* Under the rank's lock. */
static void foresee(struct cx_job *job, int rank)
{
    struct cx_rank_notes *own = &job->foresight->by_rank[rank];

    if (own->foreseen)
        return;
    own->foreseen = true;
    struct cx_foreseer foreseer = {0};
    struct cx_handle *scout = cx_handle_scout(job, rank, &own->failure);
    if (!scout)
        return;
    scout->plain.purpose = CX_FORESEE;
    scout->plain.foresight = job->foresight;
    scout->plain.foreseer = &foreseer;
    for (bool more = cx_prepare(scout, NULL, CORTEX_PLAIN_TRANSLATION); more;)
        more = cx_deliver_records(scout, INT32_MAX, NULL);
    own->failure = cx_scout_failure(scout);
    cx_handle_close(scout);

    own->open += foreseer.open;
    own->surplus -= foreseer.received;
    for (int i = 0; i < PEERS_AT_HAND; i++)
        hand_in(job->foresight, &foreseer.sent[i]);
}

/* ---- All ranks ---- */

static struct cx_foresight *new_foresight(struct cx_job *job, int ranks)
{
    struct cx_foresight *foresight = calloc(1, sizeof *foresight);
    struct cx_rank_notes *by_rank = calloc((size_t)ranks, sizeof *by_rank);

    if (!foresight || !by_rank) {
        free(foresight);
        free(by_rank);
        return NULL;
    }
    for (int rank = 0; rank < ranks; rank++) {
        pthread_mutex_init(&by_rank[rank].lock, NULL);
        by_rank[rank].notes = cx_spool_for(&job->spools, sizeof(struct cx_note), ranks);
    }
    pthread_mutex_init(&foresight->matching, NULL);
    foresight->ranks = ranks;
    foresight->by_rank = by_rank;
    return foresight;
}

/* NULL when memory runs out. */
static struct cx_foresight *foresight_of(struct cx_job *job, int ranks)
{
    pthread_mutex_lock(&job->lock);
    if (!job->foresight)
        job->foresight = new_foresight(job, ranks);
    struct cx_foresight *foresight = job->foresight;
    pthread_mutex_unlock(&job->lock);
    return foresight;
}

static void foresee_if_own(int rank, int thread, void *user)
{
    struct cx_job *job = user;
    pthread_mutex_t *lock = &job->foresight->by_rank[rank].lock;

    (void)thread;
    if (!cx_is_own(job, rank))
        return;
    pthread_mutex_lock(lock);
    foresee(job, rank);
    pthread_mutex_unlock(lock);
}

static void fail(struct cx_foresight *foresight, const char *failure)
{
    if (failure && !foresight->failure)
        foresight->failure = cx_text("%s", failure);
}

static void foresee_own_ranks(struct cx_job *job)
{
    cortex_in_parallel(job->threads, job->size, foresee_if_own, job);
    for (int rank = 0; rank < job->size; rank++)
        fail(job->foresight, job->foresight->by_rank[rank].failure);
}

static void match(struct cx_job *job)
{
    struct cx_foresight *foresight = job->foresight;

    fail(foresight, job->size == 0 ? "this is a lone file" : NULL);
    if (foresight->failure)
        return;
    for (struct cx_rank_notes *rank = foresight->by_rank; rank < foresight->by_rank + job->size;
         rank++)
        rank->has_choices = rank->open > 0 && rank->surplus != 0;
    foresight->failure = cx_match_open_receives(job);
}

static void match_once(struct cx_job *job)
{
    pthread_mutex_lock(&job->foresight->matching);
    if (!job->foresight->matched) {
        foresee_own_ranks(job);
        match(job);
        job->foresight->matched = true;
    }
    pthread_mutex_unlock(&job->foresight->matching);
}

bool cx_read_note(struct cx_foresight *foresight, int rank, uint64_t key, struct cx_note *note)
{
    struct cx_rank_notes *own = &foresight->by_rank[rank];

    pthread_mutex_lock(&own->lock);
    const struct cx_note *kept = cx_spool_find(&own->notes, key, false);
    if (kept)
        *note = *kept;
    pthread_mutex_unlock(&own->lock);
    return kept != NULL;
}

void cx_settle_note(struct cx_foresight *foresight, int rank, uint64_t key, int peer, int tag)
{
    struct cx_rank_notes *own = &foresight->by_rank[rank];

    pthread_mutex_lock(&own->lock);
    struct cx_note *kept = cx_spool_find(&own->notes, key, true);
    if (kept) {
        kept->fate = CX_FIRM;
        kept->peer = peer;
        kept->tag = tag;
    }
    pthread_mutex_unlock(&own->lock);
}

/* ---- A team ---- */

struct counts {
    int64_t rank, open, surplus;
};

static void add_up_on_leader(struct cx_job *job)
{
    struct cx_foresight *foresight = job->foresight;
    struct cx_bytes bytes = {0};

    cx_put_text(&bytes, foresight->failure);
    for (int rank = 0; rank < job->size; rank++) {
        struct counts own = {rank, foresight->by_rank[rank].open, foresight->by_rank[rank].surplus};
        if (own.open != 0 || own.surplus != 0)
            cx_put(&bytes, &own, sizeof own);
    }
    const cortex_parcel *parcels = cx_send(job->team, 0, &bytes);
    for (int member = 1; cx_is_leader(job) && member < job->team->size; member++) {
        cortex_parcel parcel = parcels[member];
        for (fail(foresight, cx_get_text(&parcel)); parcel.size > 0;) {
            const struct counts *more = cx_get(&parcel, sizeof *more);
            foresight->by_rank[more->rank].open += more->open;
            foresight->by_rank[more->rank].surplus += more->surplus;
        }
    }
}

static struct cx_spool *matched_notes(int rank, void *user)
{
    struct cx_job *job = user;
    struct cx_rank_notes *own = &job->foresight->by_rank[rank];

    return !cx_is_leader(job) || (own->has_choices && own->foreseen) ? &own->notes : NULL;
}

void cx_foresee_together(struct cx_job *job)
{
    struct cx_foresight *foresight = foresight_of(job, job->size);
    bool all_settled = true;

    cx_insist(job->team, foresight, "out of memory");
    foresee_own_ranks(job);
    for (int rank = job->first_own; rank < job->end_of_own; rank++)
        all_settled &= job->foresight->by_rank[rank].open == 0;
    if (!cortex_all_agree(job->team, all_settled)) {
        add_up_on_leader(job);
        if (cx_is_leader(job))
            match(job);
        cx_hand_out(job, matched_notes, job);

        struct cx_bytes failure = {0};
        cx_put_text(&failure, job->foresight->failure);
        cortex_parcel leaders = *cx_send(job->team, CX_ALL_MEMBERS, &failure);
        cx_text_free(job->foresight->failure);
        job->foresight->failure = NULL;
        fail(job->foresight, cx_get_text(&leaders));
    }
    job->foresight->matched = true;
}

/* ---- Questions ---- */

static bool look_up(struct cx_handle *handle, struct cx_note *note)
{
    struct cx_rank_notes *own = &handle->plain.foresight->by_rank[handle->public.rank];

    pthread_mutex_lock(&own->lock);
    foresee(handle->job, handle->public.rank);
    const struct cx_note *kept = cx_spool_find(&own->notes, note->key, false);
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

void cx_consult(struct cx_handle *handle, struct cx_note *note)
{
    struct cx_job *job = handle->job;
    struct cx_plain *plain = &handle->plain;

    if (!plain->foresight)
        plain->foresight = foresight_of(job, job->size > 0 ? job->size : handle->public.rank + 1);
    if (!plain->foresight) {
        cx_out_of_memory(handle);
        return;
    }
    bool was_matched = plain->foresight->matched, found = look_up(handle, note);
    bool asks = plain->purpose == CX_DELIVER;
    if (asks && found && note->fate == CX_OPEN && !was_matched) {
        match_once(job);
        look_up(handle, note);
    }
    if (!cx_job_check_spools(handle) || !asks || note->fate != CX_OPEN)
        return;
    if (found)
        give_up_on(handle, note);
    else
        cx_cannot_tell(handle, "a wildcard receive was posted that is not in the trace");
}

void cx_foresight_free(struct cx_foresight *foresight)
{
    if (!foresight)
        return;
    for (int rank = 0; rank < foresight->ranks; rank++) {
        cx_spool_free(&foresight->by_rank[rank].notes);
        cx_text_free(foresight->by_rank[rank].failure);
        pthread_mutex_destroy(&foresight->by_rank[rank].lock);
    }
    pthread_mutex_destroy(&foresight->matching);
    free(foresight->by_rank);
    cx_text_free(foresight->failure);
    free(foresight);
}
