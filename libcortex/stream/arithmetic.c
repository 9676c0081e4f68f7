/* The ways of adding up that all formats share. */
#include <cortex/events.h>

#include <math.h>
#include <stddef.h>

#define OPERATION(name, statement)                                                          \
    static void name(const cortex_arithmetic *, cortex_word *sum, const cortex_word *value) \
    {                                                                                       \
        statement;                                                                          \
    }

#define NUMBER(name, expression)                                                                 \
    static double name([[maybe_unused]] const cortex_arithmetic *self, const cortex_word *value) \
    {                                                                                            \
        return expression;                                                                       \
    }

OPERATION(add_real, sum->real += value->real)
OPERATION(subtract_real, sum->real -= value->real)
OPERATION(add_integer, sum->integer = (int64_t)((uint64_t)sum->integer + (uint64_t)value->integer))
OPERATION(subtract_integer,
          sum->integer = (int64_t)((uint64_t)sum->integer - (uint64_t)value->integer))
OPERATION(keep_lower, sum->real = value->real < sum->real ? value->real : sum->real)
OPERATION(keep_higher, sum->real = value->real > sum->real ? value->real : sum->real)
OPERATION(add_pair, (sum[0].real += value[0].real, sum[1].real += value[1].real))

NUMBER(real, value->real)
NUMBER(integer, (double)value->integer)
NUMBER(seconds, (double)value->integer / 1e9)
NUMBER(extreme, value->real == self->empty->real ? 0 : value->real)
NUMBER(mean, value[1].real > 0 ? value[0].real / value[1].real : NAN)

static const cortex_word highest = {.real = INFINITY}, lowest = {.real = -INFINITY};

const cortex_arithmetic cortex_real_sum = {1, nullptr, add_real, subtract_real, real};
const cortex_arithmetic cortex_integer_sum = {1, nullptr, add_integer, subtract_integer, integer};
const cortex_arithmetic cortex_nanosecond_sum = {1, nullptr, add_integer, subtract_integer,
                                                 seconds};
const cortex_arithmetic cortex_real_minimum = {1, &highest, keep_lower, nullptr, extreme};
const cortex_arithmetic cortex_real_maximum = {1, &lowest, keep_higher, nullptr, extreme};
const cortex_arithmetic cortex_real_mean = {2, nullptr, add_pair, nullptr, mean};
