#include "support/catalog.h"

/* The array may have so many places for each thing, and so many more. */
enum { PLACES_PER_THING = 16, SPARE_PLACES = 1024 };

struct high {
    struct cx_entry entry;
    uint64_t number;
    void *thing;
};

void *cx_catalog_find_high(const struct cx_catalog *catalog, uint64_t number)
{
    const struct high *high = cx_table_find(&catalog->high, &number, sizeof number);

    return high ? high->thing : nullptr;
}

bool cx_catalog_put(struct cx_catalog *catalog, uint64_t number, void *thing)
{
    if (number < PLACES_PER_THING * ++catalog->count + SPARE_PLACES)
        return CX_REACH(catalog->low, number) && (catalog->low.items[number] = thing);
    struct high *high = cx_table_obtain(&catalog->high, &number, sizeof number, sizeof *high);
    return high && (high->thing = thing);
}

void cx_catalog_free(struct cx_catalog *catalog)
{
    free(catalog->low.items);
    cx_table_clear(&catalog->high, free);
}
