/* The trace does not say what an open receive matched, so this finds a pairing that MPI allows and
 * that runs. Only spare messages are given out: those that the firm receives leave over. The ranks
 * run until none can go on, so that each choice is made among as many sends as possible. */
#include "plain/match.h"

#include "plain/foresight.h"
#include "plain/runner.h"
#include "support/text.h"

#include <inttypes.h>

enum { ANY = -1, OFFERS_COMPARED = 64 };

/* The messages to one rank that fit a source and a tag, either of which may be ANY. */
struct account {
    struct cx_link link;
    int64_t spare;
    int64_t demand; /* open receives with just this pattern */
};

/* MPI's two queues, for a rank that has open receives and spare messages. */
struct mailbox {
    bool has_choices, changed;
    struct cx_op_list posted, offered;
};

struct matcher {
    struct cx_runner runner;
    struct cx_job *job;
    struct mailbox *mailboxes;
    CX_VECTOR(int) changed;
    struct cx_index accounts;
    struct cx_arena memory;
    struct account nothing;
    struct cx_note note;
    int64_t guesses;
};

/* A copy, valid until the next one. */
static struct cx_note *note_of(struct matcher *matcher, const struct cx_op *recv)
{
    if (cx_read_note(matcher->job->foresight, recv->rank, recv->open_note, &matcher->note))
        return &matcher->note;
    if (!matcher->runner.failure)
        matcher->runner.failure = cx_text("the notes on wildcard receives could not be read back");
    return NULL;
}

/* ---- Accounts ---- */

static struct account *account(struct matcher *matcher, const struct cx_op *op, int source, int tag)
{
    struct cx_key key = {cx_word_of(source, op->kind == CX_OP_SEND ? op->peer : op->rank),
                         cx_word_of(op->comm, tag)};
    struct cx_link **place = cx_index_find(&matcher->accounts, key);

    if (*place)
        return (struct account *)*place;
    struct account *added = cx_arena_copy(&matcher->memory, &(struct account){0}, sizeof *added);
    if (!added) {
        cx_runner_out_of_memory(&matcher->runner);
        return &matcher->nothing;
    }
    cx_index_add(&matcher->accounts, place, &added->link, key);
    return added;
}

static struct account *pattern_of(struct matcher *matcher, const struct cx_op *recv)
{
    return account(matcher, recv, recv->peer, recv->tag);
}

static void add_spare(struct matcher *matcher, const struct cx_op *op, int amount)
{
    int source = op->kind == CX_OP_SEND ? op->rank : op->peer;

    account(matcher, op, source, op->tag)->spare += amount;
    account(matcher, op, source, ANY)->spare += amount;
    account(matcher, op, ANY, op->tag)->spare += amount;
    account(matcher, op, ANY, ANY)->spare += amount;
}

static struct mailbox *mailbox_of(struct matcher *matcher, const struct cx_op *op)
{
    return &matcher->mailboxes[op->kind == CX_OP_SEND ? op->peer : op->rank];
}

static void count(struct cx_runner *runner, struct cx_op *op)
{
    struct matcher *matcher = (struct matcher *)runner;

    if (mailbox_of(matcher, op)->has_choices) {
        if (op->open_note)
            pattern_of(matcher, op)->demand++;
        else
            add_spare(matcher, op, op->kind == CX_OP_SEND ? 1 : -1);
    }
    cx_settle(runner, op);
}

/* ---- Choosing ---- */

static bool fits(const struct cx_op *recv, const struct cx_op *send)
{
    return recv->comm == send->comm && (recv->peer == ANY || recv->peer == send->rank) &&
           (recv->tag == ANY || recv->tag == send->tag);
}

