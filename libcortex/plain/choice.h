/* Which of the messages that are on offer a receive takes. */
#ifndef CX_PLAIN_CHOICE_H
#define CX_PLAIN_CHOICE_H

#include "plain/ledger.h"
#include "plain/runner.h"
#include "plain/tactics.h"

static inline bool cx_is_open(const struct cx_op *op)
{
    return op->cue.doubt.note != 0;
}

/* Whether an open receive that holds up its rank is to be taken for one from nobody. */
bool cx_would_give_up(const struct cx_op *recv, struct cx_taste taste);

/* Each gives up more than the one before. */
enum cx_urgency {
    CX_FIRM_ONLY, /* open receives wait */
    CX_IF_SURE,   /* those wait for which a better message may yet come */
    CX_CAREFULLY,
    CX_AGAINST_WHIMS,
    CX_AT_ANY_COST /* out of order too, and what other receives need */
};

struct cx_choice {
    struct cx_offer *offer; /* NULL if none will do */
    bool is_early;          /* a better one may yet come */
    bool is_guess;          /* the real run may have gone otherwise, even if none does */
};

/* For an open receive, while no rank can go on. */
struct cx_choice cx_choose(const struct cx_runner *runner, const struct cx_op *recv,
                           struct cx_taste taste, enum cx_urgency urgency);

/* Whether MPI could have given the send to the receive, after those that have been given. */
bool cx_keeps_order(const struct cx_op *recv, const struct cx_op *send);

#endif
