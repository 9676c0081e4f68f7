/* goal: a dependency graph per rank, for LogGOPSim and htsim.
 *
 * The order of lines means nothing, so each operation names those that it follows. "requires" waits
 * for one to finish and "irequires" for it to start, which is all that follows from a nonblocking
 * call. A wait is a computation of no length that requires its messages. */
#include "tools/writers/writer.h"

enum { REQUEST_NUMBERS = 1 << 30 };

/* "r" and a request's number, or "l" and a count of the other operations. */
struct label {
    char text[23];
    uint8_t length;
};

struct graph {
    int64_t labels;
    struct label latest[2]; /* what the next operation follows */
    int latest_count;
    bool only_started;
};

static inline void set_label(struct graph *graph, struct label *label, dumpi_request request)
{
    char *end = request ? put_integer(put_char(label->text, 'r'), request % REQUEST_NUMBERS)
                        : put_integer(put_char(label->text, 'l'), graph->labels++);
    label->length = (uint8_t)(end - label->text);
}

static inline char *put_label(char *at, const struct label *label)
{
    memcpy(at, label, sizeof *label);
    return at + label->length;
}

static inline char *put_dependencies(const struct graph *graph, char *at, const struct label *label)
{
    for (int i = 0; i < graph->latest_count; i++) {
        at = put_label(at, label);
        at = graph->only_started ? put_literal(at, " irequires ") : put_literal(at, " requires ");
        at = put_char(put_label(at, &graph->latest[i]), '\n');
    }
    return at;
}

static void write_calc(struct graph *graph, struct output *out, int64_t time)
{
    struct label label;

    set_label(graph, &label, 0);
    char *at = put_integer(put_literal(put_label(reserve(out), &label), ": calc "), time);
    commit(out, put_dependencies(graph, put_char(at, '\n'), &label));
    graph->latest[0] = label;
    graph->latest_count = 1;
    graph->only_started = false;
}

static void write_messages(struct graph *graph, struct output *out, const struct call *call)
{
    struct label labels[2];
    char *at = reserve(out);

    for (int i = 0; i < call->count; i++) {
        const struct message *message = &call->messages[i];
        bool sends = message->direction == SEND;
        set_label(graph, &labels[i], message->request);
        at = put_label(at, &labels[i]);
        at = sends ? put_literal(at, ": send ") : put_literal(at, ": recv ");
        at = put_integer(at, message->bytes);
        at = sends ? put_literal(at, "b to ") : put_literal(at, "b from ");
        at = put_integer(put_literal(put_integer(at, message->peer), " tag "), message->tag);
        at = put_dependencies(graph, put_char(at, '\n'), &labels[i]);
    }
    commit(out, at);
    memcpy(graph->latest, labels, sizeof labels);
    graph->latest_count = call->count;
    graph->only_started = call->kind == NONBLOCKING;
}

static void write_wait(struct graph *graph, struct output *out, const struct call *call)
{
    struct label awaited;

    write_calc(graph, out, 0);
    for (int i = 0; i < call->count; i++) {
        set_label(graph, &awaited, call->messages[i].request);
        char *at = put_literal(put_label(reserve(out), &graph->latest[0]), " requires ");
        commit(out, put_char(put_label(at, &awaited), '\n'));
    }
}

static void write_call(struct replay *replay, const struct call *call)
{
    struct graph *graph = replay->state;

    if (call->compute > 0)
        write_calc(graph, replay->out, call->compute);
    switch (call->kind) {
    case START:
        graph->labels = graph->latest_count = 0;
        write_format(replay->out, "\nrank %d {\n", replay->rank);
        break;
    case BLOCKING:
    case NONBLOCKING:
        write_messages(graph, replay->out, call);
        break;
    case WAIT:
        write_wait(graph, replay->out, call);
        break;
    case FINISH:
        write_text(replay->out, "}\n");
        break;
    }
}

static void begin(struct replay *replay)
{
    write_format(replay->out, "num_ranks %d\n", cortex_world_size(replay->source));
}

const struct writer goal_writer = {.name = "goal",
                                   .runs = true,
                                   .sent_sizes = true,
                                   .state_size = sizeof(struct graph),
                                   .begin = begin,
                                   .call = write_call};
