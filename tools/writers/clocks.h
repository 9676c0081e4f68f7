/* One clock for a timeline of all ranks.
 *
 * Ranks on one host share a clock, but those of two hosts may be days apart. So each host's clock
 * is set by the moment that its first rank left MPI_Init. */
#ifndef CX_TOOLS_WRITERS_CLOCKS_H
#define CX_TOOLS_WRITERS_CLOCKS_H

#include "tools/writers/writer.h"

struct clocks {
    void *hosts;
    int64_t offset; /* of the current rank */
};

/* At each rank's START. */
void set_clock(struct clocks *clocks, const struct replay *replay);

/* Never negative. */
static inline int64_t common_time(const struct clocks *clocks, int64_t time)
{
    return time + clocks->offset > 0 ? time + clocks->offset : 0;
}

void free_clocks(struct clocks *clocks);

#endif
