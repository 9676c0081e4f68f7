/* Running a writer over a source, with all threads and processes. */
#ifndef CX_TOOLS_REPLAY_CREW_H
#define CX_TOOLS_REPLAY_CREW_H

#include "tools/replay/feed.h"

/* All members of the team call it, with a model of each thread's replay. Only the leader's `out` is
 * used. Returns whether all of the source was read and written. */
bool run_writer(const struct writer *writer, const struct replay *model, const struct diet *diet);

/* Runs a writer that takes notes, and gives them to every member, in the order of the ranks. The
 * caller frees `notes->data`, also after a failure. */
bool take_notes(const struct writer *writer, const struct replay *model, const struct diet *diet,
                cortex_parcel *notes);

#endif
