#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

struct cx_chunk {
    struct cx_chunk *older;
    int64_t data[];
};

void *cx_arena_grow(struct cx_arena *arena, size_t size)
{
    size_t room = 2 * ((uintptr_t)arena->end - (uintptr_t)arena->start) + size + 256;
    struct cx_chunk *chunk = malloc(sizeof *chunk + room);

    if (!chunk)
        return NULL;
    chunk->older = arena->newest;
    arena->newest = chunk;
    arena->start = (char *)chunk->data;
    arena->free = arena->start + size;
    arena->end = arena->start + room;
    return arena->start;
}

void *cx_arena_copy(struct cx_arena *arena, const void *data, size_t size)
{
    void *copy = cx_arena_take(arena, size);
    return copy ? memcpy(copy, data, size) : NULL;
}

void cx_arena_free(struct cx_arena *arena)
{
    while (arena->newest) {
        struct cx_chunk *chunk = arena->newest;
        arena->newest = chunk->older;
        free(chunk);
    }
    *arena = (struct cx_arena){0};
}
