/* Messages and bytes, by call and algorithm. */
#ifndef CX_TOOLS_WRITERS_TALLY_H
#define CX_TOOLS_WRITERS_TALLY_H

#include "tools/writers/writer.h"

struct amount {
    uint64_t messages, bytes;
};

/* An unknown size counts as empty. */
static inline struct amount amount_of(const struct message *message)
{
    uint64_t messages = (uint64_t)message->origin->repeats + 1;
    return (struct amount){messages, message->bytes > 0 ? messages * (uint64_t)message->bytes : 0};
}

static inline void add(struct amount *sum, struct amount more)
{
    sum->messages += more.messages;
    sum->bytes += more.bytes;
}

struct use {
    struct use *next;     /* of the same call */
    const char *known_as; /* the address that origins have for the algorithm */
    struct use_facts {
        dumpi_function function;
        bool untranslated;
        struct amount amount;
    } facts;
    char algorithm[]; /* empty for the program's own messages */
};

/* A zeroed one is empty. */
struct tally {
    struct use *by_call[DUMPI_END_OF_STREAM];
    size_t count;
};

struct use *find_use(struct tally *tally, dumpi_function function, const char *algorithm);

static inline void count_use(struct tally *tally, const struct message *message)
{
    const cortex_origin *origin = message->origin;
    struct use *use = tally->by_call[origin->function];

    if (!use || use->known_as != origin->algorithm) {
        use = find_use(tally, origin->function, origin->algorithm ? origin->algorithm : "");
        use->known_as = origin->algorithm;
        use->facts.untranslated = message->direction == COLLECTIVE;
    }
    add(&use->facts.amount, amount_of(message));
}

/* For a writer's `hand_over` and `take_over`. */
void write_tally(struct output *out, const struct tally *tally);
void add_tally(struct tally *tally, cortex_parcel *findings);

/* All `count` of them, with the most bytes first. The caller frees the array. */
const struct use **rank_uses(const struct tally *tally);

void free_tally(struct tally *tally);

#endif
