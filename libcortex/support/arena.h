/* Memory that is handed out piece by piece and taken back all at once. A zeroed arena is empty. */
#ifndef CX_SUPPORT_ARENA_H
#define CX_SUPPORT_ARENA_H

#include "support/bytes.h"

#include <stddef.h>
#include <stdint.h>

struct cx_chunk {
    struct cx_chunk *older;
    int64_t data[];
};

struct cx_arena {
    struct cx_chunk *newest;
    char *start, *free, *end;
};

void *cx_arena_grow(struct cx_arena *arena, size_t size);

/* Aligned for pointers and 64-bit integers. NULL when memory runs out. */
static inline void *cx_arena_take(struct cx_arena *arena, size_t size)
{
    size = cx_padded(size);
    if (size >= (uintptr_t)arena->end - (uintptr_t)arena->free)
        return cx_arena_grow(arena, size);
    arena->free += size;
    return arena->free - size;
}

/* Takes everything back. Only the largest chunk is used again, so growth soon ends. */
static inline void cx_arena_reset(struct cx_arena *arena)
{
    arena->free = arena->start;
}

void cx_arena_drop_older(struct cx_arena *arena);

/* The same, and frees the other chunks. */
static inline void cx_arena_shrink(struct cx_arena *arena)
{
    cx_arena_reset(arena);
    if (arena->newest && arena->newest->older)
        cx_arena_drop_older(arena);
}

void *cx_arena_copy(struct cx_arena *arena, const void *data, size_t size);
void cx_arena_free(struct cx_arena *arena);

#endif
