/* Follows the itineraries of some ranks side by side, with every send a rendezvous. It only finds
 * out whether all is well, and is several times as fast as a runner, which can say what is not. */
#ifndef CX_PLAIN_REHEARSAL_H
#define CX_PLAIN_REHEARSAL_H

#include "plain/itinerary.h"
#include "plain/sent-sizes.h"
#include "plain/terms.h"
#include "support/arena.h"
#include "support/index.h"

/* A message, or the terms that a member of a collective shows to its neighbour. */
struct cx_post {
    int rank, peer;
    int tag; /* of terms: the communicator */
    bool sending, shows_terms;
    struct cx_terms terms; /* of a message: only `bytes` */
};

/* Its owner sets the first three members. */
struct cx_rehearsal {
    struct cx_itineraries *itineraries;
    struct cx_sent_sizes *sizes; /* may be NULL */

    /* A rank here has posted to one elsewhere, whose rehearsal needs to know. */
    void (*cross)(struct cx_rehearsal *rehearsal, const struct cx_post *post);

    int64_t messages; /* that ranks here have posted receives for */
    bool has_slack;   /* a receive has had more room than its message needs */
    bool in_doubt;    /* something is wrong, or memory has run out */

    int64_t end_scene;
    int first_rank, ranks_here;
    struct cx_player *players;

    /* Ranks run in waves, and each wakes those of the next. These are places in `players`. */
    CX_VECTOR(int) wave, woken;
    bool *is_woken;

    int64_t seats_taken;
    struct cx_index channels;
    struct cx_arena memory;
    struct cx_posting *spare;
};

/* Takes all that was posted before that scene to have met its partner. */
void cx_rehearsal_start(struct cx_rehearsal *rehearsal, int first_rank, int end_rank,
                        int64_t scene);

/* Lets ranks go on until each is blocked, has ended, or has come to `end_scene`. */
void cx_rehearse(struct cx_rehearsal *rehearsal, int64_t end_scene);

/* Takes what has crossed over from elsewhere. */
void cx_rehearse_arrival(struct cx_rehearsal *rehearsal, const struct cx_post *post);

/* Whether every post has met its partner, so that no rank is blocked either. */
static inline bool cx_all_have_met(const struct cx_rehearsal *rehearsal)
{
    return rehearsal->channels.count == 0 && rehearsal->seats_taken == 0;
}

void cx_rehearsal_free(struct cx_rehearsal *rehearsal);

#endif
