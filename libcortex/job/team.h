/* What processes that share a job do together. */
#ifndef CX_JOB_TEAM_H
#define CX_JOB_TEAM_H

#include "job/job.h"
#include "support/bytes.h"

/* A member's share goes from its first rank to the next member's. */
static inline int cx_first_rank_of(int member, int members, int ranks)
{
    return (int)(((int64_t)member * ranks + members - 1) / members);
}

static inline int cx_owner_of(int rank, int members, int ranks)
{
    return (int)((int64_t)rank * members / ranks);
}

/* These two hold for a job that is not shared, too. */
static inline bool cx_is_leader(const struct cx_job *job)
{
    return !job->team || job->team->member == 0;
}

static inline bool cx_is_own(const struct cx_job *job, int rank)
{
    return rank >= job->first_own && rank < job->end_of_own;
}

/* Ends the team with that message unless all is `well`. */
void cx_insist(cortex_team *team, bool well, const char *message);

enum { CX_ALL_MEMBERS = -1 };

/* An exchange, as cortex_tell or cortex_tell_all. It frees the bytes. */
const cortex_parcel *cx_send(cortex_team *team, int member, struct cx_bytes *bytes);

/* Replaces ranks' spools on their owners with the leader's. `spool_of` may give NULL there, to
 * leave a rank out. */
void cx_hand_out(struct cx_job *job, struct cx_spool *(*spool_of)(int rank, void *user),
                 void *user);

#endif
