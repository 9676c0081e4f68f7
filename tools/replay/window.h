/* --from and --until. A message belongs to the time when it is sent, and its receive goes with it,
 * so that what remains of a stream that runs still runs. */
#ifndef CX_TOOLS_REPLAY_WINDOW_H
#define CX_TOOLS_REPLAY_WINDOW_H

#include "tools/replay/feed.h"

/* If there is a window, this reads the source to learn which messages are in it. Call it before
 * ranks are selected. Returns whether it could. */
bool survey_window(const struct replay *model, struct diet *diet);

#endif
