/* The translators that post their call unchanged, by dumpi_function. */
#ifndef CX_CALLS_TRANSLATORS_H
#define CX_CALLS_TRANSLATORS_H

#include <dumpi/libundumpi/bindings.h>

extern const libundumpi_unsafe_fun cx_default_translators[DUMPI_END_OF_STREAM];
extern const libundumpi_unsafe_fun cx_plain_translators[DUMPI_END_OF_STREAM];

#endif
