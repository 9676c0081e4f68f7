/* The arguments of a collective, from its record and those of the other ranks. */
#ifndef CX_CALIPER_COLLECTIVES_H
#define CX_CALIPER_COLLECTIVES_H

#include "readers/caliper/survey.h"

struct cx_cali_blocks {
    int *items;
    size_t count, room;
};

/* Counts are CORTEX_UNKNOWN or NULL where no file tells. Arrays point into `blocks`.
 * False on failure, which is then the file's. */
bool cx_cali_collective(struct cx_cali_operations *call, const struct cx_cali_message *message,
                        struct cx_cali_membership *membership, struct cx_cali_blocks *blocks,
                        cortex_arguments *arguments);

#endif
