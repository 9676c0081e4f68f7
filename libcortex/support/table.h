/* Hash tables, on uthash. An element starts with a cx_entry, and holds the bytes of its key. */
#ifndef CX_SUPPORT_TABLE_H
#define CX_SUPPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct cx_entry {
    UT_hash_handle hh;
};

/* A zeroed table is empty. */
struct cx_table {
    struct cx_entry *first;
};

void *cx_table_find(const struct cx_table *table, const void *key, size_t length);

/* False when memory runs out. */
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
    return ((const struct cx_entry *)element)->hh.next;
}

#endif
