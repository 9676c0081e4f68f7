/* Deep copies of a call's arguments. */
#ifndef CX_CALLS_COPY_H
#define CX_CALLS_COPY_H

#include "support/arena.h"

#include <cortex/calls.h>

/* Makes the pointers of an argument struct lead to copies. False when memory runs out. */
bool cx_copy_pointees(struct cx_arena *arena, const cortex_call_info *info, void *arguments);

#endif
