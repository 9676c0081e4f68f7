#include "plain/emit.h"

#include "plain/tags.h"
#include "stream/dispatch.h"
#include "stream/errors.h"

enum {
    FIRST_REQUEST = 1 << 30,
    LONGEST_WAITALL = 2047 /* CODES takes no more */
};

static inline dumpi_time stamp(dumpi_clock *clock, const dumpi_time *recorded, bool last)
{
    dumpi_clock start = cx_before(recorded->start, *clock) ? *clock : recorded->start;

    *clock = last && cx_before(start, recorded->stop) ? recorded->stop : start;
    return (dumpi_time){start, *clock};
}

static inline void emit(struct cx_handle *handle, struct cx_moment moment, dumpi_function function,
                        const void *arguments)
{
    if (handle->plain.purpose == CX_FORESEE || handle->error)
        return;
    dumpi_time cpu = stamp(&handle->plain.cpu, moment.at->cpu, moment.last);
    dumpi_time wall = stamp(&handle->plain.wall, moment.at->wall, moment.last);
    struct cx_call call = {.function = function,
                           .thread = moment.at->thread,
                           .arguments = arguments,
                           .cpu = &cpu,
                           .wall = &wall,
                           .perf = moment.last ? moment.at->perf : &cx_no_counters};
    cx_deliver(handle, &call);
}

void cx_emit_unchanged(struct cx_handle *handle, const struct cx_call *call)
{
    emit(handle, (struct cx_moment){.at = call, .last = true}, call->function, call->arguments);
}

void cx_emit_rest_of_time(struct cx_handle *handle, const struct cx_call *call)
{
    emit(handle, (struct cx_moment){.at = call, .last = true}, DUMPI_Wtime, &(dumpi_wtime){0});
}

/* Looks for a count that divides the bytes, so that the size fits an int too. A prime number of
 * bytes has to be one element. */
static CX_COLD void measure_large(struct cx_handle *handle, struct cx_message *message)
{
    int64_t bytes = message->bytes, size = (bytes + INT32_MAX - 1) / INT32_MAX;

    while (bytes % size != 0 && size <= bytes / size)
        size++;
    if (bytes % size != 0)
        size = bytes;
    message->count = (int)(bytes / size);
    message->datatype = message->sending ? CX_LARGE_SEND : CX_LARGE_RECV;
    handle->origin.large[CX_LARGE_SEND - message->datatype] = (cortex_datatype){size, size};
}

void cx_measure_in_bytes(struct cx_handle *handle, struct cx_message *message, int64_t bytes)
{
    message->bytes = bytes;
    message->count = (int)bytes;
    message->datatype = DUMPI_BYTE;
    if (bytes > INT32_MAX)
        measure_large(handle, message);
}

void cx_keep_request(struct cx_handle *handle, struct cx_request_list *list, dumpi_request request)
{
    if (!CX_APPEND(*list, request))
        cx_out_of_memory(handle);
}

static bool overlapping(const struct cx_handle *handle)
{
    return handle->call->phase == CX_BEGIN;
}

static void wait_at_end_of_call(struct cx_handle *handle, dumpi_request request)
{
    if (CX_REACH(handle->plain.lanes, handle->call->lane))
        cx_keep_request(handle, &handle->plain.lanes.items[handle->call->lane], request);
    else
        cx_out_of_memory(handle);
}

static inline void describe(struct cx_handle *handle, const struct cx_message *send,
                            const struct cx_message *recv)
{
    cortex_origin *origin = &handle->origin.public;

    origin->comm = (send ? send : recv)->route.comm;
    origin->send_bytes = send ? send->bytes : 0;
    origin->recv_bytes = recv ? recv->bytes : 0;
    origin->synchronous = send && send->synchronous;
}

dumpi_request cx_emit_nonblocking(struct cx_handle *handle, struct cx_moment moment,
                                  const struct cx_message *message)
{
    const struct cx_message *m = message;
    dumpi_request request =
        FIRST_REQUEST + (dumpi_request)(handle->plain.requests_made++ % FIRST_REQUEST);

    if (m->sending) {
        describe(handle, m, NULL);
        emit(handle, moment, DUMPI_Isend,
             &(dumpi_isend){m->count, m->datatype, m->peer, m->tag, moment.comm, request});
    } else {
        describe(handle, NULL, m);
        emit(handle, moment, DUMPI_Irecv,
             &(dumpi_irecv){m->count, m->datatype, m->peer, m->tag, moment.comm, request});
    }
    return request;
}

