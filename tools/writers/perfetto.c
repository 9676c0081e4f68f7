/* perfetto: a timeline in the Trace Event JSON that Perfetto opens. It holds no text of the user's.
 *
 * A slice is a recorded call, since the steps inside a collective have no times of their own. An
 * arrow leads from the start of the call that sends to the end of the call that receives. */
#include "tools/common/command.h"
#include "tools/common/trace-event.h"
#include "tools/writers/writer.h"

enum { RANK_BITS = 22 };

/* The slice that is being gathered. */
struct slice {
    bool open;
    cortex_origin origin;
    int64_t start, stop;
    struct message *arrows;
    size_t count, room;
};

/* Up to the phase, which the caller names. */
static inline char *begin_event(const struct replay *replay, int64_t time)
{
    return put_literal(put_event(reserve(replay->out), replay->rank, time), ",\"ph\":\"");
}

static char *begin_slice(const struct replay *replay, const char *name, int64_t start, int64_t stop)
{
    char *at = put_literal(begin_event(replay, start), "X\",\"dur\":");

    at = put_literal(put_microseconds(at, stop - start), ",\"name\":\"");
    return put_char(stpcpy(at, name), '"');
}

/* Perfetto joins the ends that have the same name and id, which it reads as 64 bits in hex. */
static void write_arrow_end(const struct replay *replay, const struct message *message)
{
    const struct slice *slice = replay->state;
    bool sends = message->direction == SEND;
    uint64_t sender = (uint64_t)(sends ? replay->rank : message->peer),
             receiver = (uint64_t)(sends ? message->peer : replay->rank),
             id = ((uint64_t)message->ordinal << RANK_BITS | sender) << RANK_BITS | receiver;
    int64_t last_instant = slice->stop - (slice->stop > slice->start);
    char *at = begin_event(replay, sends ? slice->start : last_instant);

    at = sends ? put_literal(at, "s\"") : put_literal(at, "f\",\"bp\":\"e\"");
    at = put_literal(at, ",\"cat\":\"message\",\"name\":\"tag ");
    at = put_literal(put_integer(at, message->tag), "\",\"id\":\"");
    for (int shift = (63 - __builtin_clzll(id | 1)) & ~3; shift >= 0; shift -= 4)
        at = put_char(at, "0123456789abcdef"[id >> shift & 0xf]);
    commit(replay->out, put_literal(at, "\"}"));
}

static void close_slice(const struct replay *replay)
{
    struct slice *slice = replay->state;
    int64_t sends = 0, bytes = 0;

    if (!slice->open)
        return;
    for (size_t i = 0; i < slice->count; i++) {
        const struct message *message = &slice->arrows[i];
        sends += message->direction == SEND;
        bytes += message->direction == SEND && message->bytes > 0 ? message->bytes : 0;
    }
    char *at = begin_slice(replay, dumpi_function_label(slice->origin.function), slice->start,
                           slice->stop);
    at = put_integer(put_literal(at, ",\"args\":{\"record\":"), slice->origin.index);
    if (sends > 0) {
        at = put_integer(put_literal(at, ",\"sends\":"), sends);
        at = put_integer(put_literal(at, ",\"bytes\":"), bytes);
    }
    commit(replay->out, put_literal(at, "}}"));

    for (size_t i = 0; i < slice->count; i++)
        if (slice->arrows[i].peer >= 0 && slice->arrows[i].tag >= 0)
            write_arrow_end(replay, &slice->arrows[i]);
    slice->open = false;
    slice->count = 0;
}

static void keep_arrow(struct slice *slice, const struct message *message)
{
    slice->arrows = reach(slice->arrows, &slice->room, slice->count, sizeof *message);
    slice->arrows[slice->count++] = *message;
}

static void write_call(struct replay *replay, const struct call *call)
{
    struct slice *slice = replay->state;

    if (call->kind == START)
        return;
    int64_t start = common_time(replay, call->start);

    if (call->kind == FINISH || call->compute > 0 ||
        call->messages->origin->index != slice->origin.index)
        close_slice(replay);
    if (call->compute > 0) {
        int64_t from = common_time(replay, call->start - call->compute);
        commit(replay->out, put_char(begin_slice(replay, "compute", from, start), '}'));
    }
    if (call->kind == FINISH)
        return;
    if (!slice->open) {
        slice->open = true;
        slice->origin = *call->messages->origin;
        slice->start = start;
    }
    slice->stop = common_time(replay, call->stop);
    for (const struct message *message = call->messages; message < call->messages + call->count;
         message++)
        if (call->kind != (message->direction == SEND ? WAIT : NONBLOCKING))
            keep_arrow(slice, message);
}

static void begin(struct replay *replay)
{
    begin_trace_events(replay->out, "MPI ranks");
}

static void begin_rank(struct replay *replay)
{
    struct snippet name;

    set_snippet(&name, "rank %d", replay->rank);
    name_track(replay->out, replay->rank, name.text);
}

static void end(struct replay *replay)
{
    end_trace_events(replay->out);
}

static void stop(struct replay *replay)
{
    free(((struct slice *)replay->state)->arrows);
}

const struct writer perfetto_writer = {.name = "perfetto",
                                       .ordinals = true,
                                       .one_clock = true,
                                       .state_size = sizeof(struct slice),
                                       .begin = begin,
                                       .begin_rank = begin_rank,
                                       .call = write_call,
                                       .end = end,
                                       .stop = stop};
