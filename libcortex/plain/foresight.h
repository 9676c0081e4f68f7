/* What is not known yet when a message is posted: whom a wildcard will match, whether a source
 * of -1 is a wildcard or MPICH's null peer, and whether a request will be cancelled.
 *
 * Such a message has a note. First a scout reads the rank's own file, and settles notes from the
 * statuses that come later. If one is still open when it is needed, scouts read all files and add
 * up their posts. The matcher then pairs open receives with the sends that no other takes. */
#ifndef CX_PLAIN_FORESIGHT_H
#define CX_PLAIN_FORESIGHT_H

#include "job/job.h"
#include "plain/kinds.h"
#include "stream/handle.h"

enum cx_fate {
    CX_FIRM, /* the message exists, with this peer and tag */
    CX_VOID, /* there is none */
    CX_OPEN,
    CX_CHOSEN /* by the matcher, which may think again until it has ended */
};

struct cx_note {
    uint64_t key;
    int peer, tag; /* a world rank and a recorded tag; -1 for any */
    int next_peer; /* the rank that the first post after the end of this receive names, or -1 */
    uint8_t fate;
    uint8_t kind; /* if optional: see kinds.h */
    bool sending : 1;
    bool depends : 1;                 /* that post is a send, or has another tag */
    bool optional : 1;                /* if open: there may be no message */
    bool empty : 1;                   /* if open: a message would have no bytes */
    bool any_source : 1, any_tag : 1; /* if chosen: what it was before */
};

enum { CX_ANY = -1 };

/* The source and the tag may be CX_ANY. */
struct cx_pattern {
    int source, receiver, comm, tag;
};

static inline struct cx_pattern cx_pattern_for(bool sending, int rank, int peer, int comm, int tag)
{
    return (struct cx_pattern){sending ? rank : peer, sending ? peer : rank, comm, tag};
}

/* Of some of a rank's posts that have one pattern. */
struct cx_sum {
    uint64_t key; /* none is needed */
    struct cx_pattern pattern;
    int64_t spare;  /* firm sends, less firm receives */
    int64_t demand; /* open receives */
};

struct cx_rank_notes {
    pthread_mutex_t lock; /* of the next four; it may be held while the job's is taken */
    struct cx_spool notes, sums;
    bool foreseen;
    char *failure; /* of its file */

    _Atomic int64_t open;
    _Atomic int64_t surplus; /* firm sends to the rank, less its firm receives */
    struct cx_kinds *kinds;  /* of its optional receives, from its scout; NULL if it has none */

    /* Once all ranks are foreseen: */
    int64_t shortage;    /* how many more open receives it has than messages for them */
    bool has_choices;    /* it has both */
    unsigned null_kinds; /* the likeliest, before the matcher runs; or 0 */
};

struct cx_foresight {
    struct cx_kept_ranks kept;
    struct cx_rank_notes *by_rank;
    pthread_mutex_t matching; /* it may be held while a rank's is taken */
    atomic_bool matched;
    char *failure;    /* why open notes cannot be matched */
    bool is_unpaired; /* the chosen ones cannot all be right */
};

/* The key for message `position` of the current record. Never 0. */
static inline uint64_t cx_note_key(const struct cx_plain *plain, int position)
{
    return plain->records << 20 | (uint64_t)position;
}

enum { CX_MOST_STARTS = 1 << 20 };

/* Settles an open note as far as a status can. */
void cx_apply_status(struct cx_note *note, const struct cx_route *route, const dumpi_status *status,
                     bool nonblocking);

/* Replaces a note, which holds a message as posted, with what becomes of it. It stays open only
 * for scouts and partial streams. */
void cx_consult(struct cx_handle *handle, struct cx_note *note, bool blocking);

/* The matcher has threads of its own. One that read other ranks meanwhile would slow it down, and
 * then have none left to read beside the rank that waits for it. */
void cx_await_matching(struct cx_job *job);

/* For the scout that foresees: the kind of an optional receive, */
uint8_t cx_foresee_kind(const struct cx_handle *handle, uint64_t note, int64_t bytes);

/* a send to nobody, */
void cx_foresee_null_send(const struct cx_handle *handle);

/* any message as it is posted, */
void cx_foresee_post(struct cx_handle *handle, const struct cx_note *note, int comm, bool blocking);

/* and the end of a request that has a note. `status` may be NULL. */
void cx_foresee_end(struct cx_handle *handle, const struct cx_request *request,
                    const dumpi_status *status);

/* What the matcher has found for an open note. */
struct cx_match {
    uint64_t note;
    int peer, tag;
};

void cx_settle_notes(struct cx_foresight *foresight, int rank, const struct cx_match *matches,
                     size_t count);

/* Settles all notes now, as a team has to. Each member foresees its own ranks. If a receive has a
 * choice of messages, the leader reads all ranks to match them. */
void cx_foresee_together(struct cx_job *job);

void cx_foresight_free(struct cx_foresight *foresight);

/* ---- The stages of all that ---- */

/* The job's, made when a rank first needs it. NULL when memory runs out. */
struct cx_foresight *cx_foresight_of(struct cx_job *job, int rank);

/* Reads a rank's file, unless that has been done. Under the rank's lock. */
void cx_foresee_rank(struct cx_job *job, int rank);
void cx_foresee_own_ranks(struct cx_job *job);

/* Runs the matcher, once the counts of all ranks are in. */
void cx_match_foreseen(struct cx_job *job);

/* Keeps a copy of the first failure. NULL is none. */
void cx_foresight_fail(struct cx_foresight *foresight, const char *failure);

#endif
