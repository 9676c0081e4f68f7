#include "readers/caliper/numbers.h"

#include "support/locale.h"

const double cx_cali_tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                               1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                               1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool cx_cali_real(const char *text, double *value)
{
    char *end;

    *value = strtod_l(text, &end, cx_plain_locale());
    return end > text && !*end;
}
