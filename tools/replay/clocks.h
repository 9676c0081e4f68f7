/* One clock for a timeline of all ranks.
 *
 * Ranks on one host share a clock, but those of two hosts may be days apart. So each host's clock
 * is set by the moment that its first rank left MPI_Init. */
#ifndef CX_TOOLS_REPLAY_CLOCKS_H
#define CX_TOOLS_REPLAY_CLOCKS_H

#include "tools/replay/feed.h"

/* Reads the beginning of each selected rank. Gives a replay's `clock_offsets`, to be freed. A
 * failure only clears `*whole`, and is left for the reading proper to report. */
int64_t *set_clocks(const struct replay *model, const struct diet *diet, bool *whole);

#endif
