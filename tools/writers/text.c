/* text: a table per rank, for people. A call is named once, beside its first message. */
#include "tools/writers/writer.h"

enum { TIME_WIDTH = 12, INDEX_WIDTH = 8, CALL_WIDTH = 21, PEER_WIDTH = 6, BYTES_WIDTH = 12 };

struct table {
    int64_t last_index;
};

static char *put_spaces(char *at, int count)
{
    memset(at, ' ', 64);
    return at + (count > 0 ? count : 0);
}

static char *put_right(char *at, const char *text, const char *end, int width)
{
    at = put_spaces(at, width - (int)(end - text));
    memcpy(at, text, 32);
    return at + (end - text);
}

static char *put_column(char *at, int64_t value, int width)
{
    char text[32] = {};
    return put_right(at, text,
                     value >= 0 ? put_integer(text, value)
                                : put_char(text, value == CORTEX_UNKNOWN ? '?' : '-'),
                     width);
}

static void begin_rank(struct replay *replay)
{
    struct table *table = replay->state;
    bool is_later = replay->rank > cortex_next_selected(replay->source, 0);

    write_format(replay->out, "%sRank %d\n%*s%*s  %-*s%-9s%*s%*s\n", is_later ? "\n" : "",
                 replay->rank, TIME_WIDTH, "seconds", INDEX_WIDTH, "record", CALL_WIDTH, "call", "",
                 PEER_WIDTH, "peer", BYTES_WIDTH, "bytes");
    table->last_index = -1;
}

static char *put_call(char *at, const struct replay *replay, const cortex_origin *origin)
{
    struct table *table = replay->state;
    const char *name = dumpi_function_label(origin->function);
    size_t length = strlen(name);
    char time[32] = {};

    if (origin->index == table->last_index)
        return put_spaces(at, TIME_WIDTH + INDEX_WIDTH + 2 + CALL_WIDTH);
    table->last_index = origin->index;
    at = put_right(at, time, put_seconds(time, nanoseconds(origin->began) - replay->start) - 3,
                   TIME_WIDTH);
    at = put_literal(put_column(put_char(at, ' '), origin->index, INDEX_WIDTH - 1), "  ");
    return put_spaces(put_bytes(at, name, length), CALL_WIDTH - (int)length);
}

static char *put_details(char *at, const struct message *message)
{
    const cortex_origin *origin = message->origin;

    if (origin->algorithm) {
        at = put_bytes(put_literal(at, "  "), origin->algorithm, strlen(origin->algorithm));
        at = put_integer(put_literal(at, ", step "), origin->step);
    } else if (message->direction != COLLECTIVE) {
        /* Tags off the world are the plain stream's, whose low bits are the program's. */
        bool exact = origin->comm != 0 && message->tag % CORTEX_TAGS_PER_COMM < CORTEX_EXACT_TAGS;
        at = put_column(put_literal(at, "  tag "),
                        exact ? message->tag % CORTEX_TAGS_PER_COMM : message->tag, 0);
    }
    if (origin->comm == 0)
        return at;
    at = message->direction == COLLECTIVE ? put_literal(at, "  ") : put_literal(at, ", ");
    return put_column(put_literal(at, "communicator "), origin->comm, 0);
}

static void write_message(struct replay *replay, const struct message *message)
{
    static const char verbs[][10] = {
        [SEND] = "send to  ", [RECEIVE] = "recv from", [COLLECTIVE] = "root     "};
    char *at = put_call(reserve(replay->out), replay, message->origin);

    at = put_bytes(at, verbs[message->direction], sizeof *verbs - 1);
    at = put_column(put_char(at, ' '), message->peer, PEER_WIDTH - 1);
    at = put_column(put_char(at, ' '), message->bytes, BYTES_WIDTH - 1);
    commit(replay->out, put_char(put_details(at, message), '\n'));
}

const struct writer text_writer = {.name = "text",
                                   .state_size = sizeof(struct table),
                                   .begin_rank = begin_rank,
                                   .message = write_message};
