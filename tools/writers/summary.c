/* summary: what was sent, by call and algorithm, and how evenly by rank. */
#include "tools/writers/writer.h"

#include <inttypes.h>

enum { MOST_ALGORITHMS = 16 }; /* of one call; any more are counted with the last */

struct traffic {
    uint64_t messages, bytes;
};

struct line {
    dumpi_function function;
    bool untranslated;
    const char *algorithm;
    struct traffic traffic;
};

struct extreme {
    int rank;
    uint64_t bytes;
};

static struct {
    struct line lines[DUMPI_END_OF_STREAM][MOST_ALGORITHMS];
    struct traffic rank, total;
    int ranks;
    struct extreme least, most;
    uint64_t unknown_sizes;
} sums;

static void add(struct traffic *traffic, uint64_t messages, uint64_t bytes)
{
    traffic->messages += messages;
    traffic->bytes += bytes;
}

static bool same_name(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static void count(struct replay *replay, const struct message *message)
{
    const cortex_origin *origin = message->origin;
    struct line *line = sums.lines[origin->function], *last = line + MOST_ALGORITHMS - 1;
    uint64_t bytes = message->bytes > 0 ? (uint64_t)message->bytes : 0;

    (void)replay;
    if (message->direction == RECEIVE)
        return;
    while (line < last && line->traffic.messages > 0 &&
           !same_name(line->algorithm, origin->algorithm))
        line++;
    if (line->traffic.messages == 0)
        *line = (struct line){
            origin->function, message->direction == COLLECTIVE, origin->algorithm, {0}};
    add(&line->traffic, 1, bytes);
    if (message->direction == SEND)
        add(&sums.rank, 1, bytes);
    sums.unknown_sizes += message->bytes == CORTEX_UNKNOWN;
}

static void end_rank(struct replay *replay)
{
    struct extreme here = {replay->rank, sums.rank.bytes};

    if (sums.ranks == 0 || here.bytes < sums.least.bytes)
        sums.least = here;
    if (sums.ranks == 0 || here.bytes > sums.most.bytes)
        sums.most = here;
    sums.ranks++;
    add(&sums.total, sums.rank.messages, sums.rank.bytes);
    sums.rank = (struct traffic){0};
}

static int by_traffic(const void *first, const void *second)
{
    const struct line *a = first, *b = second;

    if (a->traffic.bytes != b->traffic.bytes)
        return a->traffic.bytes < b->traffic.bytes ? 1 : -1;
    if (a->traffic.messages != b->traffic.messages)
        return a->traffic.messages < b->traffic.messages ? 1 : -1;
    if (a->function != b->function)
        return (int)a->function - (int)b->function;
    return strcmp(a->algorithm ? a->algorithm : "", b->algorithm ? b->algorithm : "");
}

static void write_line(struct output *out, const char *call, const char *algorithm,
                       struct traffic traffic)
{
    write_format(out, "%-21s %-37s %12" PRIu64 " %16" PRIu64 "\n", call, algorithm,
                 traffic.messages, traffic.bytes);
}

static void write_table(struct replay *replay)
{
    static struct line used[sizeof sums.lines / sizeof(struct line)];
    struct output *out = replay->out;
    size_t count = 0;

    for (int function = 0; function < DUMPI_END_OF_STREAM; function++)
        for (int i = 0; i < MOST_ALGORITHMS && sums.lines[function][i].traffic.messages > 0; i++)
            used[count++] = sums.lines[function][i];
    qsort(used, count, sizeof *used, by_traffic);
    write_format(out, "%-21s %-37s %12s %16s\n", "call", "algorithm", "messages", "bytes");
    for (const struct line *line = used; line < used + count; line++)
        write_line(out, dumpi_function_label(line->function),
                   line->untranslated ? "(calls; not in the total)"
                   : line->algorithm  ? line->algorithm
                                      : "-",
                   line->traffic);
    write_line(out, "total", "", sums.total);
    if (sums.ranks > 1)
        write_format(
            out,
            "\nEach of %d ranks sent from %" PRIu64 " bytes (rank %d) to %" PRIu64 " (rank %d).\n",
            sums.ranks, sums.least.bytes, sums.least.rank, sums.most.bytes, sums.most.rank);
    if (sums.unknown_sizes > 0)
        write_format(out, "%" PRIu64 " messages of unknown size count as empty.\n",
                     sums.unknown_sizes);
}

const struct writer summary_writer = {
    .name = "summary", .message = count, .end_rank = end_rank, .end = write_table};
