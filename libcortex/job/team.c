#include "job/team.h"

const cortex_parcel *cortex_tell(cortex_team *team, int member, const void *data, size_t size)
{
    for (int i = 0; i < team->size; i++)
        team->out[i] = (cortex_parcel){data, member == i || member == CX_ALL_MEMBERS ? size : 0};
    team->exchange(team);
    return team->in;
}

const cortex_parcel *cortex_tell_all(cortex_team *team, const void *data, size_t size)
{
    return cortex_tell(team, CX_ALL_MEMBERS, data, size);
}

bool cortex_all_agree(cortex_team *team, bool so)
{
    const cortex_parcel *objections = team ? cortex_tell_all(team, "!", !so) : nullptr;

    for (int i = 0; team && i < team->size; i++)
        so &= objections[i].size == 0;
    return so;
}

void cx_insist(cortex_team *team, bool well, const char *message)
{
    if (well)
        return;
    cortex_log(CORTEX_LOG_ERROR, "%s", message);
    team->give_up(team);
}

const cortex_parcel *cx_send(cortex_team *team, int member, struct cx_bytes *bytes)
{
    cx_insist(team, !bytes->exhausted, "out of memory");
    cortex_tell(team, member, bytes->items, bytes->count);
    free(bytes->items);
    *bytes = (struct cx_bytes){};
    return team->in;
}

struct heading {
    int64_t rank, records;
};

static void pack_spool(cortex_team *team, struct cx_bytes *bytes, int rank, struct cx_spool *spool)
{
    struct heading heading = {rank, (int64_t)cx_spool_count(spool)};

    cx_put(bytes, &heading, sizeof heading);
    for (size_t i = 0; i < (size_t)heading.records; i++) {
        const void *record = cx_spool_at(spool, i);
        cx_insist(team, record, cx_cannot_keep_notes);
        cx_put(bytes, record, spool->record_size);
    }
}

void cx_hand_out(struct cx_job *job, struct cx_spool *(*spool_of)(int rank, void *user), void *user)
{
    cortex_team *team = job->team;
    struct cx_bytes bytes = {};

    for (int member = 1; member < team->size; member++) {
        int end = cx_is_leader(job) ? cx_first_rank_of(member + 1, team->size, job->size) : 0;
        for (int rank = cx_first_rank_of(member, team->size, job->size); rank < end; rank++)
            if (spool_of(rank, user))
                pack_spool(team, &bytes, rank, spool_of(rank, user));
        for (cortex_parcel parcel = *cx_send(team, member, &bytes); parcel.size > 0;) {
            const struct heading *heading = cx_get(&parcel, sizeof *heading);
            struct cx_spool *spool = spool_of((int)heading->rank, user);
            cx_spool_clear(spool);
            for (int64_t i = 0; i < heading->records; i++)
                cx_insist(team, cx_spool_append(spool, cx_get(&parcel, spool->record_size)),
                          cx_cannot_keep_notes);
        }
    }
}
