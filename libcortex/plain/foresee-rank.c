/* What one rank's own file settles. */
#include "plain/foresight.h"
#include "stream/dispatch.h"
#include "stream/errors.h"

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

enum { MOST_SINGLES = 32 };
enum { MOST_SUMS = 512, SLOT_BITS = 11, SLOTS = 1 << SLOT_BITS };

/* Programs repeat their patterns, so a scout adds up what it can before it hands that in. */
struct cx_foreseer {
    uint64_t ended; /* the note of the receive that has ended last, */
    int64_t ends;   /* and how many have since the last post to a named rank */

    struct cx_kinds kinds;
    uint64_t latest_record; /* that has posted something */

    /* What has no twin yet, in the current run of such records: */
    int64_t null_sends;
    int single_count;
    uint64_t singles[MOST_SINGLES]; /* the notes of optional receives */

    uint16_t count;
    uint16_t slots[SLOTS]; /* the sums by their hash, counted from 1 */
    struct cx_sum sums[MOST_SUMS];
};

static void hand_in(const struct cx_handle *handle)
{
    struct cx_foresight *foresight = handle->plain.foresight;
    struct cx_foreseer *foreseer = handle->plain.foreseer;

    for (const struct cx_sum *sum = foreseer->sums; sum < foreseer->sums + foreseer->count; sum++) {
        if ((sum->spare == 0 && sum->demand == 0) || sum->pattern.receiver >= foresight->kept.end)
            continue;
        foresight->by_rank[sum->pattern.receiver].surplus += sum->spare;
        foresight->by_rank[sum->pattern.receiver].open += sum->demand;
        cx_spool_append(&foresight->by_rank[handle->public.rank].sums, sum);
    }
    foreseer->count = 0;
    memset(foreseer->slots, 0, sizeof foreseer->slots);
}

static inline struct cx_sum *sum_for(struct cx_foreseer *foreseer, struct cx_pattern pattern)
{
    uint32_t hash = (uint32_t)pattern.source * 0x85ebca6bU +
                    (uint32_t)pattern.receiver * 0xc2b2ae35U + (uint32_t)pattern.tag * 0x9e3779b1U;
    uint16_t *slot;

    for (uint32_t at = hash >> (32 - SLOT_BITS); *(slot = &foreseer->slots[at % SLOTS]); at++)
        if (memcmp(&foreseer->sums[*slot - 1].pattern, &pattern, sizeof pattern) == 0)
            return &foreseer->sums[*slot - 1];
    foreseer->sums[foreseer->count] = (struct cx_sum){.pattern = pattern};
    *slot = ++foreseer->count;
    return &foreseer->sums[*slot - 1];
}

static inline void tally(const struct cx_handle *handle, const struct cx_note *note, int comm,
                         int sign)
{
    if (note->fate == CX_VOID)
        return;
    struct cx_sum *sum =
        sum_for(handle->plain.foreseer,
                cx_pattern_for(note->sending, handle->public.rank, note->peer, comm, note->tag));
    if (note->fate == CX_OPEN && note->optional)
        handle->plain.foreseer->kinds.counts[note->kind] += sign;
    if (note->fate == CX_OPEN)
        sum->demand += sign;
    else
        sum->spare += note->sending ? sign : -sign;
    if (handle->plain.foreseer->count == MOST_SUMS)
        hand_in(handle);
}

static struct cx_spool *notes_of(const struct cx_handle *handle)
{
    return &handle->plain.foresight->by_rank[handle->public.rank].notes;
}

static void tell_of_sequel(struct cx_note *question, const struct cx_note *next)
{
    if (!question || question->fate != CX_OPEN)
        return;
    question->next_peer = next->peer;
    question->depends = next->sending || (next->tag != question->tag && next->tag != CX_ANY &&
                                          question->tag != CX_ANY);
}

static inline struct cx_foreseer *continue_run(const struct cx_handle *handle)
{
    struct cx_foreseer *foreseer = handle->plain.foreseer;

    if (handle->plain.records > foreseer->latest_record + 1)
        foreseer->null_sends = foreseer->single_count = 0;
    foreseer->latest_record = handle->plain.records;
    return foreseer;
}

