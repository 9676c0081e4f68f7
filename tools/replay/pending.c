/* A hash table with linear probing, at most a quarter full. Nothing is allocated per message. */
#include "tools/replay/pending.h"

#include "tools/common/command.h"

enum { FIRST_ROOM = 64, SLOTS_PER_MESSAGE = 4 };

/* Fibonacci hashing spreads consecutive numbers evenly. */
static inline uint32_t home(const struct pending *pending, dumpi_request request)
{
    return (uint32_t)((uint64_t)((uint32_t)request * 0x9e3779b9U) * pending->room >> 32);
}

static inline uint32_t after(const struct pending *pending, uint32_t slot)
{
    return (slot + 1) & (pending->room - 1);
}

/* The slot that has the request, or the free one where it belongs. */
static inline uint32_t find(const struct pending *pending, dumpi_request request)
{
    uint32_t slot = home(pending, request);

    while (pending->slots[slot].request && pending->slots[slot].request != request)
        slot = after(pending, slot);
    return slot;
}

static void grow(struct pending *pending)
{
    struct pending old = *pending;

    pending->room = old.room ? 2 * old.room : FIRST_ROOM;
    pending->slots = allocate(pending->room, sizeof *pending->slots);
    pending->completed = allocate(pending->room / SLOTS_PER_MESSAGE, sizeof *pending->completed);
    pending->numbers = allocate(pending->room / SLOTS_PER_MESSAGE, sizeof *pending->numbers);
    for (uint32_t slot = 0; slot < old.room; slot++)
        if (old.slots[slot].request)
            pending->slots[find(pending, old.slots[slot].request)] = old.slots[slot];
    clear_pending(&old);
}

void add_pending(struct pending *pending, const struct message *message)
{
    if (pending->count++ == pending->room / SLOTS_PER_MESSAGE)
        grow(pending);
    pending->slots[find(pending, message->request)] = *message;
}

/* The messages behind a freed slot are placed again, or a search would stop short of them. */
static inline void free_slot(struct pending *pending, uint32_t slot)
{
    pending->count--;
    pending->slots[slot].request = 0;
    for (slot = after(pending, slot); pending->slots[slot].request; slot = after(pending, slot)) {
        struct message moved = pending->slots[slot];
        pending->slots[slot].request = 0;
        pending->slots[find(pending, moved.request)] = moved;
    }
}

int complete_pending(struct pending *pending, const dumpi_request *requests, int count)
{
    int found = 0;

    for (int i = 0; i < count && pending->count > 0; i++) {
        uint32_t slot = find(pending, requests[i]);
        if (pending->slots[slot].request) {
            pending->numbers[found] = requests[i];
            pending->completed[found++] = pending->slots[slot];
            free_slot(pending, slot);
        }
    }
    return found;
}

void clear_pending(struct pending *pending)
{
    free(pending->slots);
    free(pending->completed);
    free(pending->numbers);
    *pending = (struct pending){};
}
