#include "plain/choice.h"

enum { OFFERS_COMPARED = 64 };

/* Messages do not overtake: this is the oldest of that rank's that fit the receive. */
static struct cx_offer *next_in_line(const struct cx_op *recv, const struct cx_op *send)
{
    return send->account->wider[recv->account->width & CX_ANY_TAG]->offers;
}

/* Whether open receives of another pattern need all the messages that this one is among. */
static bool is_needed_elsewhere(const struct cx_op *recv, const struct cx_op *send)
{
    const struct cx_account *own = recv->account;
    struct cx_account *const *wider = send->account->wider;
    const struct cx_account *others[] = {send->account,
                                         own->width & CX_ANY_SOURCE ? wider[CX_ANY_TAG] : own,
                                         own->width & CX_ANY_TAG ? wider[CX_ANY_SOURCE] : own};

    for (size_t i = 0; i < CX_COUNT(others); i++)
        if (others[i] != own && others[i]->demand > 0 && others[i]->spare <= others[i]->demand)
            return true;
    return false;
}

static bool may_take(const struct cx_op *recv, const struct cx_op *send, bool at_any_cost)
{
    const struct cx_cue *wanted = &recv->cue;

    return (wanted->bytes < 0 || send->cue.bytes <= (wanted->doubt.empty ? 0 : wanted->bytes)) &&
           send->account->spare > 0 &&
           (at_any_cost ||
            (next_in_line(recv, send)->send == send && !is_needed_elsewhere(recv, send)));
}

/* A rank that answers right away has heard from that rank, if it is waiting to be heard. */
static struct cx_offer *question_for(const struct cx_runner *runner, const struct cx_op *recv)
{
    int answered = recv->cue.doubt.answered;
    const struct cx_op *send = answered >= 0 ? cx_obstacle(runner, answered) : nullptr;

    if (!send || send->cue.kind != CX_SEND || send->finished || send->cue.peer != recv->rank ||
        send->account->wider[recv->account->width] != recv->account)
        return nullptr;
    struct cx_offer *offer = next_in_line(recv, send);
    return offer->send == send ? offer : nullptr;
}

/* Otherwise the earliest send wins. */
struct cx_offer *cx_choose(const struct cx_runner *runner, const struct cx_op *recv,
                           bool at_any_cost, bool *is_guess)
{
    struct cx_offer *best = question_for(runner, recv);

    *is_guess = false;
    if (best && may_take(recv, best->send, at_any_cost))
        return best;
    bool doubt = cx_may_get_none(recv);
    int compared = 0;
    best = nullptr;
    for (struct cx_offer *offer = recv->account->offers; offer && compared < OFFERS_COMPARED;
         offer = offer->next[recv->account->width]) {
        const struct cx_op *send = offer->send;
        bool rival = best && best->send->rank != send->rank,
             earlier = !best || (rival && send->cue.time < best->send->cue.time);
        compared += best != nullptr;
        if ((earlier || (rival && !doubt)) && may_take(recv, send, at_any_cost)) {
            doubt |= rival;
            best = earlier ? offer : best;
        }
    }
    *is_guess = best && doubt;
    return best;
}
