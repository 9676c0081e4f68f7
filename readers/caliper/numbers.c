#include "readers/caliper/numbers.h"

#include "support/locale.h"

#include <stdlib.h>

static bool any_real(const char *text, double *value)
{
    char *end;

    *value = strtod_l(text, &end, cx_plain_locale());
    return end > text && !*end;
}

/* Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly. */
bool cx_cali_real(const char *text, double *value)
{
    static const double tens[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    uint64_t whole = 0, fraction = 0;
    size_t before = cx_cali_digits(text, &whole);
    size_t after = text[before] == '.' ? cx_cali_digits(text + before + 1, &fraction) : 0;

    if (before == 0 || before + after > 15 || text[before + after + (after > 0)])
        return any_real(text, value);
    *value = ((double)whole * tens[after] + (double)fraction) / tens[after];
    return true;
}
