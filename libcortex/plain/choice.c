#include "plain/choice.h"

/* A receive looks further for a send that it likes. */
enum { OFFERS_COMPARED = 64, OFFERS_SEARCHED = 4096 };

enum { WAITS_SEARCHED = 4 };

/* Bits of a whim. */
enum { RESIGNED = 1, SELFISH = 2 };

/* Of that rank's messages that fit the receive. They do not overtake each other. */
static const struct cx_account *line_of(const struct cx_op *recv, const struct cx_op *send)
{
    return send->account->wider[recv->account->width & CX_ANY_TAG];
}

bool cx_keeps_order(const struct cx_op *recv, const struct cx_op *send)
{
    const struct cx_account *line = line_of(recv, send);

    return line->offers->send == send && line->latest_taker < recv->serial;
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
    return own->claimed >= own->spare;
}

static bool may_take(const struct cx_op *recv, const struct cx_op *send, struct cx_taste taste,
                     enum cx_urgency urgency)
{
    const struct cx_cue *wanted = &recv->cue;

    return (wanted->bytes < 0 || send->cue.bytes <= (wanted->doubt.empty ? 0 : wanted->bytes)) &&
           send->account->spare > 0 &&
           (urgency == CX_AT_ANY_COST ||
            (cx_keeps_order(recv, send) &&
             (taste.whim & SELFISH || !is_needed_elsewhere(recv, send))));
}

/* Whether an open receive can do without a message, and there are too few for its pattern. */
static bool may_get_none(const struct cx_op *recv)
{
    const struct cx_account *own = recv->account;

    return recv->cue.doubt.optional && own->demand + own->claimed > own->spare;
}

/* On a whim, it is enough that there are too few on the communicator. */
bool cx_would_give_up(const struct cx_op *recv, struct cx_taste taste)
{
    const struct cx_account *all = recv->account->wider[CX_WIDTHS - 1];

    if (!taste.whim)
        return may_get_none(recv);
    return taste.whim & RESIGNED && recv->cue.doubt.optional && all->all_demand > all->spare;
}

/* A rank that answers right away, or asks for more, has heard from that rank, if it is waiting to
 * be heard. */
static struct cx_offer *question_for(const struct cx_runner *runner, const struct cx_op *recv,
                                     struct cx_taste taste)
{
    const struct cx_doubt *doubt = &recv->cue.doubt;

    if (doubt->next_peer < 0 || !(doubt->depends || taste.habits & CX_READS_ON))
        return nullptr;
    const struct cx_running_rank *asker = &runner->ranks[doubt->next_peer];
    size_t end = MIN(asker->awaited.count, asker->arrived + WAITS_SEARCHED);
    for (size_t i = asker->arrived; i < end; i++) {
        const struct cx_op *send = asker->awaited.items[i];
        if (send->cue.kind == CX_SEND && !send->finished && send->cue.peer == recv->rank &&
            send->account->wider[recv->account->width] == recv->account &&
            line_of(recv, send)->offers->send == send)
            return line_of(recv, send)->offers;
    }
    return nullptr;
}

/* How much the receive would like a send. Below 0, it would rather have another. */
static int64_t liking(const struct cx_op *recv, const struct cx_op *send, struct cx_taste taste)
{
    if (taste.whim) {
        uint32_t mixed = (taste.whim ^ (uint32_t)send->rank) * 0x9e3779b1U;
        return (int64_t)((mixed ^ mixed >> 15) * 0x85ebca6bU) - UINT32_MAX / 4;
    }
    if (taste.habits & CX_FILLS_BUFFER && send->cue.bytes < recv->cue.bytes)
        return -1;
    return -(taste.habits & CX_READS_ON && recv->cue.doubt.next_peer >= 0 &&
             recv->cue.doubt.next_peer != send->rank);
}

static bool is_better(const struct cx_op *recv, const struct cx_op *send, const struct cx_op *other,
                      struct cx_taste taste)
{
    int64_t lead = liking(recv, send, taste) - liking(recv, other, taste);

    return lead != 0 ? lead > 0 : send->cue.time < other->cue.time;
}

/* Otherwise the earliest send wins, among those that the receive likes best. */
struct cx_choice cx_choose(const struct cx_runner *runner, const struct cx_op *recv,
                           struct cx_taste taste, enum cx_urgency urgency)
{
    struct cx_offer *best = taste.whim ? nullptr : question_for(runner, recv, taste);

    if (best && may_take(recv, best->send, taste, urgency))
        return (struct cx_choice){.offer = best};
    bool doubt = may_get_none(recv);
    int compared = 0, enough = OFFERS_COMPARED;
    best = nullptr;
    for (struct cx_offer *offer = recv->account->offers; offer && compared < enough;
         offer = offer->next[recv->account->width]) {
        const struct cx_op *send = offer->send;
        bool rival = best && best->send->rank != send->rank,
             better = !best || (rival && is_better(recv, send, best->send, taste));
        compared += best != nullptr;
        if ((better || (rival && !doubt)) && may_take(recv, send, taste, urgency)) {
            doubt |= rival;
            best = better ? offer : best;
            enough = liking(recv, best->send, taste) < 0 ? OFFERS_SEARCHED : OFFERS_COMPARED;
        }
    }
    if (!best || (taste.whim && urgency < CX_AGAINST_WHIMS && liking(recv, best->send, taste) < 0))
        return (struct cx_choice){};
    bool others_have_some = recv->account->spare > line_of(recv, best->send)->spare;
    return (struct cx_choice){best, doubt || others_have_some, doubt};
}
