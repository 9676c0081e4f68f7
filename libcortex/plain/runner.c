#include "plain/runner.h"

#include "support/text.h"

#include <inttypes.h>

void cx_runner_out_of_memory(struct cx_runner *runner)
{
    if (!runner->failure)
        runner->failure = cx_text("out of memory");
}

void cx_append_op(struct cx_op_list *list, struct cx_op *op)
{
    op->next = nullptr;
    op->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = op;
    list->last = op;
}

void cx_remove_op(struct cx_op_list *list, const struct cx_op *op)
{
    *(op->previous ? &op->previous->next : &list->first) = op->next;
    *(op->next ? &op->next->previous : &list->last) = op->previous;
}

static void recycle_if_unused(struct cx_runner *runner, struct cx_op *op)
{
    if (op->settled && op->dropped) {
        op->next = runner->spare_ops;
        runner->spare_ops = op;
    }
}

void cx_finish(struct cx_runner *runner, struct cx_op *op)
{
    if (op->blocking)
        runner->runnable.items[runner->runnable.count++] = op->rank;
    op->blocking = false;
    op->finished = true;
}

void cx_settle(struct cx_runner *runner, struct cx_op *op)
{
    cx_finish(runner, op);
    op->settled = true;
    recycle_if_unused(runner, op);
}

struct cx_op *cx_obstacle(const struct cx_runner *runner, int rank)
{
    const struct cx_running_rank *running = &runner->ranks[rank];
    return running->ended ? nullptr : running->awaited.items[running->arrived];
}

static void note_sizes(struct cx_sent_sizes *sizes, struct cx_op *op, const struct cx_op *other)
{
    if (op->cue.kind == CX_RECV)
        op->size_note =
            cx_note_receive(sizes, op->rank, op->cue.bytes, other ? &other->cue.bytes : nullptr);
    else if (other && other->cue.bytes != op->cue.bytes)
        cx_note_sent_size(sizes, other->rank, other->size_note, op->cue.bytes);
}

struct cx_op *cx_match_in_order(struct cx_runner *runner, struct cx_op *op)
{
    bool sending = op->cue.kind == CX_SEND;
    struct cx_key key = cx_channel(sending, op->rank, op->cue.peer, op->cue.comm, op->cue.tag);
    struct cx_link **place = cx_index_find(&runner->channels, key);
    struct cx_op *other = (struct cx_op *)cx_take_partner(&runner->channels, place, sending);

    if (!other)
        cx_queue_up(&runner->channels, place, key, &op->posting, sending);
    if (runner->sizes && runner->sizes->ranks)
        note_sizes(runner->sizes, op, other);
    return other;
}

/* ---- Cues ---- */

static inline struct cx_op *new_op(struct cx_runner *runner, int rank, const struct cx_cue *cue)
{
    struct cx_op *op = runner->spare_ops;

    if (op)
        runner->spare_ops = op->next;
    else
        op = cx_arena_take(&runner->memory, sizeof *op);
    if (!op) {
        cx_runner_out_of_memory(runner);
        return nullptr;
    }
    op->rank = rank;
    op->finished = op->settled = op->blocking = op->dropped = false;
    op->cue = *cue;
    return op;
}

static inline void await(struct cx_runner *runner, struct cx_op *op)
{
    if (!CX_APPEND(runner->ranks[op->rank].awaited, op))
        cx_runner_out_of_memory(runner);
}

static struct cx_key request_key(int rank, const struct cx_cue *cue)
{
    return (struct cx_key){(uint64_t)rank, (uint64_t)cue->request};
}

static inline void post(struct cx_runner *runner, struct cx_op *op)
{
    struct cx_key key = request_key(op->rank, &op->cue);

    if (op->cue.request)
        cx_index_add(&runner->requests, cx_index_find(&runner->requests, key), &op->request, key);
    else
        await(runner, op);
    runner->policy->post(runner, op);
}

static void await_request(struct cx_runner *runner, int rank, const struct cx_cue *cue)
{
    struct cx_link **place = cx_index_find(&runner->requests, request_key(rank, cue));

    if (*place) {
        await(runner, (struct cx_op *)((char *)*place - offsetof(struct cx_op, request)));
        cx_index_remove(&runner->requests, place);
    } else if (!runner->failure) {
        runner->failure =
            cx_text("rank %d, call %" PRId64 ": the stream waits for request %d, which is not open",
                    rank, cue->index, cue->request);
    }
}

static void disperse(struct cx_runner *runner, struct cx_gathering *gathering)
{
    if (runner->policy->all_present)
        runner->policy->all_present(runner, gathering);
    for (struct cx_op *op = gathering->ops.first, *next; op; op = next) {
        next = op->next;
        cx_settle(runner, op);
    }
    cx_table_remove(&runner->gatherings, gathering);
    free(gathering);
}