void cx_emit_blocking(struct cx_handle *handle, struct cx_moment moment,
                      const struct cx_message *send, const struct cx_message *recv,
                      const dumpi_status *status)
{
    dumpi_status matched, *given = NULL;

    if (!send && !recv)
        return;
    if (overlapping(handle)) {
        if (send)
            wait_at_end_of_call(handle, cx_emit_nonblocking(handle, moment, send));
        if (recv)
            wait_at_end_of_call(handle, cx_emit_nonblocking(handle, moment, recv));
        return;
    }
    if (recv && status) {
        matched = (dumpi_status){.bytes = status->bytes, .source = recv->peer, .tag = recv->tag};
        given = &matched;
    }
    describe(handle, send, recv);
    if (!recv)
        emit(handle, moment, DUMPI_Send,
             &(dumpi_send){send->count, send->datatype, send->peer, send->tag, moment.comm});
    else if (!send)
        emit(handle, moment, DUMPI_Recv,
             &(dumpi_recv){recv->count, recv->datatype, recv->peer, recv->tag, moment.comm, given});
    else
        emit(handle, moment, DUMPI_Sendrecv,
             &(dumpi_sendrecv){send->count, send->datatype, send->peer, send->tag, recv->count,
                               recv->datatype, recv->peer, recv->tag, moment.comm, given});
}

void cx_emit_wait(struct cx_handle *handle, struct cx_moment moment,
                  struct cx_request_list *requests, dumpi_status *statuses, bool singly)
{
    size_t count = requests->count;
    bool last = moment.last;

    requests->count = 0;
    if (overlapping(handle)) {
        for (size_t i = 0; i < count; i++)
            wait_at_end_of_call(handle, requests->items[i]);
    } else if (singly && count == 1) {
        emit(handle, moment, DUMPI_Wait, &(dumpi_wait){requests->items[0], statuses});
    } else {
        for (size_t done = 0, part; done < count; done += part) {
            part = count - done < LONGEST_WAITALL ? count - done : LONGEST_WAITALL;
            moment.last = last && done + part == count;
            emit(handle, moment, DUMPI_Waitall,
                 &(dumpi_waitall){(int)part, requests->items + done,
                                  statuses ? statuses + done : NULL});
        }
    }
}

/* Fills in one direction of a transfer. False if there is none, or the stream has failed. */
static inline bool address(struct cx_handle *handle, const cortex_transfer *transfer, bool sending,
                           struct cx_message *message)
{
    const struct cx_comm_facts *facts = (const struct cx_comm_facts *)transfer->comm;
    const cortex_comm *comm = transfer->comm;
    bool remote = comm->remote_size > 0 && !transfer->local;
    const int *peers = remote ? comm->remote_members : comm->members;
    int peer = sending ? transfer->dest : transfer->source;
    int64_t bytes = sending ? transfer->send_bytes : transfer->recv_bytes;

    if (peer == CORTEX_NOBODY)
        return false;
    if (peer < 0 || peer >= (remote ? comm->remote_size : comm->size) || bytes < 0)
        return cx_fail(handle, "rank %d is not in its communicator, or a size is negative", peer);
    message->sending = sending;
    message->synchronous = transfer->posting == CORTEX_SYNCHRONOUS;
    message->route.comm = comm->number;
    message->peer = peer;
    message->tag = transfer->tag;
    if (handle->plain.on || (comm->remote_size > 0 && transfer->local))
        message->peer = peers ? peers[peer] : CORTEX_UNKNOWN;
    if (handle->plain.on)
        message->tag = cx_plain_tag(handle, facts->context, transfer->tag);
    cx_measure_in_bytes(handle, message, bytes);
    return true;
}

int cortex_post_transfer(cortex_dumpi_profile *profile, const cortex_transfer *transfer,
                         uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                         const dumpi_perfinfo *perf)
{
    struct cx_handle *handle = cx_handle_of(profile);
    struct cx_call at = cx_posted_call(DUMPI_Send, NULL, thread, cpu, wall, perf);
    struct cx_moment moment = {&at, DUMPI_COMM_WORLD, transfer->last};
    struct cx_message send, recv;

    handle->origin.public.algorithm = transfer->algorithm;
    handle->origin.public.step = transfer->step;
    if (transfer->posting == CORTEX_WAIT_ALL) {
        cx_emit_wait(handle, moment, &handle->plain.batch, NULL, false);
        return !handle->error;
    }
    if (!handle->plain.on && !(transfer->comm->remote_size > 0 && transfer->local))
        moment.comm = ((const struct cx_comm *)transfer->comm)->number;
    bool sends = address(handle, transfer, true, &send),
         receives = address(handle, transfer, false, &recv);
    if (transfer->posting != CORTEX_NONBLOCKING) {
        cx_emit_blocking(handle, moment, sends ? &send : NULL, receives ? &recv : NULL, NULL);
        return !handle->error;
    }
    if (sends)
        cx_keep_request(handle, &handle->plain.batch, cx_emit_nonblocking(handle, moment, &send));
    if (receives)
        cx_keep_request(handle, &handle->plain.batch, cx_emit_nonblocking(handle, moment, &recv));
    return !handle->error;
}
