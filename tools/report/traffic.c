/* html: counts the messages by pair of places, size, time and algorithm, and writes the report. */
#include "tools/common/command.h"
#include "tools/report/sections.h"
#include "tools/writers/tally.h"

enum { SIDE = 128, SIZE_CLASSES = 65, PERIODS = 128, FIRST_PERIOD = 1000 };

enum { OWN, OF_COLLECTIVES };

/* Each bin has an amount for each of the two kinds of message. */
typedef struct amount bin[2];

/* Consecutive places share a row and a column where there are too many. */
struct matrix {
    int places, per_bin;
    bin cells[SIDE * SIDE];
};

struct traffic {
    struct matrix ranks, nodes;
    bin sizes[SIZE_CLASSES]; /* 0 bytes, and then from each power of two */
    int64_t period;          /* in nanoseconds; it doubles as the run goes on */
    bin periods[PERIODS];
    uint64_t unknown;
    struct tally uses;
};

static void size_matrix(struct matrix *matrix, int places)
{
    matrix->places = places;
    matrix->per_bin = (places + SIDE - 1) / SIDE;
}

static void start(struct replay *replay)
{
    struct traffic *traffic = replay->state;
    int ranks = cortex_world_size(replay->source), nodes = 0;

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

static void add_bins(bin *sums, bin *more, int count, int64_t per_sum)
{
    for (int i = 0; i < count; i++)
        for (int kind = OWN; kind <= OF_COLLECTIVES; kind++)
            add(&sums[i / per_sum][kind], more[i][kind]);
}

static void double_period(struct traffic *traffic)
{
    bin merged[PERIODS] = {};

    add_bins(merged, traffic->periods, PERIODS, 2);
    memcpy(traffic->periods, merged, sizeof merged);
    traffic->period *= 2;
}

static struct amount *period_of(struct traffic *traffic, int64_t time)
{
    while (time / traffic->period >= PERIODS)
        double_period(traffic);
    return traffic->periods[time > 0 ? time / traffic->period : 0];
}

static void count(struct replay *replay, const struct message *message)
{
    struct traffic *traffic = replay->state;

    if (message->direction != SEND)
        return;
    int kind = message->origin->algorithm ? OF_COLLECTIVES : OWN, from = replay->rank,
        to = message->peer;
    uint64_t bytes = message->bytes > 0 ? (uint64_t)message->bytes : 0;
    struct amount amount = amount_of(message);
    bool placed = to >= 0 && to < traffic->ranks.places;

    traffic->unknown += !placed || message->bytes < 0 ? amount.messages : 0;
    if (placed)
        add(&cell_of(&traffic->ranks, from, to)[kind], amount);
    if (placed && traffic->nodes.places)
        add(&cell_of(&traffic->nodes, (int)node_of(replay, from), (int)node_of(replay, to))[kind],
            amount);
    if (message->bytes >= 0)
        add(&traffic->sizes[bytes ? 64 - __builtin_clzll(bytes) : 0][kind], amount);
    add(&period_of(traffic, time_since_start(replay, message))[kind], amount);
    count_use(&traffic->uses, message);
}

static void hand_over(struct replay *replay)
{
    const struct traffic *traffic = replay->state;

    write_bytes(replay->out, traffic, offsetof(struct traffic, uses));
    write_tally(replay->out, &traffic->uses);
}

static void take_over(struct replay *replay, cortex_parcel findings)
{
    struct traffic *traffic = replay->state, *more = allocate(1, sizeof *more);

    read_bytes(&findings, more, offsetof(struct traffic, uses));
    add_bins(traffic->ranks.cells, more->ranks.cells, SIDE * SIDE, 1);
    add_bins(traffic->nodes.cells, more->nodes.cells, SIDE * SIDE, 1);
    add_bins(traffic->sizes, more->sizes, SIZE_CLASSES, 1);
    while (traffic->period < more->period)
        double_period(traffic);
    add_bins(traffic->periods, more->periods, PERIODS, traffic->period / more->period);
    traffic->unknown += more->unknown;
    add_tally(&traffic->uses, &findings);
    free(more);
}

/* [index, own messages, own bytes, collectives' messages, collectives' bytes], where there are any
 */
static void write_bins(struct output *out, const char *key, bin *bins, int count)
{
    json_open(out, key, '[');
    for (int i = 0; i < count; i++) {
        if (bins[i][OWN].messages + bins[i][OF_COLLECTIVES].messages == 0)
            continue;
        json_open(out, nullptr, '[');
        json_number(out, nullptr, i);
        for (int kind = OWN; kind <= OF_COLLECTIVES; kind++) {
            json_number(out, nullptr, (double)bins[i][kind].messages);
            json_number(out, nullptr, (double)bins[i][kind].bytes);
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

static void write_uses(struct output *out, const struct tally *tally)
{
    const struct use **uses = rank_uses(tally);

    json_open(out, "uses", '[');
    for (size_t i = 0; i < tally->count; i++) {
        const struct use_facts *use = &uses[i]->facts;
        json_open(out, nullptr, '[');
        json_text(out, nullptr, dumpi_function_label(use->function));
        json_text(out, nullptr, uses[i]->algorithm);
        json_number(out, nullptr, (double)use->amount.messages);
        json_number(out, nullptr, (double)use->amount.bytes);
        json_close(out, ']');
    }
    json_close(out, ']');
    free(uses);
}

void write_traffic(struct output *out, struct traffic *traffic)
{
    if (!traffic || traffic->uses.count == 0)
        return;
    json_open(out, "traffic", '{');
    write_matrix(out, "rank", &traffic->ranks);
    write_matrix(out, "node", &traffic->nodes);
    write_bins(out, "sizes", traffic->sizes, SIZE_CLASSES);
    json_number(out, "period", (double)traffic->period / 1e9);
    write_bins(out, "periods", traffic->periods, PERIODS);
    write_uses(out, &traffic->uses);
    json_number(out, "unknown", (double)traffic->unknown);
    json_close(out, '}');
}

static void end(struct replay *replay)
{
    replay->failed |=
        !(replay->context
              ? write_report(replay->out, replay->title, replay->state, replay->context)
              : write_report_of(replay->out, replay->title, replay->state, replay->source));
}

static void stop(struct replay *replay)
{
    free_tally(&((struct traffic *)replay->state)->uses);
}

const struct writer html_writer = {.name = "html",
                                   .only_counts = true,
                                   .state_size = sizeof(struct traffic),
                                   .start = start,
                                   .message = count,
                                   .hand_over = hand_over,
                                   .take_over = take_over,
                                   .end = end,
                                   .stop = stop};
