/* The inside of the survey.
 *
 * A guest follows an excerpt of each rank's file. At a call that needs other ranks it waits, until
 * all members of the communicator have come. Then the meeting is settled, and each goes on. */
#ifndef CX_JOB_MEETING_H
#define CX_JOB_MEETING_H

#include "job/excerpts.h"
#include "stream/handle.h"
#include "support/arena.h"

/* What is kept for a rank, under the index of the record. */
struct cx_comm_answer {
    uint64_t key;
    struct cx_comm_facts facts;
};

struct cx_block_answer {
    uint64_t key; /* from cx_block_key */
    int64_t count, size;
};

static inline uint64_t cx_block_key(int64_t index, bool sending, int remote_rank)
{
    return ((uint64_t)index * 2 + sending) * CX_MOST_RANKS + (uint64_t)remote_rank;
}

struct cx_answers {
    pthread_mutex_t lock; /* of the spools, once the survey is over */
    struct cx_spool comms, blocks;
    const char *failure; /* why they end early, or NULL */
};

struct cx_survey {
    struct cx_kept_ranks kept;
    struct cx_answers *answers;
    struct cx_arena reasons;
    const char *first_failure; /* of any rank's file */
    bool exhausted;
};

struct cx_guest {
    int rank;
    bool gone;
    struct cx_extract extract;
    struct cx_comms comms;
    const char *failure;                       /* why it went early */
    CX_VECTOR(const struct cx_group *) groups; /* by number */

    /* While it waits: */
    struct cx_meeting *meeting;
    const struct cx_comm *comm;
    dumpi_comm child; /* the number that the call gives out */
    struct cx_comm_facts made;
};

struct cx_meeting {
    struct cx_entry entry;
    struct cx_meeting_key {
        int64_t comm, ordinal, first_member;
    } key;
    dumpi_function function;
    int expected;
    bool confused; /* the ranks made different calls */
    CX_VECTOR(struct cx_guest *) guests;
    struct cx_guest *leader; /* of MPI_Intercomm_create, */
    int remote_leader;       /* and the world rank that it turns to */
};

struct cx_surveyor {
    struct cx_job *job;
    struct cx_survey *survey;
    struct cx_handle *scout; /* without a file; it stands in for one guest after another */
    struct cx_guest *guests;
    struct cx_excerpt *excerpts; /* by rank */
    CX_VECTOR(struct cx_guest *) runnable;
    CX_VECTOR(int) dry; /* the ranks whose excerpts have run dry */
    struct cx_table meetings;
    struct cx_meeting *last_joined; /* or NULL */
    struct cx_table children;       /* communicators that some members have yet to come for */
    struct cx_child *last_served;   /* or NULL */
    int last_number, last_context;
};

/* As cx_comm_get. */
struct cx_comm *cx_guest_comm(struct cx_surveyor *surveyor, struct cx_guest *guest,
                              dumpi_comm number);

/* Follows a call of CORTEX_ROLE_GROUP. */
void cx_guest_make_group(struct cx_surveyor *surveyor, struct cx_guest *guest,
                         const struct cx_call *call);

/* Fills in `made` for the guests of a constructor. `absence` is NULL if all members are there, or
 * else says why not. `partner` is the other half of an MPI_Intercomm_create. */
void cx_settle_constructor(struct cx_surveyor *surveyor, struct cx_meeting *meeting,
                           struct cx_meeting *partner, const char *absence);

#endif