/* Whether open receives of another pattern need all the messages that this one is among. */
static bool is_needed_elsewhere(struct matcher *matcher, const struct cx_op *recv,
                                const struct cx_op *send)
{
    const struct account *own = pattern_of(matcher, recv);
    const struct account *others[] = {
        account(matcher, send, send->rank, send->tag),
        recv->peer == ANY ? account(matcher, send, send->rank, ANY) : own,
        recv->tag == ANY ? account(matcher, send, ANY, send->tag) : own};

    for (size_t i = 0; i < CX_COUNT(others); i++)
        if (others[i] != own && others[i]->demand > 0 && others[i]->spare <= others[i]->demand)
            return true;
    return false;
}

static bool may_take(struct matcher *matcher, const struct cx_op *recv, const struct cx_note *note,
                     const struct cx_op *send, bool at_any_cost)
{
    return (recv->bytes < 0 || send->bytes <= (note->empty ? 0 : recv->bytes)) &&
           account(matcher, send, send->rank, send->tag)->spare > 0 &&
           (at_any_cost || !is_needed_elsewhere(matcher, recv, send));
}

/* A rank that answers right away has heard from that rank, if it is waiting to be heard. */
static struct cx_op *question_for(struct matcher *matcher, const struct cx_op *recv,
                                  const struct cx_note *note)
{
    struct cx_op *send = note->answered >= 0 ? cx_obstacle(&matcher->runner, note->answered) : NULL;

    if (!send || send->kind != CX_OP_SEND || send->finished || send->peer != recv->rank ||
        !fits(recv, send))
        return NULL;
    /* Messages do not overtake, and a rank's sends are offered one after another. */
    return send->previous && send->previous->rank == send->rank ? NULL : send;
}

/* Otherwise the earliest send wins. */
static struct cx_op *choose(struct matcher *matcher, const struct cx_op *recv, bool at_any_cost)
{
    const struct cx_note *note = note_of(matcher, recv);

    if (!note)
        return NULL;
    struct cx_op *best = question_for(matcher, recv, note);
    if (best && may_take(matcher, recv, note, best, at_any_cost))
        return best;

