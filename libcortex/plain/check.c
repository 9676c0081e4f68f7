/* Proves that the plain stream runs to the end. After a problem the run is forced to go on, so that
 * what is never matched can be told from what is only held up. */
#include "job/team.h"
#include "plain/proof.h"
#include "plain/runner.h"
#include "stream/errors.h"
#include "stream/source.h"
#include "support/text.h"

#include <inttypes.h>

/* In the order of reporting, which is that of cause and effect. */
enum kind { DISAGREEMENT, ABSENCE, UNMATCHED, OVERSIZED, DEADLOCK, KINDS };

enum { REPORTS_PER_KIND = 5, LINKS_PER_CYCLE = 8 };

struct checker {
    struct cx_runner runner;
    cortex_source *source;
    struct cx_journal journal;
    cortex_verdict verdict;
    int64_t problems[KINDS];
    char *reports[KINDS][REPORTS_PER_KIND];
    char *first_buffered;
    int64_t most_buffered; /* bytes of one send */

    int first_running;   /* no lower rank is still running */
    CX_VECTOR(int) path; /* from that one, where each waits for the next */
    struct visit {
        bool is_on_path, has_run;             /* since it came onto the path */
        const struct cx_gathering *gathering; /* the last in which it was seen */
    } *visits;                                /* by rank */
};

#define PLACE "rank %d, call %" PRId64 " (%s)"
#define PLACE_OF(op) (op)->rank, (op)->cue.index, dumpi_function_label((op)->cue.function)

static void CORTEX_PRINTF(3, 4)
    report(struct checker *checker, enum kind kind, const char *format, ...)
{
    va_list arguments;

    checker->verdict.problems++;
    if (checker->problems[kind]++ >= REPORTS_PER_KIND)
        return;
    va_start(arguments, format);
    checker->reports[kind][checker->problems[kind] - 1] = cx_vtext(format, arguments);
    va_end(arguments);
}

/* ---- Messages ---- */

static void post(struct cx_runner *runner, struct cx_op *op)
{
    struct checker *checker = (struct checker *)runner;
    struct cx_op *other = cx_match_in_order(runner, op);

    if (!other)
        return;
    const struct cx_op *send = op->cue.kind == CX_SEND ? op : other,
                       *recv = send == op ? other : op;
    checker->verdict.messages++;
    if (send->cue.bytes > recv->cue.bytes)
        report(checker, OVERSIZED,
               "oversized message: " PLACE " sends %" PRId64 " bytes, but " PLACE
               " has room for %" PRId64,
               PLACE_OF(send), send->cue.bytes, PLACE_OF(recv), recv->cue.bytes);
    cx_settle(runner, other);
    cx_settle(runner, op);
}

static int by_place(const void *first, const void *second)
{
    const struct cx_op *a = first, *b = second;

    if (a->rank != b->rank)
        return a->rank - b->rank;
    return a->cue.index != b->cue.index
               ? (a->cue.index > b->cue.index) - (a->cue.index < b->cue.index)
               : a->cue.peer - b->cue.peer;
}

struct leftovers {
    struct cx_op *items;
    size_t count, room;
};

static bool list_channel(struct leftovers *left, const struct cx_posting *newest)
{
    const struct cx_posting *posting = newest;

    do {
        posting = posting->next;
        if (!CX_APPEND(*left, *(const struct cx_op *)posting))
            return false;
    } while (posting != newest);
    return true;
}

static void report_unmatched(struct checker *checker)
{
    const struct cx_index *channels = &checker->runner.channels;
    struct leftovers left = {};

    for (size_t i = 0; i < channels->room; i++)
        for (const struct cx_link *link = channels->buckets[i]; link; link = link->next)
            if (!list_channel(&left, (const struct cx_posting *)link))
                cx_runner_out_of_memory(&checker->runner);
    if (left.count > 1)
        qsort(left.items, left.count, sizeof *left.items, by_place);
    CX_EACH (op, left) {
        if (op->cue.kind == CX_SEND)
            report(checker, UNMATCHED,
                   "unmatched send: " PLACE " sends %" PRId64
                   " bytes with tag %d, which rank %d never receives",
                   PLACE_OF(op), op->cue.bytes, op->cue.tag, op->cue.peer);
        else
            report(checker, UNMATCHED,
                   "unmatched receive: " PLACE
                   " waits for a message with tag %d, which rank %d never sends",
                   PLACE_OF(op), op->cue.tag, op->cue.peer);
    }
    free(left.items);
}

/* ---- Collectives ---- */

