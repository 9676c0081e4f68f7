/* Moving bytes between the members of a team. A NULL team is this process alone. */
#ifndef CX_TOOLS_REPLAY_RELAY_H
#define CX_TOOLS_REPLAY_RELAY_H

#include "tools/common/output.h"

#include <cortex/parallel.h>

static inline bool is_leader(const cortex_team *team)
{
    return !team || team->member == 0;
}

/* All members write at once, and it reaches the leader's `out` in their order. The others keep
 * theirs in a temporary file until then. False after a complaint. */
bool relay(cortex_team *team, struct output *out, void (*write)(struct output *out, void *user),
           void *user);

/* Replaces a parcel from malloc with a copy of the leader's. */
void follow_leader(cortex_team *team, cortex_parcel *parcel);

#endif
