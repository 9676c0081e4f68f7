/* tsv and jsonl: a row per message, with the same columns. No column holds the user's text. */
#include "tools/writers/writer.h"

enum column { RANK, INDEX, TIME, OP, PEER, BYTES, TAG, COMM, CALL, ALGORITHM, STEP, COLUMNS };

enum { LONGEST_ALGORITHM = 44 };

static const char *const column_names[] = {"rank", "index", "time", "op",        "peer", "bytes",
                                           "tag",  "comm",  "call", "algorithm", "step"};
static const char *const op_names[] = {
    [SEND] = "send", [RECEIVE] = "recv", [COLLECTIVE] = "collective"};

/* The parts of a row that seldom change, each with the punctuation around it. */
struct parts {
    bool json;
    struct snippet before[COLUMNS], unknown, none, end;
    struct snippet rank, ops[COLLECTIVE + 1], calls[DUMPI_END_OF_STREAM], no_algorithm;

    const char *algorithm;
    struct snippet algorithm_text;
};

static void set_word(struct parts *parts, struct snippet *snippet, enum column column,
                     const char *word)
{
    set_snippet(snippet, parts->json ? "%s\"%s\"" : "%s%s", parts->before[column].text, word);
}

static void prepare(struct parts *parts, bool json)
{
    parts->json = json;
    for (int column = 0; column < COLUMNS; column++)
        set_snippet(&parts->before[column], json ? "%s\"%s\":" : "%s",
                    column == RANK ? (json ? "{" : "") : (json ? "," : "\t"), column_names[column]);
    set_snippet(&parts->unknown, json ? "null" : "?");
    set_snippet(&parts->none, json ? "null" : "-");
    set_snippet(&parts->end, json ? "}\n" : "\n");
    set_snippet(&parts->no_algorithm, "%s%s%s%s%s", parts->before[ALGORITHM].text, parts->none.text,
                parts->before[STEP].text, parts->none.text, parts->end.text);
    for (int op = SEND; op <= COLLECTIVE; op++)
        set_word(parts, &parts->ops[op], OP, op_names[op]);
}

static void start_tsv(struct replay *replay)
{
    prepare(replay->state, false);
}

static void start_jsonl(struct replay *replay)
{
    prepare(replay->state, true);
}

static void write_heading(struct replay *replay)
{
    for (int column = 0; column < COLUMNS; column++)
        write_format(replay->out, "%s%c", column_names[column],
                     column == COLUMNS - 1 ? '\n' : '\t');
}

static void begin_rank(struct replay *replay)
{
    struct parts *parts = replay->state;

    set_snippet(&parts->rank, "%s%d%s", parts->before[RANK].text, replay->rank,
                parts->before[INDEX].text);
}

/* No column's punctuation is longer than this, and a short copy is a fast one. */
static inline char *put_before(const struct parts *parts, char *at, enum column column)
{
    memcpy(at, parts->before[column].text, 16);
    return at + parts->before[column].length;
}

static inline char *put_number(const struct parts *parts, char *at, enum column column,
                               int64_t value)
{
    at = put_before(parts, at, column);
    return value >= 0 ? put_integer(at, value)
                      : put_snippet(at, value == CORTEX_UNKNOWN ? &parts->unknown : &parts->none);
}

static inline char *put_names(struct parts *parts, char *at, const cortex_origin *origin)
{
    struct snippet *call = &parts->calls[origin->function];

    if (call->length == 0)
        set_word(parts, call, CALL, dumpi_function_label(origin->function));
    at = put_snippet(at, call);
    if (!origin->algorithm)
        return put_snippet(at, &parts->no_algorithm);
    if (origin->algorithm != parts->algorithm) {
        char *end = put_before(parts, parts->algorithm_text.text, ALGORITHM);
        end = parts->json ? put_char(end, '"') : end;
        end = put_bytes(end, origin->algorithm, strnlen(origin->algorithm, LONGEST_ALGORITHM));
        end = parts->json ? put_char(end, '"') : end;
        parts->algorithm_text.length = (uint8_t)(end - parts->algorithm_text.text);
        parts->algorithm = origin->algorithm;
    }
    at = put_number(parts, put_snippet(at, &parts->algorithm_text), STEP, origin->step);
    return parts->json ? put_literal(at, "}\n") : put_char(at, '\n');
}

static void write_row(struct replay *replay, const struct message *message)
{
    struct parts *parts = replay->state;
    const cortex_origin *origin = message->origin;
    char *at = put_integer(put_snippet(reserve(replay->out), &parts->rank), origin->index);

    at = put_seconds(put_before(parts, at, TIME), nanoseconds(origin->began));
    at = put_snippet(at, &parts->ops[message->direction]);
    at = put_number(parts, at, PEER, message->peer);
    at = put_number(parts, at, BYTES, message->bytes);
    at = put_number(parts, at, TAG, message->tag);
    at = put_number(parts, at, COMM, origin->comm);
    commit(replay->out, put_names(parts, at, origin));
}

const struct writer tsv_writer = {.name = "tsv",
                                  .state_size = sizeof(struct parts),
                                  .start = start_tsv,
                                  .begin = write_heading,
                                  .begin_rank = begin_rank,
                                  .message = write_row};
const struct writer jsonl_writer = {.name = "jsonl",
                                    .state_size = sizeof(struct parts),
                                    .start = start_jsonl,
                                    .begin_rank = begin_rank,
                                    .message = write_row};
