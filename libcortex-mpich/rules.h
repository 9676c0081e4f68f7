/* How MPICH 4.0.2 chooses an algorithm: docs/mpich.md. */
#ifndef CX_MPICH_RULES_H
#define CX_MPICH_RULES_H

#include "libcortex-mpich/algorithms.h"

/* The first rule that holds wins. A limit of 0 is none. A list ends with a rule without an
 * algorithm, which in the device layer leaves the choice to the next. */
struct rule {
    unsigned needs;
    int fewer_ranks_than;
    int64_t smaller_than; /* the call's `measure` */
    const struct algorithm *algorithm;
};

enum measure {
    BLOCK_BYTES,
    TOTAL_BYTES,   /* of all ranks' blocks */
    TOTAL_ELEMENTS /* of the group that the root is not in */
};

/* When the MPI call returns before any algorithm is chosen. Never on an intercommunicator. */
enum shortcut { IF_ALONE = 1, IF_COUNT_IS_0 = 2 };

enum { MOST_CHOICES = 5 };

struct collective {
    const char *name; /* as in MPICH's variables */
    int tag;
    unsigned shortcuts;
    enum measure measure;
    const struct rule *device; /* may be NULL */
    const struct rule *rules;
    const struct algorithm
        *choices[2][MOST_CHOICES]; /* that can be forced: intra, inter; to a NULL */
};

/* By dumpi_function; NULL for any other call. */
extern const struct collective *const cx_collectives[DUMPI_END_OF_STREAM];

#endif
