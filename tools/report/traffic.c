/* The messages, counted by pair of places, by size, by time and by algorithm. */
#include "tools/common/command.h"
#include "tools/report/sections.h"

enum { SIDE = 128, SIZE_CLASSES = 65, PERIODS = 128, FIRST_PERIOD = 1000, MOST_ALGORITHMS = 16 };

enum { OWN, OF_COLLECTIVES };

struct amount {
    double messages, bytes;
};

/* Each bin has an amount for each of the two kinds of message. */
typedef struct amount bin[2];

/* Consecutive places share a row and a column where there are too many. */
struct matrix {
    int places, per_bin;
    bin cells[SIDE * SIDE];
};

static struct traffic {
    struct matrix ranks, nodes;
    bin sizes[SIZE_CLASSES]; /* 0 bytes, and then from each power of two */
    int64_t period;          /* in nanoseconds; it doubles as the run goes on */
    bin periods[PERIODS];
    struct use {
        const char *algorithm;
        struct amount amount;
    } uses[DUMPI_END_OF_STREAM][MOST_ALGORITHMS];
    int64_t unknown;
} * traffic;

static inline void add(struct amount *sum, struct amount more)
{
    sum->messages += more.messages;
    sum->bytes += more.bytes;
}

static void size_matrix(struct matrix *matrix, int places)
{
    matrix->places = places;
    matrix->per_bin = (places + SIDE - 1) / SIDE;
}

static void begin_counting(const struct replay *replay)
{
    int ranks = cortex_world_size(replay->source), nodes = 0;

    traffic = allocate(1, sizeof *traffic);
    traffic->period = FIRST_PERIOD;
    for (int rank = 0; rank < ranks; rank++)
        if ((int)node_of(replay, rank) >= nodes)
            nodes = (int)node_of(replay, rank) + 1;
    size_matrix(&traffic->ranks, ranks);
    size_matrix(&traffic->nodes, nodes < ranks ? nodes : 0);
}

static inline struct amount *cell_of(struct matrix *matrix, int from, int to)
{
    return matrix->cells[from / matrix->per_bin * SIDE + to / matrix->per_bin];
}

static struct amount *period_of(int64_t time)
{
    while (time / traffic->period >= PERIODS) {
        bin merged[PERIODS] = {0};
        for (int i = 0; i < PERIODS; i++)
            for (int kind = OWN; kind <= OF_COLLECTIVES; kind++)
                add(&merged[i / 2][kind], traffic->periods[i][kind]);
        memcpy(traffic->periods, merged, sizeof merged);
        traffic->period *= 2;
    }
    return traffic->periods[time > 0 ? time / traffic->period : 0];
}

static struct use *use_of(const cortex_origin *origin)
{
    struct use *use = traffic->uses[origin->function], *last = use + MOST_ALGORITHMS - 1;
    const char *algorithm = origin->algorithm ? origin->algorithm : "";

    while (use < last && use->algorithm && use->algorithm != algorithm &&
           strcmp(use->algorithm, algorithm) != 0)
        use++;
    use->algorithm = algorithm;
    return use;
}

void count_traffic(struct replay *replay, const struct message *message)
{
    if (message->direction != SEND)
        return;
    if (!traffic)
        begin_counting(replay);
    int kind = message->origin->algorithm ? OF_COLLECTIVES : OWN, from = replay->rank,
        to = message->peer;
    uint64_t bytes = message->bytes > 0 ? (uint64_t)message->bytes : 0;
    struct amount amount = {1, (double)bytes};
    bool placed = to >= 0 && to < traffic->ranks.places;

    traffic->unknown += !placed || message->bytes < 0;
    if (placed)
        add(&cell_of(&traffic->ranks, from, to)[kind], amount);
    if (placed && traffic->nodes.places)
        add(&cell_of(&traffic->nodes, (int)node_of(replay, from), (int)node_of(replay, to))[kind],
            amount);
    if (message->bytes >= 0)
        add(&traffic->sizes[bytes ? 64 - __builtin_clzll(bytes) : 0][kind], amount);
    add(&period_of(nanoseconds(message->origin->began) - replay->start)[kind], amount);
    add(&use_of(message->origin)->amount, amount);
}

/* [index, own messages, own bytes, collectives' messages, collectives' bytes], where there are any
 */
static void write_bins(struct output *out, const char *key, bin *bins, int count)
{
    json_open(out, key, '[');
    for (int i = 0; i < count; i++) {
        if (bins[i][OWN].messages + bins[i][OF_COLLECTIVES].messages == 0)
            continue;
        json_open(out, NULL, '[');
        json_number(out, NULL, i);
        for (int kind = OWN; kind <= OF_COLLECTIVES; kind++) {
            json_number(out, NULL, bins[i][kind].messages);
            json_number(out, NULL, bins[i][kind].bytes);
        }
        json_close(out, ']');
    }
    json_close(out, ']');
}

static void write_matrix(struct output *out, const char *key, struct matrix *matrix)
{
    if (matrix->places == 0)
        return;
    json_open(out, key, '{');
    json_number(out, "places", matrix->places);
    json_number(out, "perBin", matrix->per_bin);
    json_number(out, "stride", SIDE);
    write_bins(out, "cells", matrix->cells, SIDE * SIDE);
    json_close(out, '}');
}

static void write_uses(struct output *out)
{
    json_open(out, "uses", '[');
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        for (int i = 0; i < MOST_ALGORITHMS && traffic->uses[function][i].algorithm; i++) {
            const struct use *use = &traffic->uses[function][i];
            json_open(out, NULL, '[');
            json_text(out, NULL, dumpi_function_label((dumpi_function)function));
            json_text(out, NULL, use->algorithm);
            json_number(out, NULL, use->amount.messages);
            json_number(out, NULL, use->amount.bytes);
            json_close(out, ']');
        }
    }
    json_close(out, ']');
}

void write_traffic(struct output *out)
{
    if (!traffic)
        return;
    json_open(out, "traffic", '{');
    write_matrix(out, "rank", &traffic->ranks);
    write_matrix(out, "node", &traffic->nodes);
    write_bins(out, "sizes", traffic->sizes, SIZE_CLASSES);
    json_number(out, "period", (double)traffic->period / 1e9);
    write_bins(out, "periods", traffic->periods, PERIODS);
    write_uses(out);
    json_number(out, "unknown", (double)traffic->unknown);
    json_close(out, '}');
    free(traffic);
    traffic = NULL;
}