static void report_disagreement(struct checker *checker, const struct cx_op *odd,
                                const struct cx_op *usual)
{
    const struct cx_terms *a = &odd->terms, *b = &usual->terms;
    char *how = a->function != b->function ? cx_text("is another collective than")
                : a->root != b->root ? cx_text("has root %d, against root %d on", a->root, b->root)
                : a->op != b->op
                    ? cx_text("has another operation than")
                    : cx_text("has %" PRId64 " bytes, against %" PRId64 " on", a->bytes, b->bytes);

    report(checker, DISAGREEMENT, "collectives disagree: " PLACE " %s " PLACE, PLACE_OF(odd), how,
           PLACE_OF(usual));
    cx_text_free(how);
}

/* Blames those who differ from the majority, which is found by Boyer and Moore's vote. */
static void compare_terms(struct cx_runner *runner, const struct cx_gathering *gathering)
{
    const struct cx_op *usual = gathering->ops.first;
    int lead = 0;

    for (const struct cx_op *op = gathering->ops.first; op; op = op->next) {
        if (lead == 0)
            usual = op;
        lead += cx_agree(&op->terms, &usual->terms) ? 1 : -1;
    }
    for (const struct cx_op *op = gathering->ops.first; op; op = op->next)
        if (!cx_agree(&op->terms, &usual->terms))
            report_disagreement((struct checker *)runner, op, usual);
}

static void report_absences(struct checker *checker)
{
    for (struct cx_gathering *gathering = (void *)checker->runner.gatherings.first; gathering;
         gathering = cx_table_next(gathering)) {
        const cortex_comm *comm = &gathering->comm;
        const struct cx_op *op = gathering->ops.first; /* a gathering is never empty */
        do
            checker->visits[op->rank].gathering = gathering;
        while ((op = op->next));
        for (int i = 0; i < comm->size + comm->remote_size; i++) {
            int rank = cx_member_of_both(comm, i);
            if (checker->visits[rank].gathering != gathering) {
                report(checker, ABSENCE,
                       "collectives disagree: rank %d makes no call to go with " PLACE, rank,
                       PLACE_OF(gathering->ops.first));
                break;
            }
        }
    }
}

/* ---- Cycles ---- */

static char *describe_cycle(const struct cx_runner *runner, const struct cx_op *first)
{
    char *text = cx_text("%s", "");
    const struct cx_op *op = first;
    int links = 0;

    do {
        char *longer =
            links++ == LINKS_PER_CYCLE
                ? cx_text("%s\n    and so on", text)
                : cx_text("%s\n    " PLACE " waits to %s rank %d", text, PLACE_OF(op),
                          op->cue.kind == CX_SEND ? "send to" : "receive from", op->cue.peer);
        cx_text_free(text);
        text = longer;
        op = cx_obstacle(runner, op->cue.peer);
    } while (op != first && links <= LINKS_PER_CYCLE);
    return text;
}

/* A send in the cycle that MPI might have buffered, the program's own if there is one. */
static struct cx_op *bufferable_send(const struct cx_runner *runner, struct cx_op *first)
{
    struct cx_op *op = first, *found = nullptr;

    do {
        if (op->cue.kind == CX_SEND && !op->cue.synchronous &&
            (!found || (op->cue.own && !found->cue.own)))
            found = op;
        op = cx_obstacle(runner, op->cue.peer);
    } while (op != first);
    return found;
}

/* Gives the operation that has to be finished. */
static struct cx_op *break_cycle(struct checker *checker, struct cx_op *first)
{
    struct cx_runner *runner = &checker->runner;
    struct cx_op *send = bufferable_send(runner, first);

    if (send && checker->verdict.buffered++ == 0)
        checker->first_buffered = describe_cycle(runner, send);
    if (send && send->cue.bytes > checker->most_buffered)
        checker->most_buffered = send->cue.bytes;
    /* Later cycles follow from forcing the first, or from the same mistake. */
    if (!send && checker->problems[DEADLOCK] == 0) {
        char *cycle = describe_cycle(runner, first);
        report(checker, DEADLOCK, "deadlock:%s", cycle);
        cx_text_free(cycle);
    }
    return send ? send : first;
}

static void stopped(struct cx_runner *runner, int rank)
{
    ((struct checker *)runner)->visits[rank].has_run = true;
}

static int end_of_path(const struct checker *checker)
{
    return checker->path.items[checker->path.count - 1];
}

static void extend_path(struct checker *checker, int rank)
{
    checker->path.items[checker->path.count++] = rank;
    checker->visits[rank] = (struct visit){.is_on_path = true};
}

static void shorten_path(struct checker *checker)
{
    checker->visits[end_of_path(checker)].is_on_path = false;
    checker->path.count--;
}

/* Follows who waits for whom, to a cycle or to a rank that has ended. A rank only runs after the
 * one that it waits for, so the path of the last search holds up to the first that has. */
