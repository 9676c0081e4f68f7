#include "plain/kinds.h"

uint8_t cx_kind_of(struct cx_kinds *kinds, dumpi_function function, int64_t bytes)
{
    for (int kind = 1; kind <= kinds->used; kind++)
        if (kinds->items[kind].function == function && kinds->items[kind].bytes == bytes)
            return (uint8_t)kind;
    if (kinds->used == CX_KINDS)
        return 0;
    kinds->items[++kinds->used] = (struct cx_kind){.function = function, .bytes = bytes};
    return (uint8_t)kinds->used;
}

/* Null peers are for halos, and wildcards are for servers. */
static int suits_halos(dumpi_function function)
{
    if (function == DUMPI_Sendrecv || function == DUMPI_Sendrecv_replace)
        return 2;
    return function != DUMPI_Recv;
}

unsigned cx_null_kinds(const struct cx_kinds *kinds, int64_t count)
{
    unsigned best = 0;
    int64_t best_score = -1;

    for (unsigned set = 2; count > 0 && set < 2U << kinds->used; set += 2) {
        int64_t sum = 0, score = 0;
        for (int kind = 1; kind <= kinds->used; kind++) {
            int64_t members = set >> kind & 1 ? kinds->items[kind].count : 0;
            sum += members;
            score += members * suits_halos(kinds->items[kind].function);
        }
        if (sum == count && score > best_score) {
            best = set;
            best_score = score;
        }
    }
    return best;
}
