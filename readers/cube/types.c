#include "readers/cube/model.h"

#include <cortex/cube.h>

#include <byteswap.h>
#include <math.h>
#include <stdio.h>

enum { MOST_ELEMENTS = 4096 };
enum { TAU_COUNT, TAU_LOWEST, TAU_HIGHEST, TAU_SUM, TAU_SQUARES, TAU_WORDS };
enum { HISTOGRAM_LOWEST, HISTOGRAM_HIGHEST, HISTOGRAM_BINS };

/* ---- Adding up ---- */

static void add_fields(const cortex_arithmetic *self, cortex_word *sum, const cortex_word *value)
{
    for (int i = 0; i < self->words; i++)
        sum[i].real += value[i].real;
}

static void subtract_fields(const cortex_arithmetic *self, cortex_word *sum,
                            const cortex_word *value)
{
    for (int i = 0; i < self->words; i++)
        sum[i].real -= value[i].real;
}

static double total_from(int first, const cortex_arithmetic *self, const cortex_word *value)
{
    double total = 0;

    for (int i = first; i < self->words; i++)
        total += value[i].real;
    return total;
}

static double total_of_fields(const cortex_arithmetic *self, const cortex_word *value)
{
    return total_from(0, self, value);
}

static double total_of_bins(const cortex_arithmetic *self, const cortex_word *value)
{
    return total_from(HISTOGRAM_BINS, self, value);
}

static double modulus(const cortex_arithmetic *, const cortex_word *value)
{
    return hypot(value[0].real, value[1].real);
}

static double quotient(const cortex_arithmetic *, const cortex_word *value)
{
    return value[1].real == 0 ? 0 : value[0].real / value[1].real;
}

static void add_tau(const cortex_arithmetic *, cortex_word *sum, const cortex_word *value)
{
    bool first = sum[TAU_COUNT].real == 0;

    if (value[TAU_COUNT].real != 0) {
        if (first || value[TAU_LOWEST].real < sum[TAU_LOWEST].real)
            sum[TAU_LOWEST] = value[TAU_LOWEST];
        if (first || value[TAU_HIGHEST].real > sum[TAU_HIGHEST].real)
            sum[TAU_HIGHEST] = value[TAU_HIGHEST];
    }
    sum[TAU_COUNT].real += value[TAU_COUNT].real;
    sum[TAU_SUM].real += value[TAU_SUM].real;
    sum[TAU_SQUARES].real += value[TAU_SQUARES].real;
}

static double tau_mean(const cortex_arithmetic *self, const cortex_word *value)
{
    return quotient(self, (cortex_word[]){value[TAU_SUM], value[TAU_COUNT]});
}

/* Adds a histogram to bins that cover its range. Its bins are no wider than those, so each is
 * shared between two at most. */
static void spread(const cortex_word *value, int count, double lowest, double highest, double *bins)
{
    double range = highest - lowest;
    double first = (value[HISTOGRAM_LOWEST].real - lowest) / range * count;
    double width = (value[HISTOGRAM_HIGHEST].real - value[HISTOGRAM_LOWEST].real) / range;

    for (int i = 0; i < count; i++) {
        double start = first + i * width, amount = value[HISTOGRAM_BINS + i].real;
        int bin = (int)fmin(fmax(start, 0), count - 1);
        double beyond = start + width - (bin + 1);
        double moved = bin + 1 < count && beyond > 0 ? amount * beyond / width : 0;

        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `bin` is clamped above */
        bins[bin] += amount - moved;
        bins[bin + 1] += moved;
    }
}

