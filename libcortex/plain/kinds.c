#include "plain/kinds.h"

static bool are_equal(const struct cx_kind *a, const struct cx_kind *b)
{
    return a->function == b->function && a->has_twin == b->has_twin && a->bytes == b->bytes;
}

uint8_t cx_kind_of(struct cx_kinds *kinds, struct cx_kind kind)
{
    for (int number = 1; number <= kinds->used; number++)
        if (are_equal(&kinds->items[number], &kind))
            return (uint8_t)number;
    if (kinds->used == CX_KINDS)
        return 0;
    kinds->items[++kinds->used] = kind;
    return (uint8_t)kinds->used;
}

/* Null peers are for halos, and wildcards are for servers. */
static int suits_halos(const struct cx_kind *kind)
{
    bool swaps = kind->function == DUMPI_Sendrecv || kind->function == DUMPI_Sendrecv_replace;

    return 3 * kind->has_twin + swaps + (kind->function != DUMPI_Recv);
}

unsigned cx_null_kinds(const struct cx_kinds *kinds, int64_t count)
{
    unsigned best = 0;
    int64_t best_score = -1;

    for (unsigned set = 2; count > 0 && set < 2U << kinds->used; set += 2) {
        int64_t sum = 0, score = 0;
        for (int kind = 1; kind <= kinds->used; kind++) {
            int64_t members = set >> kind & 1 ? kinds->counts[kind] : 0;
            sum += members;
            score += members * suits_halos(&kinds->items[kind]);
        }
        if (sum == count && score > best_score) {
            best = set;
            best_score = score;
        }
    }
    return best;
}
