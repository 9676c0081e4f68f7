/* The numbers in a .cali file, which read the same in any locale. */
#ifndef CX_CALIPER_NUMBERS_H
#define CX_CALIPER_NUMBERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reads a run of digits. Gives its length, or 0 if there is none or it exceeds 64 bits. */
static inline size_t cx_cali_digits(const char *text, uint64_t *value)
{
    enum { ALWAYS_FIT = 19 };
    uint64_t sum = 0;
    size_t length = 0;

    for (unsigned digit; (digit = (unsigned char)text[length] - (unsigned)'0') < 10; length++) {
        if (length >= ALWAYS_FIT && sum > (UINT64_MAX - digit) / 10)
            return 0;
        sum = sum * 10 + digit;
    }
    *value = sum;
    return length;
}

/* These take all of `text`. An unsigned number from 2^63 on wraps around. */
static inline bool cx_cali_integer(const char *text, int64_t *value)
{
    bool negative = *text == '-';
    uint64_t size = 0;
    size_t length = cx_cali_digits(text + negative, &size);

    *value = (int64_t)(negative ? 0 - size : size);
    return length > 0 && !text[negative + length] && (!negative || *value <= 0);
}

bool cx_cali_real(const char *text, double *value);

#endif