static void add_histogram(const cortex_arithmetic *self, cortex_word *sum, const cortex_word *value)
{
    int count = self->words - HISTOGRAM_BINS;
    double lowest = fmin(sum[HISTOGRAM_LOWEST].real, value[HISTOGRAM_LOWEST].real);
    double highest = fmax(sum[HISTOGRAM_HIGHEST].real, value[HISTOGRAM_HIGHEST].real);
    double bins[count + 1];

    if (total_of_bins(self, value) == 0)
        return;
    if (total_of_bins(self, sum) == 0) {
        memcpy(sum, value, (size_t)self->words * sizeof *sum);
        return;
    }
    memset(bins, 0, sizeof bins);
    spread(sum, count, lowest, highest, bins);
    spread(value, count, lowest, highest, bins);
    sum[HISTOGRAM_LOWEST].real = lowest;
    sum[HISTOGRAM_HIGHEST].real = highest;
    memcpy(sum + HISTOGRAM_BINS, bins, (size_t)count * sizeof *bins);
}

static const cortex_arithmetic tau = {TAU_WORDS, nullptr, add_tau, nullptr, tau_mean};
static const cortex_arithmetic pair = {2, nullptr, add_fields, subtract_fields, modulus};
static const cortex_arithmetic rate = {2, nullptr, add_fields, subtract_fields, quotient};

void cx_cube_clear(const cortex_arithmetic *arithmetic, cortex_word *words, size_t count)
{
    size_t length = (size_t)arithmetic->words;

    memset(words, 0, count * length * sizeof *words);
    for (size_t i = 0; arithmetic->empty && i < count; i++)
        memcpy(words + i * length, arithmetic->empty, length * sizeof *words);
}

void cx_cube_divide(const cortex_arithmetic *arithmetic, cortex_word *value, int parts)
{
    for (int i = 0; i < arithmetic->words; i++) {
        bool is_extreme = arithmetic == &cortex_real_minimum ||
                          arithmetic == &cortex_real_maximum ||
                          (arithmetic == &tau && (i == TAU_LOWEST || i == TAU_HIGHEST)) ||
                          (arithmetic->add == add_histogram && i < HISTOGRAM_BINS);
        if (!is_extreme)
            value[i].real /= parts;
    }
}

/* ---- Names ---- */

/* The first name of a type is the one to write. */
static const struct {
    const char *names[4];
    struct cube_type type;
} types[] = {
    {{"DOUBLE", "FLOAT"}, {&cortex_real_sum, CUBE_REALS, 8}},
    {{"INT64", "INTEGER", "SIGNED INTEGER"}, {&cortex_integer_sum, CUBE_SIGNED, 8}},
    {{"INT32", "INT", "SIGNED INT"}, {&cortex_integer_sum, CUBE_SIGNED, 4}},
    {{"INT16", "SHORT INT", "SIGNED SHORT INT"}, {&cortex_integer_sum, CUBE_SIGNED, 2}},
    {{"INT8"}, {&cortex_integer_sum, CUBE_SIGNED, 1}},
    /* Counters hold small negative numbers that have wrapped around, and signed sums cancel them.
     */
    {{"UINT64", "UNSIGNED INTEGER"}, {&cortex_integer_sum, CUBE_SIGNED, 8}},
    {{"UINT32", "UNSIGNED INT"}, {&cortex_integer_sum, CUBE_UNSIGNED, 4}},
    {{"UINT16", "UNSIGNED SHORT INT"}, {&cortex_integer_sum, CUBE_UNSIGNED, 2}},
    {{"UINT8", "CHAR"}, {&cortex_integer_sum, CUBE_UNSIGNED, 1}},
    {{"MINDOUBLE"}, {&cortex_real_minimum, CUBE_REALS, 8}},
    {{"MAXDOUBLE"}, {&cortex_real_maximum, CUBE_REALS, 8}},
    {{"TAU_ATOMIC"}, {&tau, CUBE_TAU, 36}},
    {{"COMPLEX"}, {&pair, CUBE_REALS, 16}},
    {{"RATE"}, {&rate, CUBE_REALS, 16}},
};

/* A type whose name gives its length. */
struct array {
    cortex_arithmetic arithmetic;
    const char *dtype;
};