    const struct account *pattern = pattern_of(matcher, recv);
    bool doubt = note->optional && pattern->demand > pattern->spare;
    int compared = 0;
    best = NULL;
    for (struct cx_op *send = mailbox_of(matcher, recv)->offered.first;
         send && compared < OFFERS_COMPARED; send = send->next) {
        bool rival = best && best->rank != send->rank,
             earlier = !best || (rival && send->time < best->time);
        compared += best != NULL;
        if (!fits(recv, send) || !(earlier || (rival && !doubt)) ||
            !may_take(matcher, recv, note, send, at_any_cost))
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
    if (recv->open_note)
        pattern_of(matcher, recv)->demand--;
    if (recv->open_note && send) {
        cx_settle_note(matcher->job->foresight, recv->rank, recv->open_note, send->rank, send->tag);
        add_spare(matcher, send, -1);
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
         recv && !(recv->open_note && effort == FIRM_ONLY); recv = next) {
        struct cx_op *send =
            recv->open_note ? choose(matcher, recv, effort == AT_ANY_COST) : mailbox->offered.first;
        while (send && !fits(recv, send))
            send = send->next;
        next = recv->next;
        if (send || (recv->open_note && pattern_of(matcher, recv)->spare <= 0)) {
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
    for (int rank = 0; rank < matcher->runner.rank_count; rank++) {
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

    for (int rank = 0; rank < matcher->runner.rank_count; rank++) {
        struct cx_op *op = cx_obstacle(&matcher->runner, rank);
        if (!op || !op->open_note || (earliest && earliest->time <= op->time))
            continue;
        const struct account *pattern = pattern_of(matcher, op);
        const struct cx_note *note = note_of(matcher, op);
        if (note && note->optional && pattern->demand > pattern->spare)
            earliest = op;
    }
    if (earliest)
        conclude(matcher, earliest, NULL);
    return earliest != NULL;
}

/* Lets all ranks go on that wait for an operation of that kind. */
static bool release(struct cx_runner *runner, enum cx_op_kind kind, bool synchronous)
{
    for (int rank = 0; rank < runner->rank_count; rank++) {
        struct cx_op *op = cx_obstacle(runner, rank);
        if (op && op->kind == kind && (synchronous || !op->synchronous))
            cx_finish(runner, op);
    }
    return runner->runnable.count > 0;
}

/* From the most certain to the least. The last two only happen in a trace that cannot run. */
static void unblock(struct cx_runner *runner)
{
    struct matcher *matcher = (struct matcher *)runner;

    (void)(serve_changed(matcher, FIRM_ONLY) || serve_changed(matcher, CAREFULLY) ||
           give_up_a_receive(matcher) || release(runner, CX_OP_SEND, false) ||
           serve_at_any_cost(matcher) || release(runner, CX_OP_COLLECTIVE, true) ||
           release(runner, CX_OP_SEND, true) || release(runner, CX_OP_RECV, true));
}

static void post(struct cx_runner *runner, struct cx_op *op)
{
    struct matcher *matcher = (struct matcher *)runner;
    struct mailbox *mailbox = mailbox_of(matcher, op);
    struct cx_op *other;

    if (mailbox->has_choices) {
        cx_append_op(op->kind == CX_OP_SEND ? &mailbox->offered : &mailbox->posted, op);
        mark_changed(matcher, mailbox);
    } else if (op->open_note) {
        cx_settle(runner, op);
    } else if ((other = cx_match_in_order(runner, op))) {
        cx_settle(runner, other);
        cx_settle(runner, op);
    }
}

/* A correct program runs even if every collective holds all its ranks. */
static void enter(struct cx_runner *runner, struct cx_handle *handle, struct cx_comm *comm)
{
    cx_gather(runner, handle, comm, (struct cx_terms){0}, handle->call->phase == CX_WHOLE);
}

static struct cx_handle *open_rank(struct cx_runner *runner, int rank)
{
    struct cx_handle *scout =
        cx_handle_scout(((struct matcher *)runner)->job, rank, &runner->failure);

    if (scout)
        scout->plain.purpose = CX_MATCH;
    return scout;
}

static char *run(struct matcher *matcher, const struct cx_policy *policy)
{
    matcher->runner = (struct cx_runner){.policy = policy,
                                         .translation = CORTEX_PLAIN_TRANSLATION,
                                         .rank_count = matcher->job->size};
    cx_run(&matcher->runner);
    cx_runner_free(&matcher->runner);
    return matcher->runner.failure;
}

char *cx_match_open_receives(struct cx_job *job)
{
    static const struct cx_policy counting = {.open = open_rank, .post = count};
    static const struct cx_policy matching = {
        .open = open_rank, .post = post, .enter = enter, .unblock = unblock};
    struct matcher matcher = {.job = job};
    char *failure = NULL;
    bool choices = false;

    matcher.mailboxes = calloc((size_t)job->size, sizeof *matcher.mailboxes);
    bool has_room = matcher.mailboxes && CX_RESERVE(matcher.changed, (size_t)job->size) &&
                    cx_index_grow(&matcher.accounts);
    if (!has_room)
        failure = cx_text("out of memory");
    for (int rank = 0; has_room && rank < job->size; rank++) {
        matcher.mailboxes[rank].has_choices = job->foresight->by_rank[rank].has_choices;
        choices |= matcher.mailboxes[rank].has_choices;
    }
    if (choices)
        failure = run(&matcher, &counting);
    if (choices && !failure)
        failure = run(&matcher, &matching);
    if (!failure && matcher.guesses > 0)
        cortex_log(
            CORTEX_LOG_NOTICE,
            "wildcard receives without a status that had several messages to choose from, so "
            "that the real run may have paired them otherwise: %" PRId64,
            matcher.guesses);
    free(matcher.accounts.buckets);
    cx_arena_free(&matcher.memory);
    free(matcher.changed.items);
    free(matcher.mailboxes);
    return failure;
}
