/* Printing the records of a rank file as dumpi2ascii does, to the letter. */
#ifndef CX_TOOLS_DUMP_CALLS_H
#define CX_TOOLS_DUMP_CALLS_H

#include "tools/common/output.h"

#include <cortex/cortex.h>

/* The names of instrumented functions. */
struct labels {
    int count;
    uint64_t *addresses;
    char **names;
};

/* Returns whether it got to the end. */
bool print_calls(cortex_dumpi_profile *profile, const struct labels *labels, struct output *out);

#endif
