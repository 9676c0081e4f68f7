/* perfetto: a timeline in the Trace Event JSON that Perfetto opens. It holds no text of the user's.
 *
 * A slice is a recorded call, since the steps inside a collective have no times of their own. An
 * arrow leads from the start of the call that sends to the end of the call that receives. */
#include "tools/common/command.h"
#include "tools/common/trace-event.h"
#include "tools/writers/clocks.h"

enum { RANK_BITS = 22 };

static struct {
    struct clocks clocks;
    int track;

    /* The slice that is being gathered. */
    bool open;
    cortex_origin origin;
    int64_t start, stop;
    struct message *arrows;
    size_t count, room;
} timeline;

/* Up to the phase, which the caller names. */
static inline char *begin_event(struct output *out, int64_t time)
{
    return put_literal(put_event(reserve(out), timeline.track, time), ",\"ph\":\"");
}

static char *begin_slice(struct output *out, const char *name, int64_t start, int64_t stop)
{
    char *at = put_literal(begin_event(out, start), "X\",\"dur\":");

    at = put_literal(put_microseconds(at, stop - start), ",\"name\":\"");
    return put_char(stpcpy(at, name), '"');
}

/* Perfetto joins the ends that have the same name and id, which it reads as 64 bits in hex. */
static void write_arrow_end(const struct replay *replay, const struct message *message)
{
    bool sends = message->direction == SEND;
    uint64_t sender = (uint64_t)(sends ? replay->rank : message->peer),
             receiver = (uint64_t)(sends ? message->peer : replay->rank),
             id = ((uint64_t)message->ordinal << RANK_BITS | sender) << RANK_BITS | receiver;
    int64_t last_instant = timeline.stop - (timeline.stop > timeline.start);
    char *at = begin_event(replay->out, sends ? timeline.start : last_instant);

    at = sends ? put_literal(at, "s\"") : put_literal(at, "f\",\"bp\":\"e\"");
    at = put_literal(at, ",\"cat\":\"message\",\"name\":\"tag ");
    at = put_literal(put_integer(at, message->tag), "\",\"id\":\"");
    for (int shift = (63 - __builtin_clzll(id | 1)) & ~3; shift >= 0; shift -= 4)
        at = put_char(at, "0123456789abcdef"[id >> shift & 0xf]);
    commit(replay->out, put_literal(at, "\"}"));
}

static void close_slice(const struct replay *replay)
{
    int64_t sends = 0, bytes = 0;

    if (!timeline.open)
        return;
    for (size_t i = 0; i < timeline.count; i++) {
        const struct message *message = &timeline.arrows[i];
        sends += message->direction == SEND;
        bytes += message->direction == SEND && message->bytes > 0 ? message->bytes : 0;
    }
    char *at = begin_slice(replay->out, dumpi_function_label(timeline.origin.function),
                           timeline.start, timeline.stop);
    at = put_integer(put_literal(at, ",\"args\":{\"record\":"), timeline.origin.index);
    if (sends > 0) {
        at = put_integer(put_literal(at, ",\"sends\":"), sends);
        at = put_integer(put_literal(at, ",\"bytes\":"), bytes);
    }
    commit(replay->out, put_literal(at, "}}"));

    for (size_t i = 0; i < timeline.count; i++)
        if (timeline.arrows[i].peer >= 0 && timeline.arrows[i].tag >= 0)
            write_arrow_end(replay, &timeline.arrows[i]);
    timeline.open = false;
    timeline.count = 0;
}

static void keep_arrow(const struct message *message)
{
    timeline.arrows = reach(timeline.arrows, &timeline.room, timeline.count, sizeof *message);
    timeline.arrows[timeline.count++] = *message;
}

static void write_call(struct replay *replay, const struct call *call)
{
    if (call->kind == START) {
        set_clock(&timeline.clocks, replay);
        return;
    }
    int64_t start = common_time(&timeline.clocks, call->start);

    if (call->kind == FINISH || call->compute > 0 ||
        call->messages->origin->index != timeline.origin.index)
        close_slice(replay);
    if (call->compute > 0) {
        int64_t from = common_time(&timeline.clocks, call->start - call->compute);
        commit(replay->out, put_char(begin_slice(replay->out, "compute", from, start), '}'));
    }
    if (call->kind == FINISH)
        return;
    if (!timeline.open) {
        timeline.open = true;
        timeline.origin = *call->messages->origin;
        timeline.start = start;
    }
    timeline.stop = common_time(&timeline.clocks, call->stop);
    for (const struct message *message = call->messages; message < call->messages + call->count;
         message++)
        if (call->kind != (message->direction == SEND ? WAIT : NONBLOCKING))
            keep_arrow(message);
}

static void begin(struct replay *replay)
{
    begin_trace_events(replay->out, "MPI ranks");
}

static void begin_rank(struct replay *replay)
{
    struct snippet name;

    timeline.track = replay->rank;
    set_snippet(&name, "rank %d", replay->rank);
    name_track(replay->out, timeline.track, name.text);
}

static void end(struct replay *replay)
{
    end_trace_events(replay->out);
    free_clocks(&timeline.clocks);
    free(timeline.arrows);
}

const struct writer perfetto_writer = {.name = "perfetto",
                                       .ordinals = true,
                                       .begin = begin,
                                       .begin_rank = begin_rank,
                                       .call = write_call,
                                       .end = end};
