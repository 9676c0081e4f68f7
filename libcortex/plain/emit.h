/* The seven calls of the plain stream, with their times and request numbers.
 *
 * `at` is the call that they stand for. Time spent in it goes to the one that is `last`; the
 * others take no time. While a thread's call overlaps another's, nothing blocks until its end. */
#ifndef CX_PLAIN_EMIT_H
#define CX_PLAIN_EMIT_H

#include "plain/itinerary.h"
#include "stream/dispatch.h"
#include "stream/errors.h"

enum { CX_FIRST_REQUEST = 1 << 30 };

struct cx_moment {
    const struct cx_call *at;
    dumpi_comm comm;
    bool last;
};

/* Defines CX_LARGE_SEND or CX_LARGE_RECV, and gives the count of it that has so many bytes. */
int cx_count_large(struct cx_handle *handle, dumpi_datatype type, int64_t bytes);

/* Gives a message of that many bytes a count and a datatype. */
CX_INLINE void cx_measure_in_bytes(struct cx_handle *handle, struct cx_message *message,
                                   int64_t bytes)
{
    message->bytes = bytes;
    message->count = (int)bytes;
    message->datatype = DUMPI_BYTE;
    if (CX_SELDOM(bytes > INT32_MAX)) {
        message->datatype = message->sending ? CX_LARGE_SEND : CX_LARGE_RECV;
        message->count = cx_count_large(handle, message->datatype, bytes);
    }
}

/* MPI_Wait if `singly`, else MPI_Waitall; nothing if the list is empty. Empties the list. */
void cx_emit_wait(struct cx_handle *handle, struct cx_moment moment,
                  struct cx_request_list *requests, dumpi_status *statuses, bool singly);

/* Any other call. Only its times may change, so that they do not run backwards. */
void cx_emit_unchanged(struct cx_handle *handle, const struct cx_call *call);

/* MPI_Wtime over what is left of the call's time, which would otherwise look like computation. */
void cx_emit_rest_of_time(struct cx_handle *handle, const struct cx_call *call);

/* Keeps a request until the end of the overlapping call that is being lowered. */
void cx_wait_at_end_of_call(struct cx_handle *handle, dumpi_request request);

/* The rest is inline, because every message passes through it. */

/* A time as one number that compares as the time does. */
static inline uint64_t cx_instant(dumpi_clock clock)
{
    return (uint64_t)(uint32_t)clock.sec << 32 | (uint32_t)clock.nsec;
}

static inline dumpi_clock cx_clock_at(uint64_t instant)
{
    return (dumpi_clock){(int32_t)(instant >> 32), (int32_t)instant};
}

/* Moves the clock on. Gives the recorded time if that will do, and else `adjusted`. */
CX_INLINE const dumpi_time *cx_stamp(uint64_t *clock, const dumpi_time *recorded, bool last,
                                     dumpi_time *adjusted)
{
    uint64_t start = cx_instant(recorded->start), stop = cx_instant(recorded->stop);

    if (last && CX_USUALLY(*clock <= start) && CX_USUALLY(start <= stop)) {
        *clock = stop;
        return recorded;
    }
    start = start < *clock ? *clock : start;
    *clock = last && start < stop ? stop : start;
    *adjusted = (dumpi_time){cx_clock_at(start), cx_clock_at(*clock)};
    return adjusted;
}

CX_INLINE void cx_emit(struct cx_handle *handle, struct cx_moment moment, dumpi_function function,
                       const void *arguments)
{
    const struct cx_call *at = moment.at;
    dumpi_time cpu, wall;

    cx_hand_over(handle, function, arguments, at->thread,
                 cx_stamp(&handle->plain.cpu, at->cpu, moment.last, &cpu),
                 cx_stamp(&handle->plain.wall, at->wall, moment.last, &wall),
                 moment.last ? at->perf : &cx_no_counters);
}

