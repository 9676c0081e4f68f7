/* The timed calls of the sources, added up by path and location, from one reading of each. */
#ifndef CX_TOOLS_PROFILE_TALLIES_H
#define CX_TOOLS_PROFILE_TALLIES_H

#include "tools/profile/work.h"

struct named_tally {
    const cortex_tally *tally;
    int track; /* the location's number among those of all sources */
    int rank;
    const char *name;
    int depth;
    bool recursive; /* whether the path has the name before its end too */
};

typedef void tally_taker(struct work *work, const struct named_tally *calls, void *context);

/* Calls `conclude` at the end of each source, whose names live until then. False if a source has
 * failed or has no timed calls, which has then been said. */
bool read_tallies(struct work *work, tally_taker *take,
                  void (*conclude)(struct work *work, void *context), void *context);

#endif
