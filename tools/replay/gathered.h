/* An output into memory. */
#ifndef CX_TOOLS_REPLAY_GATHERED_H
#define CX_TOOLS_REPLAY_GATHERED_H

#include "tools/common/output.h"

#include <cortex/parallel.h>

struct gathered {
    struct output out;
    char *text;
    size_t size, room;
};

struct output *gather_output(struct gathered *gathered);

/* Gives all that was written, for the caller to free. */
cortex_parcel end_gathering(struct gathered *gathered);

#endif
