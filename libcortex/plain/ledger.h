/* For each rank with a choice of messages: how many the firm receives leave over, how many open
 * receives ask for them, and which are on offer. */
#ifndef CX_PLAIN_LEDGER_H
#define CX_PLAIN_LEDGER_H

#include "plain/cues.h"
#include "support/arena.h"
#include "support/index.h"

#include <sys/param.h>

/* The width of a pattern is the sum of its wildcards. */
enum { CX_ANY_SOURCE = 1, CX_ANY_TAG = 2, CX_WIDTHS = 4 };

/* A send that waits for a receive. It is listed in the account of each width that it fits. */
struct cx_offer {
    struct cx_op *send;
    struct cx_offer *next[CX_WIDTHS], *previous[CX_WIDTHS];
};

/* Of the messages that fit a pattern. */
struct cx_account {
    struct cx_link link;
    int64_t spare;
    int64_t demand;          /* open receives with just this pattern */
    int64_t latest_taker;    /* the highest serial of a receive that has got one */
    struct cx_offer *offers; /* the oldest first */
    int width;
    struct cx_account *wider[CX_WIDTHS]; /* with those wildcards added */

    /* Only with both wildcards: */
    int64_t all_demand; /* of any pattern */
    int64_t claimed;    /* the demand of narrower patterns, as far as each has spare messages */
};

/* A zeroed one is empty. */
struct cx_ledger {
    struct cx_index accounts;
    struct cx_arena memory;
    struct cx_offer *unused;
};

static inline struct cx_pattern cx_pattern_of(int rank, const struct cx_cue *post)
{
    return cx_pattern_for(post->kind == CX_SEND, rank, post->peer, post->comm, post->tag);
}

/* Once all ranks are foreseen. False when memory runs out; the job's spools may have failed too. */
bool cx_draw_up_ledger(struct cx_ledger *ledger, struct cx_foresight *foresight);

/* NULL when memory runs out. */
struct cx_account *cx_account_of(struct cx_ledger *ledger, struct cx_pattern pattern);

void cx_add_demand(struct cx_account *account, int64_t amount);

/* Gives a message to an open receive. Tells whether others are then left without any. */
bool cx_use_up_spare(struct cx_account *account);

/* A receive has got a message of that account, which has no wildcards. */
static inline void cx_note_taker(struct cx_account *account, int64_t serial)
{
    struct cx_account *wider = account->wider[CX_ANY_TAG];

    account->latest_taker = MAX(account->latest_taker, serial);
    wider->latest_taker = MAX(wider->latest_taker, serial);
}

/* The account is that of the send, without wildcards. False when memory runs out. */
bool cx_make_offer(struct cx_ledger *ledger, struct cx_account *account, struct cx_op *send);
void cx_withdraw_offer(struct cx_ledger *ledger, struct cx_account *account,
                       struct cx_offer *offer);

void cx_ledger_free(struct cx_ledger *ledger);

#endif
