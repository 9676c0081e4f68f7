/* The programs that cortex-synth pretends to have traced. */
#ifndef CX_TOOLS_SYNTH_PATTERNS_H
#define CX_TOOLS_SYNTH_PATTERNS_H

#include <cortex/dumpi-writer.h>

struct program {
    cortex_dumpi_writer *writer;
    int rank, size;
    int steps;
    int bytes;   /* of a typical message */
    int64_t now; /* nanoseconds */
};

struct pattern {
    const char *name;
    void (*run)(struct program *program);
};

/* Ends with an entry without a name. */
extern const struct pattern patterns[];

/* Writes all of a rank's calls, from MPI_Init to MPI_Finalize. */
void run_pattern(const struct pattern *pattern, struct program *program);

#endif
