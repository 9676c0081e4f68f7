/* Calling a metric's arithmetic. Most values are plain sums, and there a call for each would be
 * most of the work. */
#ifndef CX_STREAM_ARITHMETIC_H
#define CX_STREAM_ARITHMETIC_H

#include <cortex/events.h>

#include <stddef.h>
#include <sys/param.h>

typedef void cx_operation(const cortex_arithmetic *self, cortex_word *sum,
                          const cortex_word *value);

static inline bool cx_is_plain_sum(const cortex_arithmetic *arithmetic)
{
    return arithmetic == &cortex_integer_sum || arithmetic == &cortex_real_sum;
}

static inline void cx_clear_value(const cortex_arithmetic *arithmetic, cortex_word *value)
{
    value[0] = arithmetic->empty ? arithmetic->empty[0] : (cortex_word){};
    for (int i = 1; i < arithmetic->words; i++)
        /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): a value has that many words */
        value[i] = arithmetic->empty ? arithmetic->empty[i] : (cortex_word){};
}

/* Applies `operate` along `count` values: to as many sums, or all to one. */
[[gnu::always_inline]] static inline void cx_combine(const cortex_arithmetic *arithmetic,
                                                     cx_operation *operate,
                                                     cortex_word *restrict sums, bool into_one,
                                                     const cortex_word *restrict values, int count)
{
    size_t words = (size_t)arithmetic->words, step = !into_one;

    if (operate == cortex_real_sum.add)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].real += values[i].real;
    else if (operate == cortex_integer_sum.add)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].integer =
                (int64_t)((uint64_t)sums[i * step].integer + (uint64_t)values[i].integer);
    else if (operate == cortex_real_sum.subtract)
        for (size_t i = 0; i < (size_t)count; i++)
            sums[i * step].real -= values[i].real;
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

static inline void cx_add_up(const cortex_arithmetic *arithmetic, cortex_word *total,
                             const cortex_word *values, int count)
{
    cx_clear_value(arithmetic, total);
    cx_combine(arithmetic, arithmetic->add, total, true, values, count);
}

static inline double cx_number(const cortex_arithmetic *arithmetic, const cortex_word *value)
{
    return arithmetic == &cortex_real_sum      ? value->real
           : arithmetic == &cortex_integer_sum ? (double)value->integer
                                               : arithmetic->number(arithmetic, value);
}

#endif