static inline bool cx_overlapping(const struct cx_handle *handle)
{
    return handle->call->phase == CX_BEGIN;
}

static inline void cx_keep_request(struct cx_handle *handle, struct cx_request_list *list,
                                   dumpi_request request)
{
    if (!CX_APPEND(*list, request))
        cx_out_of_memory(handle);
}

static inline void cx_describe(struct cx_handle *handle, const struct cx_message *send,
                               const struct cx_message *recv)
{
    cortex_origin *origin = &handle->origin.public;

    origin->comm = (send ? send : recv)->comm;
    origin->send_bytes = send ? send->bytes : 0;
    origin->recv_bytes = recv ? recv->bytes : 0;
    origin->synchronous = send && send->synchronous;
}

static inline dumpi_request cx_next_request(const struct cx_plain *plain)
{
    return CX_FIRST_REQUEST + (dumpi_request)(plain->requests_made % CX_FIRST_REQUEST);
}

CX_INLINE void cx_record_message(struct cx_handle *handle, enum cx_leg_kind kind,
                                 const struct cx_message *message)
{
    if (message && CX_SELDOM(handle->plain.recorder))
        cx_record_post(handle->plain.recorder, kind, message->peer, message->tag, message->bytes,
                       handle->origin.public.repeats);
}

/* MPI_Isend or MPI_Irecv. Gives the request. */
CX_INLINE dumpi_request cx_emit_nonblocking(struct cx_handle *handle, struct cx_moment moment,
                                            const struct cx_message *message)
{
    const struct cx_message *m = message;
    dumpi_request request = cx_next_request(&handle->plain);

    handle->plain.requests_made++;
    cx_record_message(handle, m->sending ? CX_LEG_ISEND : CX_LEG_IRECV, m);
    if (m->sending) {
        cx_describe(handle, m, nullptr);
        cx_emit(handle, moment, DUMPI_Isend,
                &(dumpi_isend){m->count, m->datatype, m->peer, m->tag, moment.comm, request});
    } else {
        cx_describe(handle, nullptr, m);
        cx_emit(handle, moment, DUMPI_Irecv,
                &(dumpi_irecv){m->count, m->datatype, m->peer, m->tag, moment.comm, request});
    }
    return request;
}

/* MPI_Send, MPI_Recv or MPI_Sendrecv. Either message may be NULL, and so may the status. */
CX_INLINE void cx_emit_blocking(struct cx_handle *handle, struct cx_moment moment,
                                const struct cx_message *send, const struct cx_message *recv,
                                const dumpi_status *status)
{
    dumpi_status matched, *given = nullptr;

    if (!send && !recv)
        return;
    if (CX_SELDOM(cx_overlapping(handle))) {
        if (send)
            cx_wait_at_end_of_call(handle, cx_emit_nonblocking(handle, moment, send));
        if (recv)
            cx_wait_at_end_of_call(handle, cx_emit_nonblocking(handle, moment, recv));
        return;
    }
    if (recv && status) {
        matched = (dumpi_status){.bytes = status->bytes, .source = recv->peer, .tag = recv->tag};
        given = &matched;
    }
    cx_record_message(handle, recv ? CX_LEG_SEND_AND : CX_LEG_SEND, send);
    cx_record_message(handle, CX_LEG_RECV, recv);
    cx_describe(handle, send, recv);
    if (!recv)
        cx_emit(handle, moment, DUMPI_Send,
                &(dumpi_send){send->count, send->datatype, send->peer, send->tag, moment.comm});
    else if (!send)
        cx_emit(
            handle, moment, DUMPI_Recv,
            &(dumpi_recv){recv->count, recv->datatype, recv->peer, recv->tag, moment.comm, given});
    else
        cx_emit(handle, moment, DUMPI_Sendrecv,
                &(dumpi_sendrecv){send->count, send->datatype, send->peer, send->tag, recv->count,
                                  recv->datatype, recv->peer, recv->tag, moment.comm, given});
}

#endif
