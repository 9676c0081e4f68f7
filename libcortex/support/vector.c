#include "support/vector.h"

bool cx_grow(void *items, size_t *room, size_t wanted, size_t element_size)
{
    size_t larger = wanted > 2 * *room ? wanted : 2 * *room;
    char *memory;

    memcpy(&memory, items, sizeof memory);
    memory = reallocarray(memory, larger, element_size);
    if (!memory)
        return false;
    memset(memory + *room * element_size, 0, (larger - *room) * element_size);
    memcpy(items, &memory, sizeof memory);
    *room = larger;
    return true;
}
