#include "plain/runner.h"

#include "support/text.h"

void cx_runner_out_of_memory(struct cx_runner *runner)
{
    if (!runner->failure)
        runner->failure = cx_text("out of memory");
}

void cx_append_op(struct cx_op_list *list, struct cx_op *op)
{
    op->next = NULL;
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
    return running->ended ? NULL : running->awaited.items[running->arrived];
}

static void note_sizes(struct cx_sent_sizes *sizes, struct cx_op *op, const struct cx_op *other)
{
    if (op->kind == CX_OP_RECV)
        op->size_note = cx_note_receive(sizes, op->rank, op->bytes, other ? &other->bytes : NULL);
    else if (other && other->bytes != op->bytes)
        cx_note_sent_size(sizes, other->rank, other->size_note, op->bytes);
}

struct cx_op *cx_match_in_order(struct cx_runner *runner, struct cx_op *op)
{
    bool sending = op->kind == CX_OP_SEND;
    struct cx_key key = cx_channel(sending, op->rank, op->peer, op->comm, op->tag);
    struct cx_link **place = cx_index_find(&runner->channels, key);
    struct cx_op *other = (struct cx_op *)cx_take_partner(&runner->channels, place, sending);

    if (!other)
        cx_queue_up(&runner->channels, place, key, &op->posting, sending);
    if (runner->sizes && runner->sizes->ranks)
        note_sizes(runner->sizes, op, other);
    return other;
}

static inline struct cx_op *new_op(struct cx_running_rank *running, enum cx_op_kind kind)
{
    static struct cx_op blank_op; /* to copy it is faster than the string instruction that clears */
    const struct cx_call *call = running->handle->call;
    struct cx_runner *runner = running->runner;
    struct cx_op *op = runner->spare_ops;

    if (op)
        runner->spare_ops = op->next;
    else
        op = cx_arena_take(&runner->memory, sizeof *op);
    if (!op) {
        cx_runner_out_of_memory(runner);
        return NULL;
    }
    *op = blank_op;
    op->rank = running->rank;
    op->kind = kind;
    op->index = call->index;
    op->function = call->function;
    op->time = cx_nanoseconds(call->wall->start) - running->time_zero;
    return op;
}

static void await(struct cx_running_rank *running, struct cx_op *op)
{
    if (!CX_APPEND(running->awaited, op))
        cx_runner_out_of_memory(running->runner);
}

static struct cx_key request_key(const struct cx_running_rank *running, dumpi_request request)
{
    return (struct cx_key){(uint64_t)running->rank, (uint64_t)request};
}

/* A `request` of 0 means that the call blocks. */
static void post(struct cx_running_rank *running, enum cx_op_kind kind, int peer, int tag,
                 dumpi_request request)
{
    struct cx_runner *runner = running->runner;
    const struct cx_origin *origin = &running->handle->origin;
    struct cx_op *op = new_op(running, kind);

    if (!op)
        return;
    op->peer = peer;
    op->tag = tag;
    op->bytes = kind == CX_OP_SEND ? origin->public.send_bytes : origin->public.recv_bytes;
    op->synchronous = origin->public.synchronous;
    op->own = !origin->public.algorithm;
    if (running->handle->plain.purpose == CX_MATCH) { /* its tags are as recorded */
        op->comm = origin->public.comm;
        op->open_note = kind == CX_OP_RECV ? origin->open_note : 0;
    }
    struct cx_key key = request_key(running, request);
    if (request)
        cx_index_add(&runner->requests, cx_index_find(&runner->requests, key), &op->request, key);
    else
        await(running, op);
    runner->policy->post(runner, op);
}

static void await_requests(struct cx_running_rank *running, const dumpi_request *requests,
                           int count)
{
    struct cx_index *open = &running->runner->requests;

    for (int i = 0; i < count; i++) {
        struct cx_link **place = cx_index_find(open, request_key(running, requests[i]));
        if (!*place) {
            cortex_fail(&running->handle->public,
                        "the stream waits for request %d, which is not open", requests[i]);
            return;
        }
        await(running, (struct cx_op *)((char *)*place - offsetof(struct cx_op, request)));
        cx_index_remove(open, place);
    }
}

#define ON(name, action)                                                                    \
    static int on_##name(const dumpi_##name *a, uint16_t thread, const dumpi_time *cpu,     \
                         const dumpi_time *wall, const dumpi_perfinfo *perf, void *running) \
    {                                                                                       \
        (void)thread, (void)cpu, (void)wall, (void)perf;                                    \
        action;                                                                             \
        return 0;                                                                           \
    }

ON(send, post(running, CX_OP_SEND, a->dest, a->tag, 0))
ON(recv, post(running, CX_OP_RECV, a->source, a->tag, 0))
ON(isend, post(running, CX_OP_SEND, a->dest, a->tag, a->request))
ON(irecv, post(running, CX_OP_RECV, a->source, a->tag, a->request))
ON(sendrecv, (post(running, CX_OP_SEND, a->dest, a->sendtag, 0),
              post(running, CX_OP_RECV, a->source, a->recvtag, 0)))
