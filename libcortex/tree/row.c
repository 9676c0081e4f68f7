/* A row is an array by location while much of that is filled, and otherwise a hash table. */
#include "tree/row.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { ALWAYS_DENSE = 16, SLOTS_PER_VALUE = 4, SCATTERED = -1 };

/* Open addressing, at most half full. */
struct cx_scatter {
    int room, count;
    int end;             /* above all its locations */
    int *keys;           /* locations, counted from 1 */
    cortex_word words[]; /* the sum, and then a value for each key */
};

void cx_clear_value(const cortex_arithmetic *arithmetic, cortex_word *value)
{
    for (int i = 0; i < arithmetic->words; i++)
        value[i] = arithmetic->empty ? arithmetic->empty[i] : (cortex_word){0};
}

/* ---- Slots. The first is the sum's. ---- */

static inline cortex_word *slot_at(const struct cx_row *row, const cortex_arithmetic *arithmetic,
                                   int slot)
{
    if (row->slots == 1 && arithmetic->words == 1)
        return (cortex_word *)&row->only;
    return (row->slots == SCATTERED ? row->scatter->words : row->words) +
           (size_t)slot * (size_t)arithmetic->words;
}

static int slot_count(const struct cx_row *row)
{
    return row->slots == SCATTERED ? 1 + row->scatter->room : row->slots;
}

/* Negative for a slot that is free. */
static int location_at(const struct cx_row *row, int slot)
{
    return (row->slots == SCATTERED ? row->scatter->keys[slot - 1] : slot) - 1;
}

/* Where the location's key is, or is to be. */
static int probe(const struct cx_scatter *scatter, int location)
{
    int at =
        (int)((uint64_t)((uint32_t)location * UINT32_C(0x9e3779b9)) * (uint32_t)scatter->room >>
              32);

    while (scatter->keys[at] && scatter->keys[at] != location + 1)
        at = at + 1 < scatter->room ? at + 1 : 0;
    return at;
}

/* The row has room for it. */
static inline cortex_word *claim(struct cx_row *row, const cortex_arithmetic *arithmetic,
                                 int location)
{
    if (row->slots != SCATTERED)
        return slot_at(row, arithmetic, 1 + location);
    struct cx_scatter *scatter = row->scatter;
    int at = probe(scatter, location);
    scatter->count += !scatter->keys[at];
    scatter->keys[at] = location + 1;
    scatter->end = MAX(scatter->end, location + 1);
    return slot_at(row, arithmetic, 1 + at);
}

/* ---- Growth ---- */

static int count_of(const struct cx_row *row)
{
    return row->slots == SCATTERED ? row->scatter->count : MAX(row->slots - 1, 0);
}

static int end_of(const struct cx_row *row)
{
    return row->slots == SCATTERED ? row->scatter->end : MAX(row->slots - 1, 0);
}

static bool make_empty(struct cx_row_store store, struct cx_row *row, int slots, bool scattered)
{
    const cortex_arithmetic *arithmetic = store.arithmetic;
    size_t size = (size_t)slots * (size_t)arithmetic->words * sizeof(cortex_word),
           keys = (size_t)slots * sizeof(int);

    row->slots = scattered ? SCATTERED : slots;
    if (scattered) {
        struct cx_scatter *scatter = cx_arena_take(store.arena, sizeof *scatter + size + keys);
        if (!(row->scatter = scatter))
            return false;
        *scatter =
            (struct cx_scatter){slots - 1, .keys = memset((char *)scatter->words + size, 0, keys)};
    } else if (size > sizeof row->only && !(row->words = cx_arena_take(store.arena, size))) {
        return false;
    }
    memset(slot_at(row, arithmetic, 0), 0, size);
    for (int slot = 0; arithmetic->empty && slot < slots; slot++)
        cx_clear_value(arithmetic, slot_at(row, arithmetic, slot));
    return true;
}

/* Rows double, since locations may keep coming. */
static bool rebuild(struct cx_row_store store, struct cx_row *row, int end, int more)
{
    const cortex_arithmetic *arithmetic = store.arithmetic;
    size_t size = (size_t)arithmetic->words * sizeof(cortex_word);
    int64_t count = (int64_t)count_of(row) + more;
    struct cx_row larger = {.given = row->given};

    end = MAX(end, end_of(row));
    bool scattered = end > ALWAYS_DENSE && end / SLOTS_PER_VALUE > row->given && end / 3 > count;
    if (!make_empty(store, &larger, scattered ? 1 + 3 * (int)count : MAX(1 + end, 2 * row->slots),
                    scattered))
        return false;
    int alike = row->slots == SCATTERED || scattered ? row->slots != 0 : row->slots;
    if (alike)
        memcpy(slot_at(&larger, arithmetic, 0), slot_at(row, arithmetic, 0), (size_t)alike * size);
    for (int slot = alike; slot < slot_count(row); slot++)
        if (location_at(row, slot) >= 0)
            memcpy(claim(&larger, arithmetic, location_at(row, slot)),
                   slot_at(row, arithmetic, slot), size);
    *row = larger;
    return true;
}

