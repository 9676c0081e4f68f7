/* Posted calls that wait to be delivered. */
#ifndef CX_STREAM_QUEUE_H
#define CX_STREAM_QUEUE_H

#include "stream/reader.h"
#include "support/arena.h"

/* Datatype numbers for a send and a receive whose bytes do not fit a count. */
enum { CX_LARGE_SEND = INT16_MAX, CX_LARGE_RECV = INT16_MAX - 1 };

/* For the matcher: what foresight has left open about a receive. See plain/foresight.h. */
struct cx_doubt {
    uint64_t note; /* its key, or 0 if there is no doubt */
    int next_peer;
    uint8_t kind;
    bool depends, optional, empty;
};

/* What travels with a delivered call, besides its arguments. */
struct cx_origin {
    cortex_origin public;
    cortex_datatype large[2]; /* CX_LARGE_SEND and CX_LARGE_RECV */
    struct cx_doubt doubt;
};

/* What the calls of one collective mostly have in common, and share while they wait. */
struct cx_setting {
    struct cx_origin origin;
    dumpi_time cpu, wall;
    const dumpi_perfinfo *perf;
    uint16_t thread;
};

/* A whole machine's ranks may each have an all-to-all waiting, so this is small. Its argument
 * struct follows it. */
struct cx_queued {
    struct cx_queued *next;
    const struct cx_setting *setting;
    int64_t send_bytes, recv_bytes;
    int step;
    unsigned repeats : 23; /* it comes so many more times, each a step later */
    unsigned function : 9;
};

static_assert(DUMPI_END_OF_STREAM < 1 << 9 && CX_MOST_RANKS < 1 << 23, "both fit");

/* A zeroed queue is empty. */
struct cx_queue {
    struct cx_queued *first, *last;
    struct cx_arena memory;
};

/* Copies the call with all that it points to. False when memory runs out. */
bool cx_queue_push(struct cx_queue *queue, const struct cx_call *call,
                   const struct cx_origin *origin);

/* Once the first call has been delivered. */
static inline void cx_queue_pop(struct cx_queue *queue)
{
    queue->first = queue->first->next;
    if (!queue->first)
        cx_arena_shrink(&queue->memory);
}

void cx_queue_free(struct cx_queue *queue);

#endif
