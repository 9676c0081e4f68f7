/* simgrid: a time-independent trace for smpirun -replay, with a platform and a host file.
 *
 * A wait names no request there: it takes the oldest with its sender, receiver and tag. Those
 * messages are matched in order, so that one is never held up for longer than the one we mean.
 * "sendRecv" has no tag and "waitall" no list, so both are spelled out. */
#include "tools/common/command.h"
#include "tools/writers/counts.h"
#include "tools/writers/folder.h"

enum action { POST_BLOCKING, POST, COMPLETE };

enum { SHORT_TAGS = 10000 };

struct file {
    char name[32];
    bool open;
    struct snippet verbs[COMPLETE + 1][RECEIVE + 1], compute, self;
    int long_tag; /* the last one, which a collective uses again and again */
    struct snippet long_tag_text;
    int64_t pending;
    bool owes_waitall;
};

/* ---- The machine ---- */

/* At 1 Gflop/s, a flop is a nanosecond of the trace. */
static void write_platform(struct output *out, uint32_t nodes, int cores)
{
    write_format(out,
                 "<?xml version=\"1.0\"?>\n"
                 "<!DOCTYPE platform SYSTEM \"https://simgrid.org/simgrid.dtd\">\n"
                 "<platform version=\"4.1\">\n"
                 "  <cluster id=\"cluster\" prefix=\"node\" suffix=\"\" radical=\"0-%u\"\n"
                 "           speed=\"1Gf\" core=\"%d\" bw=\"12.5GBps\" lat=\"500ns\"\n"
                 "           sharing_policy=\"SPLITDUPLEX\" loopback_bw=\"50GBps\" "
                 "loopback_lat=\"100ns\"/>\n"
                 "</platform>\n",
                 nodes - 1, cores);
}

static void write_machine(struct replay *replay)
{
    uint32_t size = (uint32_t)cortex_world_size(replay->source), nodes = 0;
    int cores = 0;

    if (!open_in_folder(replay, "hostfile"))
        return;
    int *ranks_on = allocate(size, sizeof *ranks_on);
    for (uint32_t rank = 0; rank < size; rank++) {
        uint32_t node = node_of(replay, (int)rank);
        write_format(replay->out, "node%u\n", node);
        nodes = node < nodes ? nodes : node + 1;
        cores += ++ranks_on[node] > cores;
    }
    free(ranks_on);
    close_in_folder(replay);
    if (!open_in_folder(replay, "platform.xml"))
        return;
    write_platform(replay->out, nodes, cores);
    close_in_folder(replay);
}

/* ---- Actions ---- */

ALWAYS_INLINE char *put_tag(struct file *file, char *at, int tag)
{
    if (tag < SHORT_TAGS)
        return put_integer(put_char(at, ' '), tag);
    if (tag != file->long_tag) {
        struct snippet *text = &file->long_tag_text;
        text->length = (uint8_t)(put_integer(put_char(text->text, ' '), tag) - text->text);
        file->long_tag = tag;
    }
    return put_short_snippet(at, &file->long_tag_text);
}

ALWAYS_INLINE void write_action(struct replay *replay, enum action action,
                                const struct message *message)
{
    struct file *file = replay->state;
    char *at = put_short_snippet(reserve(replay->out), &file->verbs[action][message->direction]);

    at = put_integer(at, message->peer);
    if (action == COMPLETE && message->direction == RECEIVE)
        at = put_short_snippet(at, &file->self);
    at = put_tag(file, at, message->tag);
    if (action != COMPLETE) {
        struct count size = count_of(replay, message);
        at = put_integer(put_char(at, ' '), size.count);
        at = size.datatype == DUMPI_DOUBLE ? put_literal(at, " 0") : at;
    }
    commit(replay->out, put_char(at, '\n'));
}

ALWAYS_INLINE void post(struct replay *replay, const struct message *message)
{
    ((struct file *)replay->state)->pending++;
    write_action(replay, POST, message);
}

/* A rank's sends to itself cannot be told from its receives, and to wait for the wrong one may
 * deadlock. They are all waited for as soon as nothing else is pending. */
ALWAYS_INLINE void complete(struct replay *replay, const struct message *message)
{
    struct file *file = replay->state;

    if (message->peer == replay->rank)
        file->owes_waitall = true;
    else
        write_action(replay, COMPLETE, message);
    if (--file->pending == 0 && file->owes_waitall) {
        write_format(replay->out, "%d waitall\n", replay->rank);
        file->owes_waitall = false;
    }
}

static void write_call(struct replay *replay, const struct call *call)
{
    struct file *file = replay->state;
    struct output *out = replay->out;

    if (!file->open)
        return;
    if (call->compute > 0) {
        char *at = put_integer(put_short_snippet(reserve(out), &file->compute), call->compute);
        commit(out, put_char(at, '\n'));
    }
    switch (call->kind) {
    case START:
    case FINISH:
        write_format(out, "%d %s\n", replay->rank, call->kind == START ? "init" : "finalize");
        break;
    case BLOCKING:
        if (call->count == 2)
            post(replay, call->messages);
        write_action(replay, POST_BLOCKING, &call->messages[call->count - 1]);
        if (call->count == 2)
            complete(replay, call->messages);
        break;
    case NONBLOCKING:
        post(replay, call->messages);
        break;
    case WAIT:
        for (int i = 0; i < call->count; i++)
            complete(replay, &call->messages[i]);
        break;
    }
}

/* ---- Files ---- */

static const char *name_of(struct file *file, int rank)
{
    snprintf(file->name, sizeof file->name, "rank-%04d.txt", rank);
    return file->name;
}

static void begin(struct replay *replay)
{
    if (!open_in_folder(replay, "trace.txt"))
        return;
    for (int rank = 0; rank < cortex_world_size(replay->source); rank++)
        write_format(replay->out, "%s\n", name_of(replay->state, rank));
    close_in_folder(replay);
    write_machine(replay);
}

static void begin_rank(struct replay *replay)
{
    struct file *file = replay->state;
    int rank = replay->rank;

    file->open = open_in_folder(replay, name_of(file, rank));
    set_snippet(&file->verbs[POST_BLOCKING][SEND], "%d send ", rank);
    set_snippet(&file->verbs[POST_BLOCKING][RECEIVE], "%d recv ", rank);
    set_snippet(&file->verbs[POST][SEND], "%d isend ", rank);
    set_snippet(&file->verbs[POST][RECEIVE], "%d irecv ", rank);
    set_snippet(&file->verbs[COMPLETE][SEND], "%d wait %d ", rank, rank);
    set_snippet(&file->verbs[COMPLETE][RECEIVE], "%d wait ", rank);
    set_snippet(&file->compute, "%d compute ", rank);
    set_snippet(&file->self, " %d", rank);
}

static void end_rank(struct replay *replay)
{
    if (((struct file *)replay->state)->open)
        close_in_folder(replay);
}

const struct writer simgrid_writer = {.name = "simgrid",
                                      .writes_folder = true,
                                      .runs = true,
                                      .state_size = sizeof(struct file),
                                      .begin = begin,
                                      .begin_rank = begin_rank,
                                      .call = write_call,
                                      .end_rank = end_rank};
