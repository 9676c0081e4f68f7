/* The trace does not say what an open receive matched, so this finds a pairing that MPI allows and
 * that runs. Only spare messages are given out: those that the firm receives leave over. The ranks
 * run until none can go on, so that each choice is made among as many sends as possible. */
#include "plain/match.h"

#include "plain/choice.h"
#include "support/text.h"
#include "support/tournament.h"

#include <sys/param.h>

/* A rank is on each list once at most. So a step costs no more than the changes before it. */
enum agenda {
    FIRM,    /* it has posts that its firm receives have not been tried on */
    OPEN,    /* the same for all its receives */
    STOPPED, /* its scores are out of date */
    AGENDAS
};

enum { REMEMBERED = 16 };

/* In stalls. While a receive waits on a whim, buffered sends pile up. */
enum { LONGEST_WHIM = 16 };

struct mailbox {
    struct cx_op_list posted; /* receives, if it has open ones and spare messages */
    int64_t offers;
    bool has_choices, is_on[AGENDAS];
    bool has_run_dry;    /* an open receive may have no spare message left */
    unsigned null_kinds; /* unless 0, these and no others are from nobody */
    unsigned remembered;
    uint64_t latest[REMEMBERED]; /* a ring: the notes of its last open receives */
};

struct matcher {
    struct cx_runner runner;
    struct cx_ledger ledger;
    struct cx_clocks clocks; /* operations have the common time */
    struct mailbox *mailboxes;
    CX_VECTOR(int) agendas[AGENDAS];

    /* Ranks, by time: those that */
    struct cx_tournament choosers; /* would take a message, unless a better one comes */
    struct cx_tournament doubters; /* wait for a message that may not come */
    struct cx_tournament senders;  /* wait for a send that MPI may buffer */

    const struct cx_tactics *tactics;
    int64_t stalls;
    struct cx_attempt attempt;
};

static void put_on(struct matcher *matcher, enum agenda agenda, int rank)
{
    if (!matcher->mailboxes[rank].is_on[agenda])
        matcher->agendas[agenda].items[matcher->agendas[agenda].count++] = rank;
    matcher->mailboxes[rank].is_on[agenda] = true;
}

static void mark_changed(struct matcher *matcher, int rank)
{
    put_on(matcher, FIRM, rank);
    put_on(matcher, OPEN, rank);
}

/* ---- Failing ---- */

static void remember(struct matcher *matcher, const struct cx_op *recv)
{
    struct mailbox *mailbox = &matcher->mailboxes[recv->rank];

    mailbox->latest[mailbox->remembered++ % REMEMBERED] = recv->cue.doubt.note;
}

static void suspect(struct matcher *matcher, int rank)
{
    const struct mailbox *mailbox = &matcher->mailboxes[rank];

    for (unsigned i = 0; i < MIN(mailbox->remembered, REMEMBERED); i++)
        if (!CX_APPEND(matcher->attempt.suspects, ((struct cx_receive){rank, mailbox->latest[i]})))
            cx_runner_out_of_memory(&matcher->runner);
}

/* Ends the attempt, and tells so, unless it is to persist. */
static bool fail(struct matcher *matcher)
{
    if (!matcher->tactics->persists)
        matcher->runner.is_called_off = true;
    return matcher->runner.is_called_off;
}

static bool fail_in_deadlock(struct matcher *matcher)
{
    if (!fail(matcher))
        return false;
    for (int rank = 0; rank < matcher->runner.job->size; rank++) {
        const struct cx_op *op = cx_obstacle(&matcher->runner, rank);
        if (!op || op->cue.kind != CX_RECV)
            continue;
        if (cx_is_open(op))
            remember(matcher, op);
        suspect(matcher, rank);
    }
    return true;
}

/* Without a `send`, one is left over if the receive was needed for it. */
static bool is_sound(const struct cx_op *recv, const struct cx_op *send)
{
    const struct cx_account *all = recv->account->wider[CX_WIDTHS - 1];

    if (!send)
        return recv->cue.doubt.optional && all->spare != all->all_demand;
    return (recv->cue.bytes < 0 || send->cue.bytes <= recv->cue.bytes) &&
           cx_keeps_order(recv, send);
}

/* ---- Serving receives ---- */

static struct cx_taste taste_of(const struct matcher *matcher, const struct cx_op *recv)
{
    return cx_taste_of(matcher->tactics, (struct cx_receive){recv->rank, recv->cue.doubt.note});
}

