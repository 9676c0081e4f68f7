#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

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

static void free_chunks(struct cx_chunk *chunk)
{
    for (struct cx_chunk *older; chunk; chunk = older) {
        older = chunk->older;
        free(chunk);
    }
}

void cx_arena_drop_older(struct cx_arena *arena)
{
    free_chunks(arena->newest->older);
    arena->newest->older = NULL;
}

void cx_arena_free(struct cx_arena *arena)
{
    free_chunks(arena->newest);
    *arena = (struct cx_arena){0};
}