uint8_t cx_foresee_kind(const struct cx_handle *handle, uint64_t note, int64_t bytes)
{
    struct cx_foreseer *foreseer = continue_run(handle);
    bool has_twin = foreseer->null_sends > 0;

    if (has_twin)
        foreseer->null_sends--;
    else if (foreseer->single_count < MOST_SINGLES)
        foreseer->singles[foreseer->single_count++] = note;
    return cx_kind_of(&foreseer->kinds, (struct cx_kind){handle->call->function, has_twin, bytes});
}

void cx_foresee_null_send(const struct cx_handle *handle)
{
    struct cx_foreseer *foreseer = continue_run(handle);
    struct cx_kinds *kinds = &foreseer->kinds;

    if (foreseer->single_count == 0) {
        foreseer->null_sends++;
        return;
    }
    struct cx_note *twin =
        cx_spool_find(notes_of(handle), foreseer->singles[--foreseer->single_count], true);
    if (!twin || !twin->kind)
        return;
    struct cx_kind kind = kinds->items[twin->kind];
    kind.has_twin = true;
    kinds->counts[twin->kind]--;
    twin->kind = cx_kind_of(kinds, kind);
    kinds->counts[twin->kind]++;
}

/* A server may post its next wildcard before it answers. */
void cx_foresee_post(struct cx_handle *handle, const struct cx_note *note, int comm, bool blocking)
{
    struct cx_foreseer *foreseer = continue_run(handle);

    if (foreseer->ends == 1 && note->peer >= 0)
        tell_of_sequel(cx_spool_find(notes_of(handle), foreseer->ended, true), note);
    if (blocking || note->peer >= 0)
        foreseer->ends = 0;
    tally(handle, note, comm, 1);
    if (note->key)
        cx_spool_append(notes_of(handle), note);
    if (blocking && note->fate == CX_OPEN) {
        foreseer->ended = note->key;
        foreseer->ends = 1;
    }
}

void cx_foresee_end(struct cx_handle *handle, const struct cx_request *request,
                    const dumpi_status *status)
{
    struct cx_note *note = status || request->cancelling
                               ? cx_spool_find(notes_of(handle), request->note, true)
                               : nullptr;

    handle->plain.foreseer->ended = request->note;
    handle->plain.foreseer->ends++;
    if (!note)
        return;
    tally(handle, note, request->route.comm, -1);
    if (request->cancelling && status && status->cancelled) {
        note->fate = CX_VOID;
    } else if (request->cancelling && !status && !note->sending) {
        note->fate = CX_OPEN; /* a send goes out: MPICH and Open MPI do not cancel sends */
        note->optional = true;
    } else if (status && note->fate == CX_OPEN) {
        cx_apply_status(note, &request->route, status, true);
    }
    tally(handle, note, request->route.comm, 1);
}

void cx_foresee_rank(struct cx_job *job, int rank)
{
    struct cx_rank_notes *own = &job->foresight->by_rank[rank];

    if (own->foreseen)
        return;
    own->foreseen = true;
    struct cx_foreseer foreseer;
    memset(&foreseer, 0, offsetof(struct cx_foreseer, sums));
    struct cx_handle *scout = cx_as_scout(cx_handle_open(job, rank, &own->failure));
    if (!scout)
        return;
    scout->plain.purpose = CX_FORESEE;
    scout->plain.foresight = job->foresight;
    scout->plain.foreseer = &foreseer;
    scout->plain.wall = UINT64_MAX; /* so that no call has time left over to account for */
    for (bool more = cx_prepare(scout, nullptr, CORTEX_PLAIN_TRANSLATION); more;)
        more = cx_deliver_records(scout, INT32_MAX, nullptr);
    hand_in(scout);
    if (foreseer.kinds.used > 0 && (own->kinds = malloc(sizeof *own->kinds)))
        *own->kinds = foreseer.kinds;
    else if (foreseer.kinds.used > 0)
        cx_out_of_memory(scout);
    own->failure = cx_scout_failure(scout);
    cx_handle_close(scout);
}
