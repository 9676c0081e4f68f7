/* A hash table for elements that come and go by the million, where a cx_table would take most of
 * the time. Keys are two words, and there is no order. An element starts with a cx_link. */
#ifndef CX_SUPPORT_INDEX_H
#define CX_SUPPORT_INDEX_H

#include <stddef.h>
#include <stdint.h>

struct cx_key {
    uint64_t high, low;
};

struct cx_link {
    struct cx_link *next;
    struct cx_key key;
};

/* It has to be started. Its owner frees `buckets`, and the elements. */
struct cx_index {
    struct cx_link **buckets;
    size_t count, room;
};

/* Starts a zeroed index, or doubles its room. False when memory runs out. */
bool cx_index_grow(struct cx_index *index);

static inline uint64_t cx_word_of(int high, int low)
{
    return (uint64_t)(uint32_t)high << 32 | (uint32_t)low;
}

/* Where the element with this key is linked, or else the NULL where it would be. Valid until the
 * index changes. Keys that differ only in their last few bits are kept close together. */
static inline struct cx_link **cx_index_find(const struct cx_index *index, struct cx_key key)
{
    const uint64_t golden = UINT64_C(0x9e3779b97f4a7c15), nearby = 63;
    uint64_t hash = (key.high * golden + (key.low & ~nearby)) * golden;
    struct cx_link **place =
        &index->buckets[((hash >> 32) * index->room >> 32) ^ (key.low & nearby)];

    while (*place && ((*place)->key.high != key.high || (*place)->key.low != key.low))
        place = &(*place)->next;
    return place;
}

/* At the place that was found for its key. An index that cannot grow only gets slower. */
static inline void cx_index_add(struct cx_index *index, struct cx_link **place,
                                struct cx_link *link, struct cx_key key)
{
    *link = (struct cx_link){*place, key};
    *place = link;
    if (++index->count > index->room / 4)
        cx_index_grow(index);
}

static inline void cx_index_remove(struct cx_index *index, struct cx_link **place)
{
    *place = (*place)->next;
    index->count--;
}

#endif