/* The n of "name(n)", or 0. */
static int length_in(const char *dtype, const char *name)
{
    size_t skipped = strlen(name);
    char *end;

    if (strncmp(dtype, name, skipped) != 0 || dtype[skipped] != '(')
        return 0;
    long length = strtol(dtype + skipped + 1, &end, 10);
    return length > 0 && length <= MOST_ELEMENTS && strcmp(end, ")") == 0 ? (int)length : 0;
}

static bool find_array_type(struct cube *cube, const char *dtype, struct cube_type *type)
{
    int numbers = length_in(dtype, "NDOUBLES"), bins = length_in(dtype, "HISTOGRAM");
    struct array *array = numbers || bins ? cx_cube_take(cube, 1, sizeof *array) : nullptr;

    if (!array)
        return false;
    array->dtype = dtype;
    array->arithmetic =
        bins ? (cortex_arithmetic){HISTOGRAM_BINS + bins, nullptr, add_histogram, nullptr,
                                   total_of_bins}
             : (cortex_arithmetic){numbers, nullptr, add_fields, subtract_fields, total_of_fields};
    *type = (struct cube_type){&array->arithmetic, CUBE_REALS, 8 * (size_t)array->arithmetic.words};
    return true;
}

bool cx_cube_find_type(struct cube *cube, const char *dtype, bool fractions, struct cube_type *type)
{
    for (size_t i = 0; i < CX_COUNT(types); i++)
        for (const char *const *name = types[i].names; *name; name++)
            if (strcmp(*name, dtype) == 0) {
                *type = types[i].type;
                if (fractions && type->arithmetic == &cortex_integer_sum)
                    type->arithmetic = &cortex_real_sum;
                return true;
            }
    return find_array_type(cube, dtype, type);
}

const char *cortex_cube_dtype(const cortex_arithmetic *arithmetic)
{
    if (arithmetic->number == total_of_fields || arithmetic->number == total_of_bins)
        return ((const struct array *)arithmetic)->dtype;
    for (size_t i = 0; i < CX_COUNT(types); i++)
        if (types[i].type.arithmetic == arithmetic)
            return types[i].names[0];
    return nullptr;
}

/* ---- Bytes ---- */

uint64_t cx_cube_number(const uint8_t *bytes, size_t size, bool swapped)
{
    bool big_endian = swapped != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    uint64_t number = 0;

    if (size == sizeof number) {
        memcpy(&number, bytes, sizeof number);
        return swapped ? bswap_64(number) : number;
    }
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[big_endian ? i : size - 1 - i];
    return number;
}

static void decode_reals(const uint8_t *bytes, bool swapped, size_t count, cortex_word *words)
{
    for (size_t i = 0; i < count; i++)
        words[i].integer = (int64_t)cx_cube_number(bytes + 8 * i, 8, swapped);
}

static cortex_word decode_integer(const struct cube_type *type, const uint8_t *bytes, bool swapped)
{
    uint64_t sign = type->encoding == CUBE_SIGNED ? UINT64_C(1) << (8 * type->size - 1) % 64 : 0;
    int64_t integer = (int64_t)((cx_cube_number(bytes, type->size, swapped) ^ sign) - sign);

    return type->arithmetic == &cortex_integer_sum ? (cortex_word){.integer = integer}
                                                   : (cortex_word){.real = (double)integer};
}

void cx_cube_decode(const struct cube_type *type, const uint8_t *bytes, bool swapped, size_t count,
                    cortex_word *words)
{
    if (type->encoding == CUBE_REALS) {
        decode_reals(bytes, swapped, count * (size_t)type->arithmetic->words, words);
    } else if (type->encoding == CUBE_TAU) {
        for (; count > 0; count--, bytes += type->size, words += TAU_WORDS) {
            words[TAU_COUNT].real = (double)cx_cube_number(bytes, 4, swapped);
            decode_reals(bytes + 4, swapped, TAU_WORDS - 1, words + TAU_LOWEST);
        }
    } else {
        for (size_t i = 0; i < count; i++)
            words[i] = decode_integer(type, bytes + i * type->size, swapped);
    }
}
