/* The trace does not say what an open receive matched, so this finds a pairing that MPI allows and
 * that runs. Only spare messages are given out: those that the firm receives leave over. The ranks
 * run until none can go on, so that each choice is made among as many sends as possible. */
#include "plain/match.h"

#include "plain/ledger.h"
#include "plain/runner.h"
#include "support/text.h"

#include <inttypes.h>

enum { OFFERS_COMPARED = 64 };

/* MPI's two queues, for a rank that has open receives and spare messages. */
struct mailbox {
    bool has_choices, changed;
    struct cx_op_list posted, offered;
};

struct matcher {
    struct cx_runner runner;
    struct mailbox *mailboxes;
    CX_VECTOR(int) changed;
    struct cx_ledger ledger;
    int64_t guesses;
};

static struct mailbox *mailbox_of(struct matcher *matcher, const struct cx_op *op)
{
    return &matcher->mailboxes[op->cue.kind == CX_SEND ? op->cue.peer : op->rank];
}

static bool is_open(const struct cx_op *op)
{
    return op->cue.doubt.note != 0;
}

/* Whether there are too few messages for its pattern, and it can do without. */
static bool may_get_none(const struct cx_op *recv)
{
    return recv->cue.doubt.optional && recv->account->demand > recv->account->spare;
}

/* ---- Choosing ---- */

static bool fits(const struct cx_op *recv, const struct cx_op *send)
{
    return recv->cue.comm == send->cue.comm &&
           (recv->cue.peer == CX_ANY || recv->cue.peer == send->rank) &&
           (recv->cue.tag == CX_ANY || recv->cue.tag == send->cue.tag);
}

/* Whether open receives of another pattern need all the messages that this one is among. */
static bool is_needed_elsewhere(const struct cx_op *recv, const struct cx_op *send)
{
    const struct cx_account *own = recv->account;
    const struct cx_account *others[] = {send->account,
                                         recv->cue.peer == CX_ANY ? send->account->any_tag : own,
                                         recv->cue.tag == CX_ANY ? send->account->any_source : own};

    for (size_t i = 0; i < CX_COUNT(others); i++)
        if (others[i] != own && others[i]->demand > 0 && others[i]->spare <= others[i]->demand)
            return true;
    return false;
}

static bool may_take(const struct cx_op *recv, const struct cx_op *send, bool at_any_cost)
{
    return (recv->cue.bytes < 0 ||
            send->cue.bytes <= (recv->cue.doubt.empty ? 0 : recv->cue.bytes)) &&
           send->account->spare > 0 && (at_any_cost || !is_needed_elsewhere(recv, send));
}

/* A rank that answers right away has heard from that rank, if it is waiting to be heard. */
static struct cx_op *question_for(struct matcher *matcher, const struct cx_op *recv)
{
    int answered = recv->cue.doubt.answered;
    struct cx_op *send = answered >= 0 ? cx_obstacle(&matcher->runner, answered) : NULL;

    if (!send || send->cue.kind != CX_SEND || send->finished || send->cue.peer != recv->rank ||
        !fits(recv, send))
        return NULL;
    /* Messages do not overtake, and a rank's sends are offered one after another. */
    return send->previous && send->previous->rank == send->rank ? NULL : send;
}

/* Otherwise the earliest send wins. */
static struct cx_op *choose(struct matcher *matcher, const struct cx_op *recv, bool at_any_cost)
{
    struct cx_op *best = question_for(matcher, recv);

    if (best && may_take(recv, best, at_any_cost))
        return best;
    bool doubt = may_get_none(recv);
    int compared = 0;
    best = NULL;
    for (struct cx_op *send = mailbox_of(matcher, recv)->offered.first;
         send && compared < OFFERS_COMPARED; send = send->next) {
        bool rival = best && best->rank != send->rank,
             earlier = !best || (rival && send->cue.time < best->cue.time);
        compared += best != NULL;
        if (!fits(recv, send) || !(earlier || (rival && !doubt)) ||
            !may_take(recv, send, at_any_cost))
            continue;
        doubt |= rival;
        best = earlier ? send : best;
    }
    matcher->guesses += best && doubt;
    return best;
}

static void mark_changed(struct matcher *matcher, struct mailbox *mailbox)
{
    if (!mailbox->changed)
        matcher->changed.items[matcher->changed.count++] = (int)(mailbox - matcher->mailboxes);
    mailbox->changed = true;
}

/* `send` is NULL if the receive gets no message. */
static void conclude(struct matcher *matcher, struct cx_op *recv, struct cx_op *send)
{
    if (is_open(recv))
        recv->account->demand--;
    if (is_open(recv) && send) {
        if (!cx_prompter_settle(matcher->runner.prompter, recv->rank,
                                (struct cx_match){recv->cue.doubt.note, send->rank, send->cue.tag}))
            cx_runner_out_of_memory(&matcher->runner);
        cx_add_spare(send->account, -1);
    }
    if (send) {
        cx_remove_op(&mailbox_of(matcher, recv)->offered, send);
        cx_settle(&matcher->runner, send);
    }
    cx_remove_op(&mailbox_of(matcher, recv)->posted, recv);
    cx_settle(&matcher->runner, recv);
}

enum effort { FIRM_ONLY, CAREFULLY, AT_ANY_COST };

/* Goes through a rank's receives in the order of their posting. */
static bool serve(struct matcher *matcher, struct mailbox *mailbox, enum effort effort)
{
    bool served = false;

    for (struct cx_op *recv = mailbox->posted.first, *next;
         recv && !(is_open(recv) && effort == FIRM_ONLY); recv = next) {
        struct cx_op *send =
            is_open(recv) ? choose(matcher, recv, effort == AT_ANY_COST) : mailbox->offered.first;
        while (send && !fits(recv, send))
            send = send->next;
        next = recv->next;
        if (send || (is_open(recv) && recv->account->spare <= 0)) {
            conclude(matcher, recv, send);
            served = true;
        }
    }
    return served;
}

