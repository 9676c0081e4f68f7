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

struct listing {
    cortex_dumpi_profile *profile;
    const char *path; /* where other threads open it again */
    const struct labels *labels;
    int threads;
};

/* NULL after a complaint. */
cortex_dumpi_profile *open_rank_file(const char *path);

/* Returns whether it got to the end. */
bool print_calls(const struct listing *listing, struct output *out);

#endif
