/* Deep copies of a call's arguments. */
#ifndef CX_CALLS_COPY_H
#define CX_CALLS_COPY_H

#include "support/arena.h"

#include <cortex/calls.h>

/* NULL when memory runs out. */
void *cx_copy_arguments(struct cx_arena *arena, dumpi_function function, const void *arguments);

#endif
