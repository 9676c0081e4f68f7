/* Items of any size, one after another, to send to another member of a team. Each is aligned for
 * 64-bit numbers. */
#ifndef CX_SUPPORT_BYTES_H
#define CX_SUPPORT_BYTES_H

#include "support/vector.h"

#include <cortex/parallel.h>

/* A zeroed one is empty, and its owner frees `items`. */
struct cx_bytes {
    char *items;
    size_t count, room;
    bool exhausted; /* memory ran out, and an item is missing */
};

static inline size_t cx_padded(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

static inline void cx_put(struct cx_bytes *bytes, const void *item, size_t size)
{
    bytes->exhausted |= !CX_RESERVE(*bytes, bytes->count + cx_padded(size));
    if (bytes->exhausted || cx_padded(size) == 0)
        return;
    memcpy(bytes->items + bytes->count, item, size);
    bytes->count += cx_padded(size);
}

static inline void cx_put_text(struct cx_bytes *bytes, const char *text)
{
    cx_put(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

/* Takes the first item off a parcel. */
static inline const void *cx_get(cortex_parcel *parcel, size_t size)
{
    const char *item = parcel->data;

    *parcel = (cortex_parcel){item + cx_padded(size), parcel->size - cx_padded(size)};
    return item;
}

/* NULL for no text. */
static inline const char *cx_get_text(cortex_parcel *parcel)
{
    const char *text = cx_get(parcel, strlen(parcel->data) + 1);
    return *text ? text : nullptr;
}

#endif
