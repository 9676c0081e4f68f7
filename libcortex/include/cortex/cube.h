/* What a program needs to write the metrics of a CUBE file into another one. */
#ifndef CORTEX_CUBE_H
#define CORTEX_CUBE_H

#include <cortex/events.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The CUBE dtype that adds up this way, or NULL. The words of a value are the fields of that type,
 * and all are real except that of INT64:
 *
 *     TAU_ATOMIC     count, minimum, maximum, sum, sum of squares
 *     COMPLEX        real part, imaginary part
 *     RATE           amount, duration
 *     NDOUBLES(n)    n numbers
 *     HISTOGRAM(n)   minimum, maximum, n bins
 *
 * The text lives as long as the arithmetic. */
const char *cortex_cube_dtype(const cortex_arithmetic *arithmetic);

/* The CubePL program of a formula, if it came from a CUBE file and needs nothing but other metrics.
 * Otherwise NULL. The text lives as long as the formula. */
const char *cortex_cube_program(const cortex_formula *formula);

#ifdef __cplusplus
}
#endif

#endif