/* For the sum, and for values of `more` locations below `end`. */
static inline bool make_room(struct cx_row_store store, struct cx_row *row, int end, int more)
{
    row->given += MIN(more, INT_MAX - row->given);
    return end < row->slots ||
           (row->slots == SCATTERED && more <= row->scatter->room / 2 - row->scatter->count) ||
           rebuild(store, row, end, more);
}

/* ---- Arithmetic ---- */

/* Applies `operate` along `count` values: to as many sums, or all to one. Most values are plain
 * sums, and there a call for each would be most of the work. */
static inline __attribute__((always_inline)) void
combine(const cortex_arithmetic *arithmetic, cx_operation *operate, cortex_word *restrict sums,
        bool into_one, const cortex_word *restrict values, int count)
{
    size_t words = (size_t)arithmetic->words, step = !into_one;

    if (operate == cortex_real_sum.add)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].real += values[i].real;
    else if (operate == cortex_real_sum.subtract)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].real -= values[i].real;
    else if (operate == cortex_integer_sum.add)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].integer =
                (int64_t)((uint64_t)sums[i * step].integer + (uint64_t)values[i].integer);
    else if (operate == cortex_real_minimum.add)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].real = MIN(values[i].real, sums[i * step].real);
    else if (operate == cortex_real_maximum.add)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].real = MAX(values[i].real, sums[i * step].real);
    else
        for (size_t i = 0; i < (size_t)count; i++)
            operate(arithmetic, sums + i * step * words, values + i * words);
}

void cx_add_up(const cortex_arithmetic *arithmetic, cortex_word *total, const cortex_word *values,
               int count)
{
    cx_clear_value(arithmetic, total);
    combine(arithmetic, arithmetic->add, total, true, values, count);
}

bool cx_row_add(struct cx_row_store store, struct cx_row *row, const cortex_values *values,
                bool per_location)
{
    const cortex_arithmetic *arithmetic = store.arithmetic;
    int count = per_location ? values->count : 0;

    if (!make_room(store, row, per_location ? values->first_location + count : 0, count))
        return false;
    combine(arithmetic, arithmetic->add, slot_at(row, arithmetic, 0), true, values->words,
            values->count);
    for (int i = 0, run = row->slots == SCATTERED ? 1 : count; i < count; i += run)
        combine(arithmetic, arithmetic->add, claim(row, arithmetic, values->first_location + i),
                false, values->words + (size_t)i * (size_t)arithmetic->words, run);
    return true;
}

bool cx_row_apply(struct cx_row_store store, struct cx_row *row, cx_operation *operate,
                  const struct cx_row *other)
{
    const cortex_arithmetic *arithmetic = store.arithmetic;

    if (other->slots == 0)
        return true;
    if (!make_room(store, row, end_of(other), count_of(other)))
        return false;
    int alike = row->slots == SCATTERED || other->slots == SCATTERED ? 1 : other->slots;
    combine(arithmetic, operate, slot_at(row, arithmetic, 0), false, slot_at(other, arithmetic, 0),
            alike);
    for (int slot = alike; slot < slot_count(other); slot++)
        if (location_at(other, slot) >= 0)
            operate(arithmetic, claim(row, arithmetic, location_at(other, slot)),
                    slot_at(other, arithmetic, slot));
    return true;
}

/* ---- Answers ---- */

const cortex_word *cx_row_find(const struct cx_row *row, const cortex_arithmetic *arithmetic,
                               int location)
{
    bool hashed = row->slots == SCATTERED && location >= 0;
    int slot = 1 + (hashed ? probe(row->scatter, location) : location);

    return slot < 0 || slot >= slot_count(row) || (hashed && location_at(row, slot) < 0)
               ? NULL
               : slot_at(row, arithmetic, slot);
}

int cx_row_list(const struct cx_row *row, const cortex_arithmetic *arithmetic, int end,
                int *locations, double *numbers)
{
    int count = 0;

    for (int slot = 1, slots = slot_count(row); slot < slots; slot++) {
        int location = location_at(row, slot);
        if (location < 0 || location >= end)
            continue;
        locations[count] = location;
        numbers[count++] = arithmetic->number(arithmetic, slot_at(row, arithmetic, slot));
    }
    return count;
}
