/* Which of a rank's receives from -1 are from nobody, where others are wildcards for the same
 * messages. A line of a program mostly makes just one of the two. So receives are counted by
 * kind, in the hope that whole kinds add up to the number that have no message. */
#ifndef CX_PLAIN_KINDS_H
#define CX_PLAIN_KINDS_H

#include <dumpi/common/types.h>

/* They count from 1, and 0 is any other. */
enum { CX_KINDS = 10 };

struct cx_kind {
    dumpi_function function;
    bool has_twin; /* a send to nobody, in the same run of sends and receives */
    int64_t bytes;
};

/* A zeroed one is empty. */
struct cx_kinds {
    int used;
    struct cx_kind items[CX_KINDS + 1];
    int64_t counts[CX_KINDS + 1];
};

/* Adds it if there is room. */
uint8_t cx_kind_of(struct cx_kinds *kinds, struct cx_kind kind);

/* A bit for each kind of the likeliest set that has `count` receives, or 0 if there is none. */
unsigned cx_null_kinds(const struct cx_kinds *kinds, int64_t count);

#endif