/* `offer` is NULL if the receive gets no message. */
static void conclude(struct matcher *matcher, struct cx_op *recv, struct cx_offer *offer)
{
    struct mailbox *mailbox = &matcher->mailboxes[recv->rank];
    struct cx_op *send = offer ? offer->send : nullptr;

    if (cx_is_open(recv))
        remember(matcher, recv);
    if (!matcher->runner.is_called_off && !is_sound(recv, send)) {
        matcher->attempt.is_impossible = true;
        if (fail(matcher))
            suspect(matcher, recv->rank);
    }
    matcher->attempt.progress += !matcher->runner.is_called_off;
    if (cx_is_open(recv))
        cx_add_demand(recv->account, -1);
    if (cx_is_open(recv) && send) {
        if (!cx_prompter_settle(matcher->runner.prompter, recv->rank,
                                (struct cx_match){recv->cue.doubt.note, send->rank, send->cue.tag}))
            cx_runner_out_of_memory(&matcher->runner);
        mailbox->has_run_dry |= cx_use_up_spare(send->account);
    }
    if (send) {
        recv->sent = send->cue.time;
        mailbox->offers--;
        cx_note_taker(send->account, recv->serial);
        cx_withdraw_offer(&matcher->ledger, send->account, offer);
        cx_settle(&matcher->runner, send);
    }
    put_on(matcher, STOPPED, recv->rank);
    cx_remove_op(&mailbox->posted, recv);
    cx_settle(&matcher->runner, recv);
}

/* Goes through a rank's receives in the order of their posting. It stops at one that should wait,
 * and after one that has waited, so that others catch up. */
static bool serve(struct matcher *matcher, int rank, enum cx_urgency urgency)
{
    struct mailbox *mailbox = &matcher->mailboxes[rank];
    bool served = false;

    cx_set_score(&matcher->choosers, rank, CX_NO_SCORE);
    for (struct cx_op *recv = mailbox->posted.first, *next;
         recv && (mailbox->offers > 0 || mailbox->has_run_dry); recv = next) {
        if (cx_is_open(recv) && urgency == CX_FIRM_ONLY)
            return served;
        struct cx_choice choice =
            cx_is_open(recv) ? cx_choose(&matcher->runner, recv, taste_of(matcher, recv), urgency)
                             : (struct cx_choice){.offer = recv->account->offers};
        if (choice.is_early && urgency == CX_IF_SURE) {
            cx_set_score(&matcher->choosers, rank, choice.offer->send->cue.time);
            return served;
        }
        next = recv->next;
        if (!choice.offer && (!cx_is_open(recv) || recv->account->spare > 0))
            continue;
        matcher->attempt.guesses +=
            choice.is_guess ||
            (choice.is_early && cx_best_score(&matcher->choosers) != CX_NO_SCORE);
        conclude(matcher, recv, choice.offer);
        served = true;
        if (urgency == CX_CAREFULLY)
            return true;
    }
    mailbox->has_run_dry &= served;
    return served;
}

/* A choice may make way for an earlier receive, so a rank that gets one stays on the list. */
static bool serve_all_on(struct matcher *matcher, enum agenda agenda, enum cx_urgency urgency)
{
    size_t kept = 0;
    bool served = false;

    CX_EACH (rank, matcher->agendas[agenda]) {
        struct mailbox *mailbox = &matcher->mailboxes[*rank];
        bool progress = serve(matcher, *rank, urgency);
        mailbox->is_on[agenda] = agenda != FIRM && progress && mailbox->posted.first;
        if (mailbox->is_on[agenda])
            matcher->agendas[agenda].items[kept++] = *rank;
        served |= progress;
    }
    matcher->agendas[agenda].count = kept;
    return served;
}

static bool serve_any(struct matcher *matcher, enum cx_urgency urgency)
{
    for (int rank = 0; rank < matcher->runner.job->size; rank++) {
        if (serve(matcher, rank, urgency)) {
            mark_changed(matcher, rank);
            return true;
        }
    }
    return false;
}

/* ---- Where no receive can be served ---- */

static void stopped(struct cx_runner *runner, int rank)
{
    put_on((struct matcher *)runner, STOPPED, rank);
}

static void update_scores(struct matcher *matcher)
{
    CX_EACH (rank, matcher->agendas[STOPPED]) {
        const struct cx_op *op = cx_obstacle(&matcher->runner, *rank);
        cx_set_score(&matcher->doubters, *rank,
                     op && cx_is_open(op) && cx_would_give_up(op, taste_of(matcher, op))
                         ? op->cue.time
                         : CX_NO_SCORE);
        cx_set_score(&matcher->senders, *rank,
                     op && op->cue.kind == CX_SEND && !op->cue.synchronous ? op->cue.time
                                                                           : CX_NO_SCORE);
        matcher->mailboxes[*rank].is_on[STOPPED] = false;
    }
    matcher->agendas[STOPPED].count = 0;
}

/* Where there are too few messages for a pattern, some receives were from nobody: first the
 * earliest one that holds up its rank. */
