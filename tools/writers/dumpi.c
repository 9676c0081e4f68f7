/* dumpi: the plain stream as a trace of its own, which CODES and SST/macro replay as they are.
 * It has no call that either of them stops at, and only predefined datatypes. */
#include "tools/writers/counts.h"
#include "tools/writers/folder.h"

#include <cortex/dumpi-writer.h>

#include <stdlib.h>

enum { SECOND = 1000000000 };

struct trace {
    char prefix[PATH_MAX];
    cortex_dumpi_writer *file;
    int64_t clock; /* where the last record stopped */
    int64_t start_of_second;
    int32_t second;
};

/* Most records fall in the same second as the one before. */
static inline dumpi_clock clock_at(struct trace *trace, int64_t time)
{
    if ((uint64_t)time - (uint64_t)trace->start_of_second >= SECOND) {
        dumpi_clock clock = dumpi_clock_init_scale(time, SECOND);
        if (time < 0)
            return clock;
        trace->second = clock.sec;
        trace->start_of_second = time - clock.nsec;
    }
    return (dumpi_clock){trace->second, (int32_t)(time - trace->start_of_second)};
}

static inline void record(struct trace *trace, int64_t start, int64_t stop, dumpi_function function,
                          const void *arguments)
{
    cortex_dumpi_write(trace->file, function, arguments, 0, nullptr,
                       &(dumpi_time){clock_at(trace, start), clock_at(trace, stop)});
    trace->clock = stop;
}

#define RECORD(function, type, ...) \
    record(trace, call->start, call->stop, function, &(type){__VA_ARGS__})

static void record_messages(struct replay *replay, const struct call *call)
{
    struct trace *trace = replay->state;
    const struct message *first = call->messages;
    struct count size = count_of(replay, first);

#define FIRST size.count, size.datatype, first->peer, first->tag
    if (call->count == 2) {
        struct count room = count_of(replay, &first[1]);
        RECORD(DUMPI_Sendrecv, dumpi_sendrecv, FIRST, room.count, room.datatype, first[1].peer,
               first[1].tag, DUMPI_COMM_WORLD, nullptr);
    } else if (first->direction == SEND && first->request) {
        RECORD(DUMPI_Isend, dumpi_isend, FIRST, DUMPI_COMM_WORLD, first->request);
    } else if (first->request) {
        RECORD(DUMPI_Irecv, dumpi_irecv, FIRST, DUMPI_COMM_WORLD, first->request);
    } else if (first->direction == SEND) {
        RECORD(DUMPI_Send, dumpi_send, FIRST, DUMPI_COMM_WORLD);
    } else {
        RECORD(DUMPI_Recv, dumpi_recv, FIRST, DUMPI_COMM_WORLD, nullptr);
    }
}

static void record_wait(struct trace *trace, const struct call *call)
{
    dumpi_request *requests = (dumpi_request *)call->requests;

    if (call->count == 1)
        RECORD(DUMPI_Wait, dumpi_wait, requests[0], nullptr);
    else
        RECORD(DUMPI_Waitall, dumpi_waitall, call->count, requests, nullptr);
}

static void write_call(struct replay *replay, const struct call *call)
{
    struct trace *trace = replay->state;

    if (!trace->file)
        return;
    /* Simulators take every gap between records for computation, and ignore MPI_Wtime. */
    if (call->kind != START && trace->clock < call->start - call->compute)
        record(trace, trace->clock, call->start - call->compute, DUMPI_Wtime, &(dumpi_wtime){});
    switch (call->kind) {
    case START:
        RECORD(DUMPI_Init, dumpi_init, 0, nullptr);
        break;
    case BLOCKING:
    case NONBLOCKING:
        record_messages(replay, call);
        break;
    case WAIT:
        record_wait(trace, call);
        break;
    case FINISH:
        RECORD(DUMPI_Finalize, dumpi_finalize, 0);
        break;
    }
}

static void begin_rank(struct replay *replay)
{
    struct trace *trace = replay->state;
    char *host = cortex_host_of(replay->profile);

    trace->file = cortex_dumpi_create(trace->prefix, replay->rank, host);
    replay->failed |= !trace->file;
    free(host);
}

static void end_rank(struct replay *replay)
{
    struct trace *trace = replay->state;
    replay->failed |= trace->file && cortex_dumpi_finish(trace->file) != 0;
}

static void start(struct replay *replay)
{
    path_in_folder(replay, "trace", ((struct trace *)replay->state)->prefix);
}

static void begin(struct replay *replay)
{
    const struct trace *trace = replay->state;

    replay->failed = replay->failed ||
                     cortex_dumpi_write_meta(trace->prefix, cortex_world_size(replay->source)) != 0;
}

const struct writer dumpi_writer = {.name = "dumpi",
                                    .writes_folder = true,
                                    .runs = true,
                                    .only_requests = true,
                                    .state_size = sizeof(struct trace),
                                    .start = start,
                                    .begin = begin,
                                    .begin_rank = begin_rank,
                                    .call = write_call,
                                    .end_rank = end_rank};
