/* What one rank's own file settles. */
#include "plain/foresight.h"
#include "stream/dispatch.h"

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

enum { PEERS_AT_HAND = 64 };

/* Threads would fight over the ranks' counters, so a scout adds up first. */
struct cx_foreseer {
    struct cx_note
        unanswered; /* a wildcard receive that came last, and is not among the notes yet */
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

static void file_question(struct cx_handle *handle, int answered)
{
    struct cx_note *question = &handle->plain.foreseer->unanswered;

    question->answered = answered;
    if (question->key)
        cx_spool_append(notes_of(handle), question);
    question->key = 0;
}

void cx_foresee_post(struct cx_handle *handle, const struct cx_note *note, bool blocking)
{
    file_question(handle, note->sending ? note->peer : -1);
    tally(handle, note, 1);
    if (blocking && note->fate == CX_OPEN)
        handle->plain.foreseer->unanswered = *note;
    else if (note->key)
        cx_spool_append(notes_of(handle), note);
}

void cx_foresee_end(struct cx_handle *handle, const struct cx_request *request,
                    const dumpi_status *status)
{
    struct cx_note *note = status || request->cancelling
                               ? cx_spool_find(notes_of(handle), request->note, true)
                               : nullptr;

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

void cx_foresee_rank(struct cx_job *job, int rank)
{
    struct cx_rank_notes *own = &job->foresight->by_rank[rank];

    if (own->foreseen)
        return;
    own->foreseen = true;
    struct cx_foreseer foreseer = {};
    struct cx_handle *scout = cx_handle_scout(job, rank, &own->failure);
    if (!scout)
        return;
    scout->plain.purpose = CX_FORESEE;
    scout->plain.foresight = job->foresight;
    scout->plain.foreseer = &foreseer;
    scout->plain.wall = UINT64_MAX; /* so that no call has time left over to account for */
    for (bool more = cx_prepare(scout, nullptr, CORTEX_PLAIN_TRANSLATION); more;)
        more = cx_deliver_records(scout, INT32_MAX, nullptr);
    file_question(scout, -1);
    own->failure = cx_scout_failure(scout);
    cx_handle_close(scout);

    own->open += foreseer.open;
    own->surplus -= foreseer.received;
    for (int i = 0; i < PEERS_AT_HAND; i++)
        hand_in(job->foresight, &foreseer.sent[i]);
}
