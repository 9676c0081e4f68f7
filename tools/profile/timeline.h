/* The timed events of the sources, one after another, with their names. Calls and samples that
 * start outside the chosen regions are left out. */
#ifndef CX_TOOLS_PROFILE_TIMELINE_H
#define CX_TOOLS_PROFILE_TIMELINE_H

#include "tools/profile/work.h"

enum moment_kind { ENTER, LEAVE, SAMPLE };

struct moment {
    enum moment_kind kind;
    bool changes_track; /* the one before was on another, if any */
    const cortex_location *location;
    int track;    /* the location's number among those of all sources */
    int64_t node; /* as in a table of the same paths */
    int depth;
    int64_t time;
    const char *name;
    int64_t inclusive, exclusive; /* of the call that a LEAVE ends */
};

/* Returns whether to go on. */
typedef bool moment_taker(struct work *work, const struct moment *moment, void *context);

/* `conclude` is called at the end of each source, whose names and locations live until then. False
 * if a source has failed or has no timed events, which has then been said. */
bool follow_timeline(struct work *work, moment_taker *take,
                     void (*conclude)(struct work *work, void *context), void *context);

#endif
