#include "support/vector.h"

bool cx_enlarge(void *items, size_t *room, size_t wanted, size_t element_size)
{
    size_t larger = wanted > 2 * *room ? wanted : 2 * *room;
    char *memory;

    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, larger, element_size);
    if (!memory)
        return false;
    memcpy(items, &memory, sizeof memory);
    *room = larger;
    return true;
}

bool cx_grow(void *items, size_t *room, size_t wanted, size_t element_size)
{
    size_t used = *room;
    char *memory;

    if (!cx_enlarge(items, room, wanted, element_size))
        return false;
    memcpy(&memory, items, sizeof memory);
    memset(memory + used * element_size, 0, (*room - used) * element_size);
    return true;
}

void *cx_zeroed(size_t count, size_t size)
{
    void *memory = reallocarray(nullptr, count, size);

    return memory ? memset(memory, 0, count * size) : nullptr;
}