static bool give_up_a_receive(struct matcher *matcher)
{
    int rank = cx_winner(&matcher->doubters);

    if (rank < 0)
        return false;
    conclude(matcher, cx_obstacle(&matcher->runner, rank), nullptr);
    mark_changed(matcher, rank);
    return true;
}

static bool buffer_sends_before(struct matcher *matcher, int64_t time)
{
    while (cx_best_score(&matcher->senders) < time) {
        int rank = cx_winner(&matcher->senders);
        cx_set_score(&matcher->senders, rank, CX_NO_SCORE);
        cx_finish(&matcher->runner, cx_obstacle(&matcher->runner, rank));
    }
    return matcher->runner.runnable.count > 0;
}

/* Messages are given out in the order of their sending, so that none is passed over only because
 * its sender has yet to choose. Where one clock vouches for that order, the same holds for senders
 * that MPI would not have held up. */
static bool make_earliest_choice(struct matcher *matcher)
{
    for (int64_t time; (time = cx_best_score(&matcher->choosers)) != CX_NO_SCORE;) {
        if (matcher->clocks.are_one) {
            update_scores(matcher);
            if (buffer_sends_before(matcher, time))
                return true;
        }
        int rank = cx_winner(&matcher->choosers);
        if (serve(matcher, rank, CX_CAREFULLY)) {
            put_on(matcher, OPEN, rank);
            return true;
        }
    }
    return false;
}

/* Real MPI may let a rank leave these before all have come. */
static bool is_lenient(const struct cx_op *op)
{
    dumpi_function call = op->cue.function;

    return op->cue.kind == CX_COLLECTIVE && call != DUMPI_Barrier && call != DUMPI_Allreduce &&
           call != DUMPI_Allgather && call != DUMPI_Alltoall &&
           cortex_calls[call].role != CORTEX_ROLE_CONSTRUCTOR;
}

/* Lets all ranks go on that wait for such an operation. */
static bool release(struct cx_runner *runner, enum cx_cue_kind kind, bool only_if_lenient)
{
    for (int rank = 0; rank < runner->job->size; rank++) {
        struct cx_op *op = cx_obstacle(runner, rank);
        if (op && op->cue.kind == kind && (!only_if_lenient || is_lenient(op)))
            cx_finish(runner, op);
    }
    return runner->runnable.count > 0;
}

static void break_deadlock(struct matcher *matcher)
{
    struct cx_runner *runner = &matcher->runner;

    if (release(runner, CX_COLLECTIVE, true))
        return;
    matcher->attempt.is_impossible = true;
    (void)(release(runner, CX_COLLECTIVE, false) || release(runner, CX_SEND, false) ||
           release(runner, CX_RECV, false));
}

static bool give_in(struct matcher *matcher)
{
    return matcher->tactics->whims.count > 0 && serve_any(matcher, CX_AGAINST_WHIMS);
}

/* From the most certain to the least. */
static void unblock(struct cx_runner *runner)
{
    struct matcher *matcher = (struct matcher *)runner;

    if (serve_all_on(matcher, FIRM, CX_FIRM_ONLY) || serve_all_on(matcher, OPEN, CX_IF_SURE) ||
        make_earliest_choice(matcher))
        return;
    update_scores(matcher);
    if (give_up_a_receive(matcher) || (++matcher->stalls % LONGEST_WHIM == 0 && give_in(matcher)) ||
        buffer_sends_before(matcher, CX_NO_SCORE) || give_in(matcher) ||
        serve_any(matcher, CX_AT_ANY_COST) || fail_in_deadlock(matcher))
        return;
    break_deadlock(matcher);
}

/* ---- The whole ---- */

static void await_message(struct matcher *matcher, struct cx_op *recv)
{
    struct mailbox *mailbox = &matcher->mailboxes[recv->rank];
    struct cx_doubt *doubt = &recv->cue.doubt;

    cx_append_op(&mailbox->posted, recv);
    if (!cx_is_open(recv))
        return;
    bool goes_by_kind = mailbox->null_kinds && !taste_of(matcher, recv).whim;
    if (goes_by_kind)
        doubt->optional &= mailbox->null_kinds >> doubt->kind & 1;
    if (goes_by_kind && doubt->optional) {
        matcher->attempt.guesses += recv->account->spare > 0;
        conclude(matcher, recv, nullptr);
    } else {
        mailbox->has_run_dry |= recv->account->spare <= 0;
    }
}

