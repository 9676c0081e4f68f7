/* Hash tables whose keys are any bytes, and that keep the order of addition. An element starts with
 * a cx_entry, and holds the bytes of its key. */
#ifndef CX_SUPPORT_TABLE_H
#define CX_SUPPORT_TABLE_H

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct cx_entry {
    struct cx_entry *next, *prev; /* as utlist.h has them */
    const void *key;
    size_t length;
};

/* A zeroed table is empty, and an empty one has no memory. */
struct cx_table {
    struct cx_entry *first;
    size_t count;
    size_t room; /* a power of two */
    struct cx_table_slot *slots;
};

void *cx_table_find(const struct cx_table *table, const void *key, size_t length);

/* The key is not in the table yet. False when memory runs out. */
bool cx_table_add(struct cx_table *table, void *element, const void *key, size_t length);

/* For elements from malloc whose key follows the entry: finds one, or adds a zeroed one of `size`
 * bytes. NULL when memory runs out. */
void *cx_table_obtain(struct cx_table *table, const void *key, size_t length, size_t size);

void cx_table_remove(struct cx_table *table, void *element);

/* Empties the table, passing each element to `release` unless that is NULL. */
void cx_table_clear(struct cx_table *table, void (*release)(void *element));

/* Elements in the order of their addition, starting from `first`. */
static inline void *cx_table_next(const void *element)
{
    return ((const struct cx_entry *)element)->next;
}

#endif
