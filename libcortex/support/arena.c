#include "support/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20, LARGE_CHUNK = 4 * HUGE_PAGE };

/* Small pages take long to map and unmap. A chunk fills from its start, so little is wasted. */
static void ask_for_huge_pages(char *start, size_t size)
{
    size_t skipped = -(uintptr_t)start % HUGE_PAGE;

    madvise(start + skipped, (size - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

void *cx_arena_grow(struct cx_arena *arena, size_t size)
{
    size_t room = 2 * ((uintptr_t)arena->end - (uintptr_t)arena->start) + size + 256;
    struct cx_chunk *chunk = malloc(sizeof *chunk + room);

    if (!chunk)
        return nullptr;
    chunk->older = arena->newest;
    arena->newest = chunk;
    arena->start = (char *)chunk->data;
    if (room >= LARGE_CHUNK)
        ask_for_huge_pages(arena->start, room);
    arena->free = arena->start + size;
    arena->end = arena->start + room;
    return arena->start;
}

void *cx_arena_copy(struct cx_arena *arena, const void *data, size_t size)
{
    void *copy = cx_arena_take(arena, size);
    return copy ? memcpy(copy, data, size) : nullptr;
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
    arena->newest->older = nullptr;
}

void cx_arena_free(struct cx_arena *arena)
{
    free_chunks(arena->newest);
    *arena = (struct cx_arena){};
}
