/* Output that threads write at once, and that comes out as if one had. */
#ifndef CX_TOOLS_COMMON_SEQUENCE_H
#define CX_TOOLS_COMMON_SEQUENCE_H

#include "tools/common/output.h"

/* Returns whether later turns are still to be taken. Those that have begun end as usual. */
typedef bool turn_taker(int turn, int thread, struct output *out, void *user);

/* Takes turns from 0 to below `count` on up to `threads` threads. What each writes to its own `out`
 * reaches this one in the order of the turns. */
void take_turns(struct output *out, int threads, int count, turn_taker *take, void *user);

/* For memory that another core has used, and that is about to be filled. Where the two share no
 * cache, taking it back one store at a time is far slower. */
static inline void take_back(void *memory, size_t size)
{
    memset(memory, 0, size);
}

struct lane;
typedef void turn_leader(struct lane *lane, void *user);

/* The same for turns that are not known ahead: `lead` runs on the caller's thread, and offers them
 * to the others. It may use `out` while no turn is unwritten. */
void lead_turns(struct output *out, int threads, turn_leader *lead, turn_taker *take, void *user);
void offer_turn(struct lane *lane);

/* The leader takes turns itself, or waits, until at most `most` are unwritten. Gives how many are
 * written, or -1 once `out` has failed. */
int catch_up(struct lane *lane, int most);

#endif