ON(wait, await_requests(running, &a->request, 1))
ON(waitall, await_requests(running, a->requests, a->count))

static const libundumpi_callbacks callbacks = {.on_send = on_send,
                                               .on_recv = on_recv,
                                               .on_isend = on_isend,
                                               .on_irecv = on_irecv,
                                               .on_sendrecv = on_sendrecv,
                                               .on_wait = on_wait,
                                               .on_waitall = on_waitall};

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

void cx_gather(struct cx_runner *runner, struct cx_handle *handle, struct cx_comm *comm,
               struct cx_terms terms, bool waits)
{
    struct cx_running_rank *running = &runner->ranks[handle->public.rank];
    const cortex_comm *facts = &comm->facts.public;
    struct cx_gathering_key key = {facts->number, comm->collectives++};
    struct cx_gathering *gathering =
        cx_table_obtain(&runner->gatherings, &key, sizeof key, sizeof *gathering);
    struct cx_op *op = new_op(running, CX_OP_COLLECTIVE);
    if (!gathering || !op) {
        cx_runner_out_of_memory(runner);
        return;
    }
    op->terms = terms;
    if (waits)
        await(running, op);
    else
        op->dropped = true;
    gathering->comm = *facts;
    cx_append_op(&gathering->ops, op);
    if (++gathering->present == facts->size + facts->remote_size)
        disperse(runner, gathering);
}

static void step(struct cx_running_rank *running)
{
    struct cx_handle *handle = running->handle;
    uint64_t records = handle->plain.records;

    cx_deliver_one(handle, running);
    if (records == handle->plain.records || handle->error)
        return;
    if (records == 0)
        running->time_zero = cx_nanoseconds(handle->call->wall->stop);
    struct cx_comm *comm = running->runner->policy->enter ? cx_comm_entered(handle) : NULL;
    if (comm)
        running->runner->policy->enter(running->runner, handle, comm);
}

static bool is_blocked(struct cx_running_rank *running)
{
    for (; running->arrived < running->awaited.count; running->arrived++) {
        struct cx_op *op = running->awaited.items[running->arrived];
        op->blocking = !op->finished;
        if (op->blocking)
            return true;
        op->dropped = true;
        recycle_if_unused(running->runner, op);
    }
    running->arrived = running->awaited.count = 0;
    return false;
}

static void end(struct cx_running_rank *running)
{
    cx_handle_close(running->handle);
    free(running->awaited.items);
    *running = (struct cx_running_rank){.ended = true};
}

static void advance(struct cx_runner *runner, struct cx_running_rank *running)
{
    if (!running->handle) {
        running->handle = runner->policy->open(runner, running->rank);
        if (!running->handle)
            return;
        cx_use_tables(running->handle, &runner->tables);
        if (!runner->tables.plain)
            cortex_fail(&running->handle->public,
                        "this translation does not give the plain stream");
    }
    struct cx_handle *handle = running->handle;
    while (!runner->failure && !is_blocked(running)) {
        if (!handle->error && (handle->public.active || handle->queue.first)) {
            step(running);
            continue;
        }
        runner->failure = cx_scout_failure(handle);
        runner->ranks_left--;
        end(running);
        return;
    }
}

static void start(struct cx_runner *runner)
{
    size_t count = (size_t)runner->rank_count;

    cx_fill_tables(&runner->tables, &callbacks, runner->translation);
    runner->ranks = calloc(count + 1, sizeof *runner->ranks);
    if (!runner->ranks || !CX_RESERVE(runner->runnable, count) ||
        !cx_index_grow(&runner->requests) || !cx_index_grow(&runner->channels)) {
        cx_runner_out_of_memory(runner);
        return;
    }
    runner->ranks_left = runner->rank_count;
    for (int rank = runner->rank_count - 1; rank >= 0; rank--) {
        runner->ranks[rank] = (struct cx_running_rank){.runner = runner, .rank = rank};
        runner->runnable.items[runner->runnable.count++] = rank;
    }
}

void cx_run(struct cx_runner *runner)
{
    for (start(runner); !runner->failure && runner->ranks_left > 0;) {
        if (runner->runnable.count > 0)
            advance(runner, &runner->ranks[runner->runnable.items[--runner->runnable.count]]);
        else
            runner->policy->unblock(runner);
    }
}

void cx_runner_free(struct cx_runner *runner)
{
    for (int rank = 0; runner->ranks && rank < runner->rank_count; rank++)
        end(&runner->ranks[rank]);
    free(runner->ranks);
    free(runner->runnable.items);
    free(runner->requests.buckets);
    free(runner->channels.buckets);
    cx_table_clear(&runner->gatherings, free);
    cx_arena_free(&runner->memory);
}
