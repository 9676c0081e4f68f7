#include "support/index.h"

#include "support/vector.h"

enum { FIRST_ROOM = 1024 };

bool cx_index_grow(struct cx_index *index)
{
    struct cx_index larger = {nullptr, index->count, index->room ? 2 * index->room : FIRST_ROOM};

    larger.buckets = cx_zeroed(larger.room, sizeof(struct cx_link *));
    if (!larger.buckets)
        return false;
    for (size_t i = 0; i < index->room; i++) {
        for (struct cx_link *link = index->buckets[i], *next; link; link = next) {
            struct cx_link **place = cx_index_find(&larger, link->key);
            next = link->next;
            link->next = *place;
            *place = link;
        }
    }
    free(index->buckets);
    *index = larger;
    return true;
}