static bool deposit(struct matcher *matcher, struct cx_op *op, struct cx_pattern pattern)
{
    struct mailbox *mailbox = &matcher->mailboxes[pattern.receiver];

    if (!(op->account = cx_account_of(&matcher->ledger, pattern)))
        return false;
    mark_changed(matcher, pattern.receiver);
    if (op->cue.kind == CX_RECV) {
        await_message(matcher, op);
    } else if (op->account->width > 0) { /* MPI refuses such a send */
        cx_settle(&matcher->runner, op);
    } else {
        mailbox->offers++;
        return cx_make_offer(&matcher->ledger, op->account, op);
    }
    return true;
}

static void post(struct cx_runner *runner, struct cx_op *op)
{
    struct matcher *matcher = (struct matcher *)runner;
    struct cx_pattern pattern = cx_pattern_of(op->rank, &op->cue);
    struct cx_op *other;

    op->serial = ++matcher->attempt.posts;
    op->sent = INT64_MIN;
    op->cue.time = cx_common_time(&matcher->clocks, op->rank, op->cue.time);
    if (matcher->mailboxes[pattern.receiver].has_choices) {
        if (!deposit(matcher, op, pattern))
            cx_runner_out_of_memory(runner);
    } else if (cx_is_open(op)) {
        cx_settle(runner, op);
    } else if ((other = cx_match_in_order(runner, op))) {
        op->sent = other->cue.time;
        other->sent = op->cue.time;
        cx_settle(runner, other);
        cx_settle(runner, op);
    }
}

static void received(struct cx_runner *runner, const struct cx_op *recv)
{
    cx_put_forward(&((struct matcher *)runner)->clocks, recv->rank, runner->ranks[recv->rank].time,
                   recv->sent);
}

static struct cx_handle *open_rank(void *job, int rank, char **failure)
{
    struct cx_handle *scout = cx_as_scout(cx_handle_open(job, rank, failure));

    if (scout)
        scout->plain.purpose = CX_MATCH;
    return scout;
}

static bool make_room(struct matcher *matcher, const struct cx_job *job,
                      const struct cx_clocks *clocks)
{
    matcher->clocks =
        (struct cx_clocks){calloc((size_t)job->size, sizeof *clocks->by_rank), clocks->are_one};
    matcher->mailboxes = calloc((size_t)job->size, sizeof *matcher->mailboxes);
    bool has_room = matcher->clocks.by_rank && matcher->mailboxes &&
                    cx_tournament_start(&matcher->choosers, job->size) &&
                    cx_tournament_start(&matcher->doubters, job->size) &&
                    cx_tournament_start(&matcher->senders, job->size);

    for (int agenda = 0; has_room && agenda < AGENDAS; agenda++)
        has_room = CX_RESERVE(matcher->agendas[agenda], (size_t)job->size);
    for (int rank = 0; has_room && rank < job->size; rank++) {
        const struct cx_rank_notes *notes = &job->foresight->by_rank[rank];
        struct mailbox *mailbox = &matcher->mailboxes[rank];
        mailbox->has_choices = notes->has_choices;
        mailbox->null_kinds = matcher->tactics->habits & CX_MIXES_KINDS ? 0 : notes->null_kinds;
        matcher->clocks.by_rank[rank] = clocks->by_rank[rank];
    }
    return has_room;
}

static char *run(struct matcher *matcher, struct cx_job *job)
{
    /* A correct program runs even if every collective holds all its ranks. */
    static const struct cx_policy policy = {post, .collectives_block = true, .stopped = stopped,
                                            .unblock = unblock, .received = received};
    struct cx_cue_source source = {open_rank, .user = job};

    cx_cue_source_translate(&source, CORTEX_PLAIN_TRANSLATION);
    if (!cx_draw_up_ledger(&matcher->ledger, job->foresight))
        return cx_text("out of memory");
    matcher->runner = (struct cx_runner){&policy, &source, .job = job};
    cx_run(&matcher->runner);
    if (matcher->runner.is_called_off &&
        (matcher->tactics->suspects_all || matcher->attempt.suspects.count == 0))
        for (int rank = 0; rank < job->size; rank++)
            suspect(matcher, rank);
    cx_runner_free(&matcher->runner);
    return matcher->runner.failure;
}

char *cx_match(struct cx_job *job, const struct cx_clocks *clocks, const struct cx_tactics *tactics,
               struct cx_attempt *attempt)
{
    struct matcher matcher = {.tactics = tactics};
    char *failure =
        make_room(&matcher, job, clocks) ? run(&matcher, job) : cx_text("out of memory");

    *attempt = matcher.attempt;
    attempt->has_failed = matcher.runner.is_called_off;
    cx_ledger_free(&matcher.ledger);
    for (int agenda = 0; agenda < AGENDAS; agenda++)
        free(matcher.agendas[agenda].items);
    free(matcher.choosers.scores);
    free(matcher.doubters.scores);
    free(matcher.senders.scores);
    free(matcher.clocks.by_rank);
    free(matcher.mailboxes);
    return failure;
}
