/* The command line of cortex-replay. */
#ifndef CX_TOOLS_REPLAY_OPTIONS_H
#define CX_TOOLS_REPLAY_OPTIONS_H

#include "tools/writers/writer.h"

struct options {
    const char *trace, *output;
    const struct writer *writer; /* NULL if only a check is asked for */
    const char *ranks;
    int64_t from, until; /* as in struct diet */
    double compute_scale;
    int min_bytes;
    bool per_node;
    int ranks_per_node;
    const char *nodes;
    const char *script, *script_class;
    int threads;
    bool check, no_translation, partial;
};

/* Exits on a wrong call. MPICH's settings take effect at once. `threads` is the default. */
struct options parse_options(int argc, char **argv, int threads);

#endif
