/* Finds things by the numbers that a file gives them. Writers mostly count upwards, so low numbers
 * index an array, and only the others are hashed. */
#ifndef CX_SUPPORT_CATALOG_H
#define CX_SUPPORT_CATALOG_H

#include "support/table.h"
#include "support/vector.h"

/* A zeroed one is empty. It does not own the things. */
struct cx_catalog {
    size_t count; /* of calls to cx_catalog_put */
    CX_VECTOR(void *) low;
    struct cx_table high;
};

void *cx_catalog_find_high(const struct cx_catalog *catalog, uint64_t number);

/* NULL if there is none. */
static inline void *cx_catalog_find(const struct cx_catalog *catalog, uint64_t number)
{
    return number < catalog->low.count && catalog->low.items[number]
               ? catalog->low.items[number]
               : cx_catalog_find_high(catalog, number);
}

/* Replaces what had the number before. False when memory runs out. */
bool cx_catalog_put(struct cx_catalog *catalog, uint64_t number, void *thing);
void cx_catalog_free(struct cx_catalog *catalog);

#endif
