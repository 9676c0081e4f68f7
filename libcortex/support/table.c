/* Open addressing. A slot has its element's hash, so a search touches no other element, and growth
 * none at all. In a table larger than the cache, each would be a miss. */
#include "support/table.h"

#include "support/vector.h"

#include <utlist.h>

enum { FIRST_ROOM = 8 };

struct cx_table_slot {
    uint64_t hash;
    struct cx_entry *entry; /* or NULL */
};

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const unsigned char *key, size_t length)
{
    uint64_t hash = length, word;

    for (; length >= sizeof word; key += sizeof word, length -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | *key++;
    return mix(mix(hash, word), 0);
}

static inline size_t wrapped(const struct cx_table *table, uint64_t position)
{
    return (size_t)position & (table->room - 1);
}

/* The slot with this key, or else a free one. */
static size_t slot_of(const struct cx_table *table, uint64_t hash, const void *key, size_t length)
{
    for (size_t at = wrapped(table, hash);; at = wrapped(table, at + 1)) {
        const struct cx_entry *entry = table->slots[at].entry;
        if (!entry || (table->slots[at].hash == hash && entry->length == length &&
                       memcmp(entry->key, key, length) == 0))
            return at;
    }
}

static void put(struct cx_table *table, struct cx_table_slot slot)
{
    size_t at = wrapped(table, slot.hash);

    while (table->slots[at].entry)
        at = wrapped(table, at + 1);
    table->slots[at] = slot;
}

static bool grow(struct cx_table *table)
{
    struct cx_table larger = *table;

    larger.room = table->room ? 2 * table->room : FIRST_ROOM;
    if (!(larger.slots = cx_zeroed(larger.room, sizeof *larger.slots)))
        return false;
    for (size_t at = 0; at < table->room; at++)
        if (table->slots[at].entry)
            put(&larger, table->slots[at]);
    free(table->slots);
    *table = larger;
    return true;
}

void *cx_table_find(const struct cx_table *table, const void *key, size_t length)
{
    return table->count ? table->slots[slot_of(table, hash_of(key, length), key, length)].entry
                        : nullptr;
}

bool cx_table_add(struct cx_table *table, void *element, const void *key, size_t length)
{
    struct cx_entry *entry = element;

    if (table->count >= table->room / 2 && !grow(table))
        return false;
    entry->key = key;
    entry->length = length;
    DL_APPEND(table->first, entry);
    put(table, (struct cx_table_slot){hash_of(key, length), entry});
    table->count++;
    return true;
}

void *cx_table_obtain(struct cx_table *table, const void *key, size_t length, size_t size)
{
    struct cx_entry *entry = cx_table_find(table, key, length);

    if (entry)
        return entry;
    entry = calloc(1, size);
    if (entry && cx_table_add(table, entry, memcpy(entry + 1, key, length), length))
        return entry;
    free(entry);
    return nullptr;
}

/* The elements behind it may have passed over its slot, so they are put in anew. */
void cx_table_remove(struct cx_table *table, void *element)
{
    struct cx_entry *entry = element;
    size_t at = slot_of(table, hash_of(entry->key, entry->length), entry->key, entry->length);

    table->slots[at].entry = nullptr;
    while (table->slots[at = wrapped(table, at + 1)].entry) {
        struct cx_table_slot slot = table->slots[at];
        table->slots[at].entry = nullptr;
        put(table, slot);
    }
    DL_DELETE(table->first, entry);
    if (--table->count == 0)
        cx_table_clear(table, nullptr);
}

void cx_table_clear(struct cx_table *table, void (*release)(void *element))
{
    void *element = table->first;

    free(table->slots);
    *table = (struct cx_table){};
    while (element && release) {
        void *next = cx_table_next(element);
        release(element);
        element = next;
    }
}