static bool serve_changed(struct matcher *matcher, enum effort effort)
{
    size_t kept = 0;
    bool served = false;

    CX_EACH (rank, matcher->changed) {
        struct mailbox *mailbox = &matcher->mailboxes[*rank];
        bool progress = serve(matcher, mailbox, effort);
        mailbox->changed = mailbox->posted.first && (progress || effort == FIRM_ONLY);
        if (mailbox->changed)
            matcher->changed.items[kept++] = *rank;
        served |= progress;
    }
    matcher->changed.count = kept;
    return served;
}

static bool serve_at_any_cost(struct matcher *matcher)
{
    for (int rank = 0; rank < matcher->runner.job->size; rank++) {
        if (serve(matcher, &matcher->mailboxes[rank], AT_ANY_COST)) {
            mark_changed(matcher, &matcher->mailboxes[rank]);
            return true;
        }
    }
    return false;
}

/* Where there are too few messages for a pattern, some receives were from nobody: first the
 * earliest one that holds up its rank. */
static bool give_up_a_receive(struct matcher *matcher)
{
    struct cx_op *earliest = NULL;

    for (int rank = 0; rank < matcher->runner.job->size; rank++) {
        struct cx_op *op = cx_obstacle(&matcher->runner, rank);
        if (op && is_open(op) && (!earliest || op->cue.time < earliest->cue.time) &&
            may_get_none(op))
            earliest = op;
    }
    if (earliest)
        conclude(matcher, earliest, NULL);
    return earliest != NULL;
}

/* Lets all ranks go on that wait for an operation of that kind. */
static bool release(struct cx_runner *runner, enum cx_cue_kind kind, bool synchronous)
{
    for (int rank = 0; rank < runner->job->size; rank++) {
        struct cx_op *op = cx_obstacle(runner, rank);
        if (op && op->cue.kind == kind && (synchronous || !op->cue.synchronous))
            cx_finish(runner, op);
    }
    return runner->runnable.count > 0;
}

/* From the most certain to the least. The last two only happen in a trace that cannot run. */
static void unblock(struct cx_runner *runner)
{
    struct matcher *matcher = (struct matcher *)runner;

    (void)(serve_changed(matcher, FIRM_ONLY) || serve_changed(matcher, CAREFULLY) ||
           give_up_a_receive(matcher) || release(runner, CX_SEND, false) ||
           serve_at_any_cost(matcher) || release(runner, CX_COLLECTIVE, true) ||
           release(runner, CX_SEND, true) || release(runner, CX_RECV, true));
}

static void post(struct cx_runner *runner, struct cx_op *op)
{
    struct matcher *matcher = (struct matcher *)runner;
    struct mailbox *mailbox = mailbox_of(matcher, op);
    struct cx_op *other;

    if (mailbox->has_choices) {
        if (!(op->account = cx_account_of(&matcher->ledger, cx_pattern_of(op->rank, &op->cue)))) {
            cx_runner_out_of_memory(runner);
            return;
        }
        cx_append_op(op->cue.kind == CX_SEND ? &mailbox->offered : &mailbox->posted, op);
        mark_changed(matcher, mailbox);
    } else if (is_open(op)) {
        cx_settle(runner, op);
    } else if ((other = cx_match_in_order(runner, op))) {
        cx_settle(runner, other);
        cx_settle(runner, op);
    }
}

static struct cx_handle *open_rank(void *job, int rank, char **failure)
{
    struct cx_handle *scout = cx_handle_scout(job, rank, failure);

    if (scout)
        scout->plain.purpose = CX_MATCH;
    return scout;
}

static char *run(struct matcher *matcher, struct cx_job *job)
{
    /* A correct program runs even if every collective holds all its ranks. */
    static const struct cx_policy policy = {post, .collectives_block = true, .unblock = unblock};
    struct cx_cue_source source = {open_rank, .user = job};

    cx_cue_source_translate(&source, CORTEX_PLAIN_TRANSLATION);
    char *failure = cx_draw_up_ledger(&matcher->ledger, &source, job);
    if (failure)
        return failure;
    matcher->runner = (struct cx_runner){&policy, &source, .job = job};
    cx_run(&matcher->runner);
    cx_runner_free(&matcher->runner);
    return matcher->runner.failure;
}

char *cx_match_open_receives(struct cx_job *job)
{
    struct matcher matcher = {.mailboxes = calloc((size_t)job->size, sizeof *matcher.mailboxes)};
    bool has_room = matcher.mailboxes && CX_RESERVE(matcher.changed, (size_t)job->size);
    bool choices = false;

    for (int rank = 0; has_room && rank < job->size; rank++) {
        matcher.mailboxes[rank].has_choices = job->foresight->by_rank[rank].has_choices;
        choices |= matcher.mailboxes[rank].has_choices;
    }
    char *failure = !has_room ? cx_text("out of memory") : choices ? run(&matcher, job) : NULL;
    if (!failure && matcher.guesses > 0)
        cortex_log(
            CORTEX_LOG_NOTICE,
            "wildcard receives without a status that had several messages to choose from, so "
            "that the real run may have paired them otherwise: %" PRId64,
            matcher.guesses);
    cx_ledger_free(&matcher.ledger);
    free(matcher.changed.items);
    free(matcher.mailboxes);
    return failure;
}
