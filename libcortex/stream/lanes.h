/* One order for the calls of a rank's threads.
 *
 * A file lists calls as they returned. Run in that order, one at a time, two threads' calls can
 * deadlock although they did not in fact. So a call that overlaps another comes twice: as CX_BEGIN
 * at its start, to post its messages, and as CX_END at its stop, to wait for them. No wait then
 * precedes a post that it did not precede in the real run. */
#ifndef CX_STREAM_LANES_H
#define CX_STREAM_LANES_H

#include "stream/handle.h"

enum { CX_MOST_LANES = 256 };

/* If calls overlap after the current one, makes the handle read the rest in this order. */
void cx_order_threads(struct cx_handle *handle);

#endif