static void unblock(struct cx_runner *runner)
{
    struct checker *checker = (struct checker *)runner;
    struct cx_op *op;

    while (checker->path.count > 0 && checker->visits[end_of_path(checker)].has_run)
        shorten_path(checker);
    while (runner->ranks[checker->first_running].ended)
        checker->first_running++;
    if (checker->path.count == 0)
        extend_path(checker, checker->first_running);
    for (;; extend_path(checker, op->cue.peer)) {
        op = cx_obstacle(runner, end_of_path(checker));
        if (runner->ranks[op->cue.peer].ended)
            break; /* it stays unmatched */
        if (checker->visits[op->cue.peer].is_on_path) {
            op = break_cycle(checker, cx_obstacle(runner, op->cue.peer));
            break;
        }
    }
    while (checker->visits[op->rank].is_on_path)
        shorten_path(checker);
    cx_finish(runner, op);
}

/* ---- The whole ---- */

static struct cx_handle *open_rank(void *user, int rank, char **failure)
{
    struct checker *checker = user;
    return cx_open_for_check(checker->source, rank, &checker->journal, failure);
}

/* How far the ranks have been read when a run is broken off depends on the threads, and so would
 * their notices. */
static void log_findings(struct checker *checker)
{
    bool is_broken_off = checker->runner.failure != nullptr;

    if (!is_broken_off)
        cx_journal_say(&checker->journal);
    for (int kind = 0; kind < KINDS; kind++) {
        for (int i = 0; i < REPORTS_PER_KIND && checker->reports[kind][i]; i++)
            cx_log_error(checker->reports[kind][i]);
        if (checker->problems[kind] > REPORTS_PER_KIND)
            cortex_log(CORTEX_LOG_ERROR, "and %" PRId64 " more like these",
                       checker->problems[kind] - REPORTS_PER_KIND);
    }
    if (checker->first_buffered && checker->verdict.problems == 0)
        cortex_log(CORTEX_LOG_NOTICE,
                   "the program relies on MPI buffering its sends (%" PRId64
                   " times, up to %" PRId64
                   " bytes), so a simulator has to send them eagerly. First:%s",
                   checker->verdict.buffered, checker->most_buffered, checker->first_buffered);
    cx_text_free(checker->first_buffered);
    cx_journal_close(&checker->journal, is_broken_off);
}

static cortex_verdict check_alone(cortex_source *source, const libundumpi_callbacks *translation)
{
    static const struct cx_policy policy = {post, false, compare_terms, stopped, unblock, nullptr};
    struct cx_cue_source cues = {.open = open_rank};
    struct checker checker = {{&policy, &cues, source->job, .sizes = &source->sent_sizes},
                              source,
                              .journal.job = source->job};
    struct cx_runner *runner = &checker.runner;

    cues.user = &checker;
    cx_cue_source_translate(&cues, translation);
    checker.visits = calloc((size_t)runner->job->size + 1, sizeof *checker.visits);
    if (!checker.visits || !CX_RESERVE(checker.path, (size_t)runner->job->size) ||
        !cx_restart_sent_sizes(source))
        cx_runner_out_of_memory(runner);
    else if (runner->job->size == 0)
        runner->failure = cx_text("a check needs the files of all ranks, and this is a lone one");
    else
        cx_run(runner);
    if (checker.visits && !runner->failure) {
        report_absences(&checker);
        report_unmatched(&checker);
    }
    checker.verdict.problems += runner->failure != nullptr;
    log_findings(&checker);
    if (runner->failure)
        cx_log_error(runner->failure);
    cx_runner_free(runner);
    free(checker.visits);
    free(checker.path.items);
    return checker.verdict;
}

static cortex_verdict check_on_leader(cortex_source *source,
                                      const libundumpi_callbacks *translation)
{
    struct cx_job *job = source->job;
    cortex_verdict verdict = {};

    if (cx_is_leader(job))
        verdict = check_alone(source, translation);
    if (!job->team)
        return verdict;
    memcpy(&verdict, cortex_tell_all(job->team, &verdict, sizeof verdict)->data, sizeof verdict);
    if (verdict.problems == 0 && source->keeps_sent_sizes)
        cx_hand_out_sent_sizes(job, &source->sent_sizes);
    return verdict;
}

int cortex_check(cortex_source *source, const libundumpi_callbacks *translation,
                 cortex_verdict *verdict)
{
    cortex_verdict found = {};
    bool has_room = cx_restart_sent_sizes(source);

    if (source->job->team)
        cx_insist(source->job->team, has_room, "out of memory");
    if (!has_room || !cx_prove(source, translation, &found.messages))
        found = check_on_leader(source, translation);
    if (verdict)
        *verdict = found;
    return found.problems == 0 ? 0 : -1;
}
