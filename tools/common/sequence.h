/* Output that threads write at once, and that comes out as if one had. */
#ifndef CX_TOOLS_COMMON_SEQUENCE_H
#define CX_TOOLS_COMMON_SEQUENCE_H

#include "tools/common/output.h"

/* Returns whether later turns are still to be taken. Those that have begun end as usual. */
typedef bool turn_taker(int turn, int thread, struct output *out, void *user);

/* Takes turns from 0 to below `count` on up to `threads` threads. What each writes to its own `out`
 * reaches this one in the order of the turns. */
void take_turns(struct output *out, int threads, int count, turn_taker *take, void *user);

#endif
