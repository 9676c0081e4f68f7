/* The callbacks, argument structs and constants of DUMPI traces. */
#ifndef DUMPI_LIBUNDUMPI_LIBUNDUMPI_H
#define DUMPI_LIBUNDUMPI_LIBUNDUMPI_H

#include <dumpi/common/io.h>
#include <dumpi/libundumpi/bindings.h>

/* Programs written for libundumpi count on these. */
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#endif
