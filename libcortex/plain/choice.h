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

/* For an open receive, while no rank can go on. NULL if none will do. `*is_guess` tells whether the
 * real run may have gone otherwise. */
struct cx_offer *cx_choose(const struct cx_runner *runner, const struct cx_op *recv,
                           struct cx_taste taste, bool at_any_cost, bool *is_guess);

/* Whether MPI could have given the send to the receive, after those that have been given. */
bool cx_keeps_order(const struct cx_op *recv, const struct cx_op *send);

#endif
