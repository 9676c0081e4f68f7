/* The numbers in a .cali file, which read the same in any locale. */
#ifndef CX_CALIPER_NUMBERS_H
#define CX_CALIPER_NUMBERS_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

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

/* A value, and the number that it is, if that was quick to tell. */
struct cx_cali_datum {
    const char *text;
    union {
        int64_t integer;
        double real;
    };
    enum { CX_CALI_TEXT, CX_CALI_INTEGER, CX_CALI_REAL } form;
};

/* Digits and powers of ten up to these are exact doubles, so one operation rounds correctly. */
enum { CX_CALI_EXACT_DIGITS = 15, CX_CALI_EXACT_POWER = 22 };

extern const double cx_cali_tens[CX_CALI_EXACT_POWER + 1];

/* Appends digits to a number, which may wrap around. Gives their end. */
static inline const char *cx_cali_append_digits(const char *at, uint64_t *number)
{
    for (unsigned digit; (digit = (unsigned char)*at - (unsigned)'0') < 10; at++)
        *number = *number * 10 + digit;
    return at;
}

/* Reads what may be a number at the start of a datum's text. Gives its length. */
static inline size_t cx_cali_scan(struct cx_cali_datum *datum)
{
    uint64_t digits = 0, exponent = 0;
    const char *text = datum->text, *point = cx_cali_append_digits(text, &digits);
    const char *end = *point == '.' ? cx_cali_append_digits(point + 1, &digits) : point;
    int64_t power = end > point ? point + 1 - end : 0;
    bool exact = point > text && point - text - power <= CX_CALI_EXACT_DIGITS;

    if (*end == 'e' && (end[1] == '-' || end[1] == '+')) {
        const char *sign = end + 1;
        end = cx_cali_append_digits(sign + 1, &exponent);
        power += (*sign == '-' ? -1 : 1) * (int64_t)(exponent % 100);
        exact &= end == sign + 3 && llabs(power) <= CX_CALI_EXACT_POWER;
    }
    datum->form = !exact ? CX_CALI_TEXT : end == point ? CX_CALI_INTEGER : CX_CALI_REAL;
    datum->integer = (int64_t)digits;
    if (datum->form == CX_CALI_REAL)
        datum->real = power < 0 ? (double)datum->integer / cx_cali_tens[-power]
                                : (double)datum->integer * cx_cali_tens[power];
    return (size_t)(end - text);
}

static inline bool cx_cali_as_integer(const struct cx_cali_datum *datum, int64_t *value)
{
    *value = datum->integer;
    return datum->form == CX_CALI_TEXT ? cx_cali_integer(datum->text, value)
                                       : datum->form == CX_CALI_INTEGER;
}

static inline bool cx_cali_as_real(const struct cx_cali_datum *datum, double *value)
{
    *value = datum->form == CX_CALI_REAL ? datum->real : (double)datum->integer;
    return datum->form != CX_CALI_TEXT || cx_cali_real(datum->text, value);
}

#endif
