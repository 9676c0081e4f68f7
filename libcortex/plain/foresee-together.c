/* Foresight in a team of processes. */
#include "job/team.h"
#include "plain/foresight.h"
#include "support/text.h"

struct counts {
    int64_t rank, open, surplus;
};

static void add_up_on_leader(struct cx_job *job)
{
    struct cx_foresight *foresight = job->foresight;
    struct cx_bytes bytes = {};

    cx_put_text(&bytes, foresight->failure);
    for (int rank = 0; rank < job->size; rank++) {
        struct counts own = {rank, foresight->by_rank[rank].open, foresight->by_rank[rank].surplus};
        if (own.open != 0 || own.surplus != 0)
            cx_put(&bytes, &own, sizeof own);
    }
    const cortex_parcel *parcels = cx_send(job->team, 0, &bytes);
    for (int member = 1; cx_is_leader(job) && member < job->team->size; member++) {
        cortex_parcel parcel = parcels[member];
        for (cx_foresight_fail(foresight, cx_get_text(&parcel)); parcel.size > 0;) {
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

    return !cx_is_leader(job) || (own->has_choices && own->foreseen) ? &own->notes : nullptr;
}

void cx_foresee_together(struct cx_job *job)
{
    struct cx_foresight *foresight = cx_foresight_of(job, 0);
    bool all_settled = true;

    cx_insist(job->team, foresight, "out of memory");
    cx_foresee_own_ranks(job);
    for (int rank = job->first_own; rank < job->end_of_own; rank++)
        all_settled &= job->foresight->by_rank[rank].open == 0;
    if (!cortex_all_agree(job->team, all_settled)) {
        add_up_on_leader(job);
        if (cx_is_leader(job))
            cx_match_foreseen(job);
        cx_hand_out(job, matched_notes, job);

        struct cx_bytes failure = {};
        cx_put_text(&failure, job->foresight->failure);
        cortex_parcel leaders = *cx_send(job->team, CX_ALL_MEMBERS, &failure);
        cx_text_free(job->foresight->failure);
        job->foresight->failure = nullptr;
        cx_foresight_fail(job->foresight, cx_get_text(&leaders));
        foresight->is_unpaired = !cortex_all_agree(job->team, !foresight->is_unpaired);
    }
    job->foresight->matched = true;
}