static void gather(struct cx_runner *runner, struct cx_op *op, const struct cx_entrance *entrance)
{
    const cortex_comm *comm = &entrance->comm;
    struct cx_gathering_key key = {comm->number, entrance->ordinal};
    struct cx_gathering *gathering =
        cx_table_obtain(&runner->gatherings, &key, sizeof key, sizeof *gathering);

    if (!gathering) {
        cx_runner_out_of_memory(runner);
        return;
    }
    op->terms = entrance->terms;
    if (runner->policy->collectives_block && !entrance->overlaps)
        await(runner, op);
    else
        op->dropped = true;
    gathering->comm = *comm;
    cx_append_op(&gathering->ops, op);
    if (++gathering->present == comm->size + comm->remote_size)
        disperse(runner, gathering);
}

static inline void take_call(struct cx_runner *runner, struct cx_running_rank *running)
{
    const struct cx_sheet *sheet = running->sheet;
    const struct cx_cue *cue;

    do {
        cue = &sheet->cues.items[running->cues_taken++];
        struct cx_op *op = cue->kind == CX_WAIT ? nullptr : new_op(runner, running->rank, cue);
        if (cue->kind == CX_WAIT)
            await_request(runner, running->rank, cue);
        else if (op && cue->kind == CX_COLLECTIVE)
            gather(runner, op, &sheet->entrances.items[running->entrances_taken++]);
        else if (op)
            post(runner, op);
    } while (!cue->ends_call);
    running->time = cue->time;
}

/* ---- Ranks ---- */

static bool is_blocked(struct cx_runner *runner, struct cx_running_rank *running)
{
    for (; running->arrived < running->awaited.count; running->arrived++) {
        struct cx_op *op = running->awaited.items[running->arrived];
        op->blocking = !op->finished;
        if (op->blocking)
            return true;
        if (runner->policy->received && op->cue.kind == CX_RECV)
            runner->policy->received(runner, op);
        op->dropped = true;
        recycle_if_unused(runner, op);
    }
    running->arrived = running->awaited.count = 0;
    return false;
}

static void end(struct cx_runner *runner, struct cx_running_rank *running)
{
    runner->failure = running->sheet->failure;
    running->sheet->failure = nullptr;
    runner->ranks_left--;
    cx_sheet_free(running->sheet);
    free(running->awaited.items);
    *running = (struct cx_running_rank){.ended = true};
}

static void advance(struct cx_runner *runner, struct cx_running_rank *running)
{
    while (!runner->failure && !is_blocked(runner, running)) {
        if (running->sheet && running->cues_taken < running->sheet->cues.count) {
            take_call(runner, running);
        } else if (running->sheet && running->sheet->is_last) {
            end(runner, running);
            return;
        } else {
            running->sheet = cx_next_sheet(runner->prompter, running->rank);
            running->cues_taken = running->entrances_taken = 0;
        }
    }
}

static void start(struct cx_runner *runner)
{
    size_t count = (size_t)runner->job->size;

    runner->ranks = calloc(count + 1, sizeof *runner->ranks);
    if (!runner->ranks || !CX_RESERVE(runner->runnable, count) ||
        !cx_index_grow(&runner->requests) || !cx_index_grow(&runner->channels) ||
        !(runner->prompter = cx_prompter_start(runner->source, runner->job))) {
        cx_runner_out_of_memory(runner);
        return;
    }
    runner->ranks_left = runner->job->size;
    for (int rank = runner->job->size - 1; rank >= 0; rank--) {
        runner->ranks[rank].rank = rank;
        runner->runnable.items[runner->runnable.count++] = rank;
    }
}

void cx_run(struct cx_runner *runner)
{
    for (start(runner); !runner->failure && !runner->is_called_off && runner->ranks_left > 0;) {
        if (runner->runnable.count == 0) {
            runner->policy->unblock(runner);
            continue;
        }
        int rank = runner->runnable.items[--runner->runnable.count];
        advance(runner, &runner->ranks[rank]);
        runner->policy->stopped(runner, rank);
    }
    cx_prompter_end(runner->prompter);
    runner->prompter = nullptr;
}

void cx_runner_free(struct cx_runner *runner)
{
    for (int rank = 0; runner->ranks && rank < runner->job->size; rank++)
        free(runner->ranks[rank].awaited.items);
    free(runner->ranks);
    free(runner->runnable.items);
    free(runner->requests.buckets);
    free(runner->channels.buckets);
    cx_table_clear(&runner->gatherings, free);
    cx_arena_free(&runner->memory);
}
