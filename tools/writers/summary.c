/* summary: what was sent, by call and algorithm, and how evenly by rank. */
#include "tools/writers/tally.h"

#include <inttypes.h>
#include <stdlib.h>

struct extreme {
    int64_t rank;
    uint64_t bytes;
};

/* Of some ranks. */
struct totals {
    int64_t ranks;
    struct amount sent;
    struct extreme least, most;
    uint64_t unknown_sizes;
};

struct summary {
    struct tally tally;
    struct totals rank, all;
};

static void count(struct replay *replay, const struct message *message)
{
    struct summary *summary = replay->state;

    if (message->direction == RECEIVE)
        return;
    count_use(&summary->tally, message);
    if (message->direction == SEND)
        add(&summary->rank.sent, amount_of(message));
    summary->rank.unknown_sizes += message->bytes == CORTEX_UNKNOWN;
}

/* The lower rank wins a tie. */
static bool beats(struct extreme one, struct extreme other, bool by_more)
{
    return one.bytes == other.bytes ? one.rank < other.rank : (one.bytes > other.bytes) == by_more;
}

static void add_totals(struct totals *all, const struct totals *more)
{
    if (more->ranks == 0)
        return;
    if (all->ranks == 0 || beats(more->least, all->least, false))
        all->least = more->least;
    if (all->ranks == 0 || beats(more->most, all->most, true))
        all->most = more->most;
    all->ranks += more->ranks;
    add(&all->sent, more->sent);
    all->unknown_sizes += more->unknown_sizes;
}

static void end_rank(struct replay *replay)
{
    struct summary *summary = replay->state;
    struct totals *rank = &summary->rank;

    rank->ranks = 1;
    rank->least = rank->most = (struct extreme){replay->rank, rank->sent.bytes};
    add_totals(&summary->all, rank);
    *rank = (struct totals){};
}

static void hand_over(struct replay *replay)
{
    const struct summary *summary = replay->state;

    write_bytes(replay->out, &summary->all, sizeof summary->all);
    write_tally(replay->out, &summary->tally);
}

static void take_over(struct replay *replay, cortex_parcel findings)
{
    struct summary *summary = replay->state;
    struct totals more;

    read_bytes(&findings, &more, sizeof more);
    add_totals(&summary->all, &more);
    add_tally(&summary->tally, &findings);
}

static void write_line(struct output *out, const char *call, const char *algorithm,
                       struct amount amount)
{
    write_format(out, "%-21s %-37s %12" PRIu64 " %16" PRIu64 "\n", call, algorithm, amount.messages,
                 amount.bytes);
}

static void write_table(struct replay *replay)
{
    const struct summary *summary = replay->state;
    const struct totals *all = &summary->all;
    const struct use **uses = rank_uses(&summary->tally);
    struct output *out = replay->out;

    write_format(out, "%-21s %-37s %12s %16s\n", "call", "algorithm", "messages", "bytes");
    for (size_t i = 0; i < summary->tally.count; i++)
        write_line(out, dumpi_function_label(uses[i]->facts.function),
                   uses[i]->facts.untranslated ? "(calls; not in the total)"
                   : *uses[i]->algorithm       ? uses[i]->algorithm
                                               : "-",
                   uses[i]->facts.amount);
    free(uses);
    write_line(out, "total", "", all->sent);
    if (all->ranks > 1)
        write_format(out,
                     "\nEach of %" PRId64 " ranks sent from %" PRIu64 " bytes (rank %" PRId64
                     ") to %" PRIu64 " (rank %" PRId64 ").\n",
                     all->ranks, all->least.bytes, all->least.rank, all->most.bytes,
                     all->most.rank);
    if (all->unknown_sizes > 0)
        write_format(out, "%" PRIu64 " messages of unknown size count as empty.\n",
                     all->unknown_sizes);
}

static void stop(struct replay *replay)
{
    free_tally(&((struct summary *)replay->state)->tally);
}

const struct writer summary_writer = {.name = "summary",
                                      .only_counts = true,
                                      .state_size = sizeof(struct summary),
                                      .message = count,
                                      .end_rank = end_rank,
                                      .hand_over = hand_over,
                                      .take_over = take_over,
                                      .end = write_table,
                                      .stop = stop};
