/* What cortex-replay does, in one process or in several. */
#ifndef CX_TOOLS_REPLAY_RUN_H
#define CX_TOOLS_REPLAY_RUN_H

#include "tools/common/command.h"
#include "tools/replay/options.h"

/* All members of the team, which may be NULL, call it. Gives the exit status. */
int run_replay(const struct options *options, cortex_team *team);

#endif
