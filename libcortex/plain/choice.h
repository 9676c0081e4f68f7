/* Which of the messages that are on offer a receive takes. */
#ifndef CX_PLAIN_CHOICE_H
#define CX_PLAIN_CHOICE_H

#include "plain/ledger.h"
#include "plain/runner.h"

static inline bool cx_is_open(const struct cx_op *op)
{
    return op->cue.doubt.note != 0;
}

/* Whether an open receive can do without a message, and there are too few for its pattern. */
static inline bool cx_may_get_none(const struct cx_op *recv)
{
    return recv->cue.doubt.optional && recv->account->demand > recv->account->spare;
}

/* For an open receive, while no rank can go on. NULL if none will do. `*is_guess` tells whether the
 * real run may have gone otherwise. */
struct cx_offer *cx_choose(const struct cx_runner *runner, const struct cx_op *recv,
                           bool at_any_cost, bool *is_guess);

#endif
