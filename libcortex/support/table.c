#include "support/table.h"

void *cx_table_find(const struct cx_table *table, const void *key, size_t length)
{
    struct cx_entry *found;

    HASH_FIND(hh, table->first, key, length, found);
    return found;
}

bool cx_table_add(struct cx_table *table, void *element, const void *key, size_t length)
{
    struct cx_entry *entry = element;

    HASH_ADD_KEYPTR(hh, table->first, key, length, entry);
    return entry->hh.tbl != NULL;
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
    return NULL;
}

void cx_table_remove(struct cx_table *table, void *element)
{
    struct cx_entry *entry = element;

    HASH_DELETE(hh, table->first, entry);
}

void cx_table_clear(struct cx_table *table, void (*release)(void *element))
{
    void *element = table->first;

    HASH_CLEAR(hh, table->first);
    while (element && release) {
        void *next = cx_table_next(element);
        release(element);
        element = next;
    }
}
