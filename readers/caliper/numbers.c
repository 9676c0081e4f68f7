#include "readers/caliper/numbers.h"

#include "support/locale.h"

/* One operation on exact doubles rounds correctly. */
bool cx_cali_as_real(const struct cx_cali_datum *datum, double *value)
{
    static const double tens[CX_CALI_EXACT_POWER + 1] = {
        1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double digits = (double)datum->number.digits;
    int power = (int)datum->number.power;
    char *end;

    if (datum->number.known) {
        *value = power < 0 ? digits / tens[-power] : digits * tens[power];
        return true;
    }
    *value = strtod_l(datum->text, &end, cx_plain_locale());
    return end > datum->text && !*end;
}
