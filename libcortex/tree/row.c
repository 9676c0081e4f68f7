#include "tree/row.h"

#include <limits.h>
#include <sys/param.h>

/* Up to here, a table of all locations between the lowest and the highest beats sorting. */
enum { LOCATIONS_PER_VALUE = 16 };

static const int *listed_locations(struct cx_row row, const cortex_arithmetic *arithmetic)
{
    return (const int *)(row.words + (size_t)row.count * (size_t)arithmetic->words);
}

static inline int location_at(struct cx_row row, const cortex_arithmetic *arithmetic, int slot)
{
    return row.first == CX_SCATTERED ? listed_locations(row, arithmetic)[slot] : row.first + slot;
}

/* The last slot whose location is not higher, or else the first. */
static int search(const int *locations, int count, int location)
{
    int slot = 0;

    for (; count > 1; count -= count / 2)
        slot += locations[slot + count / 2] <= location ? count / 2 : 0;
    return slot;
}

const cortex_word *cx_row_find(struct cx_row row, const cortex_arithmetic *arithmetic, int location)
{
    if (location < 0)
        return nullptr;
    int slot = row.first == CX_SCATTERED
                   ? search(listed_locations(row, arithmetic), row.count, location)
                   : location - row.first;

    return slot >= 0 && slot < row.count && location_at(row, arithmetic, slot) == location
               ? row.words + (size_t)slot * (size_t)arithmetic->words
               : nullptr;
}

int cx_row_list(struct cx_row row, const cortex_arithmetic *arithmetic, int *locations,
                double *numbers)
{
    size_t words = (size_t)arithmetic->words;

    for (int slot = 0; slot < row.count; slot++)
        numbers[slot] = cx_number(arithmetic, row.words + (size_t)slot * words);
    if (row.first == CX_SCATTERED)
        memcpy(locations, listed_locations(row, arithmetic), (size_t)row.count * sizeof(int));
    for (int slot = 0; row.first != CX_SCATTERED && slot < row.count; slot++)
        locations[slot] = row.first + slot;
    return row.count;
}

/* ---- Merging: first the locations are settled, and then each value goes to its slot. ---- */

struct merging {
    struct cx_merger *merger;
    const struct cx_row *pieces, *end;
    size_t values; /* in all pieces */
    int longest;   /* piece */
    int lowest, span;
    int count;        /* of distinct locations; the merger lists them unless they fill the span */
    const int *slots; /* by location - lowest, or NULL */
};

static void survey(struct merging *merging)
{
    const cortex_arithmetic *arithmetic = merging->merger->arithmetic;
    int lowest = INT_MAX, highest = 0, longest = 0;
    size_t values = 0;

    for (const struct cx_row *piece = merging->pieces; piece < merging->end; piece++) {
        if (piece->count == 0)
            continue;
        lowest = MIN(lowest, location_at(*piece, arithmetic, 0));
        highest = MAX(highest, location_at(*piece, arithmetic, piece->count - 1));
        longest = MAX(longest, piece->count);
        values += (size_t)piece->count;
    }
    merging->values = values;
    merging->longest = longest;
    merging->lowest = lowest;
    merging->count = merging->span = values ? highest - lowest + 1 : 0;
}

static bool list_by_table(struct merging *merging)
{
    struct cx_merger *merger = merging->merger;
    int lowest = merging->lowest, span = merging->span, count = 0;

    if (!CX_RESERVE(merger->slots, (size_t)span) || !CX_RESERVE(merger->locations, (size_t)span))
        return false;
    int *slots = memset(merger->slots.items, 0, (size_t)span * sizeof *slots),
        *locations = merger->locations.items;
    for (const struct cx_row *next = merging->pieces; next < merging->end; next++) {
        struct cx_row piece = *next;
        for (int i = 0; i < piece.count; i++)
            slots[location_at(piece, merger->arithmetic, i) - lowest] = 1;
    }
    for (int i = 0; i < span; i++) {
        int used = slots[i];
        slots[i] = count;
        locations[count] = lowest + i;
        count += used;
    }
    merging->count = count;
    merging->slots = slots;
    return true;
}

static int ascending(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static bool list_by_sorting(struct merging *merging)
{
    struct cx_merger *merger = merging->merger;
    size_t listed = 0;
    bool sorted = true;

    if (!CX_RESERVE(merger->locations, merging->values))
        return false;
    int *locations = merger->locations.items;
    for (const struct cx_row *piece = merging->pieces; piece < merging->end; piece++) {
        for (int i = 0; i < piece->count; i++, listed++) {
            locations[listed] = location_at(*piece, merger->arithmetic, i);
            sorted &= listed == 0 || locations[listed - 1] <= locations[listed];
        }
    }
    if (!sorted)
        qsort(locations, listed, sizeof *locations, ascending);
    merging->count = 1;
    for (size_t i = 1; i < listed; i++)
        if (locations[i] != locations[merging->count - 1])
            locations[merging->count++] = locations[i];
    return true;
}

static bool list_locations(struct merging *merging)
{
    survey(merging);
    return merging->longest == merging->span ||
           ((size_t)merging->span / LOCATIONS_PER_VALUE <= merging->values
                ? list_by_table(merging)
                : list_by_sorting(merging));
}

static inline size_t slot_of(const struct merging *merging, int location)
{
    return (size_t)(merging->slots ? merging->slots[location - merging->lowest]
                    : merging->count == merging->span
                        ? location - merging->lowest
                        : search(merging->merger->locations.items, merging->count, location));
}

static inline void apply(const struct merging *merging, cx_operation *operate, struct cx_row piece,
                         cortex_word *sums)
{
    const cortex_arithmetic *arithmetic = merging->merger->arithmetic;
    size_t words = (size_t)arithmetic->words;

    if (piece.first != CX_SCATTERED && piece.count > 0)
        cx_combine(arithmetic, operate, sums + slot_of(merging, piece.first) * words, false,
                   piece.words, piece.count);
    for (int i = 0; piece.first == CX_SCATTERED && i < piece.count; i++)
        cx_combine(arithmetic, operate,
                   sums + slot_of(merging, location_at(piece, arithmetic, i)) * words, false,
                   piece.words + (size_t)i * words, 1);
}

bool cx_merge_rows(struct cx_merger *merger, const struct cx_row *pieces, size_t count,
                   cx_operation *operate, struct cx_row *merged)
{
    const cortex_arithmetic *arithmetic = merger->arithmetic;
    struct merging merging = {merger, pieces, .end = pieces + count};

    if (!list_locations(&merging))
        return false;
    if (merging.count == 0) {
        *merged = (struct cx_row){};
        return true;
    }
    size_t words = (size_t)arithmetic->words, length = (size_t)merging.count * words,
           listed = merging.count < merging.span ? (size_t)merging.count * sizeof(int) : 0;
    cortex_word *sums = cx_arena_take(&merger->rows, length * sizeof *sums + listed);
    if (!sums)
        return false;
    memset(sums, 0, length * sizeof *sums);
    for (size_t at = 0; arithmetic->empty && at < length; at += words)
        cx_clear_value(arithmetic, sums + at);
    if (listed)
        memcpy(sums + length, merger->locations.items, listed);
    for (size_t i = 0; i < count; i++)
        apply(&merging, i == 0 ? arithmetic->add : operate, pieces[i], sums);
    *merged = (struct cx_row){sums, merging.count, listed ? CX_SCATTERED : merging.lowest};
    return true;
}

void cx_merger_free(struct cx_merger *merger)
{
    cx_arena_free(&merger->rows);
    free(merger->pieces.items);
    free(merger->locations.items);
    free(merger->slots.items);
}
