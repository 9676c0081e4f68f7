/* The requests that a rank has open, by their recorded numbers.
 *
 * Numbers repeat: MPI gives one handle to all sends that finish at once. Requests of one number
 * are taken in the order in which they were made. */
#ifndef CX_PLAIN_REQUESTS_H
#define CX_PLAIN_REQUESTS_H

#include "plain/message.h"
#include "support/vector.h"

/* A message as it was recorded, which outlasts its communicator and datatype. */
struct cx_persistent {
    struct cx_message message;
    struct cx_route route;
    bool exists;
};

struct cx_request {
    dumpi_request number;
    uint16_t thread;
    bool exclusive; /* MPI cannot have given its handle to another request as well */
    bool active, cancelling;
    dumpi_request fresh; /* its number in the plain stream; 0 if there is nothing to wait for */
    uint64_t note;       /* the key of its note, or 0 */
    bool sending;
    int peer, tag;                    /* as delivered */
    struct cx_route route;            /* only with a note */
    struct cx_persistent *persistent; /* owned */
    uint32_t previous, next;          /* slots of its bucket, or of the free list; 0 is none */
};

struct cx_bucket {
    uint32_t first, last;
};

/* A zeroed table is empty. The numbers are small and dense, so their low bits pick the bucket. */
struct cx_requests {
    CX_VECTOR(struct cx_request) slots;
    struct cx_bucket *buckets;
    uint32_t bucket_count;
    uint32_t free;
};

bool cx_requests_grow(struct cx_requests *table);

static inline struct cx_bucket *cx_bucket_of(const struct cx_requests *table, dumpi_request number)
{
    return &table->buckets[(uint32_t)number & (table->bucket_count - 1)];
}

static inline void cx_request_link(struct cx_requests *table, uint32_t slot)
{
    struct cx_request *slots = table->slots.items;
    struct cx_bucket *bucket = cx_bucket_of(table, slots[slot].number);

    slots[slot].previous = bucket->last;
    slots[slot].next = 0;
    if (CX_SELDOM(bucket->last))
        slots[bucket->last].next = slot;
    else
        bucket->first = slot;
    bucket->last = slot;
}

/* Adds an inactive request, valid until the next is added. NULL when memory runs out. */
static inline struct cx_request *cx_request_add(struct cx_requests *table, dumpi_request number,
                                                uint16_t thread)
{
    if (CX_SELDOM(!table->free) && !cx_requests_grow(table))
        return nullptr;
    uint32_t slot = table->free;
    struct cx_request *request = &table->slots.items[slot];
    table->free = request->next;
    request->number = number;
    request->thread = thread;
    cx_request_link(table, slot);
    return request;
}

/* The oldest request of that number that the thread made, or else that any thread made. Threads'
 * records can show a number's next use before the wait that freed it. */
static inline struct cx_request *cx_request_find(const struct cx_requests *table,
                                                 dumpi_request number, uint16_t thread)
{
    struct cx_request *other = nullptr;

    for (uint32_t slot = table->buckets ? cx_bucket_of(table, number)->first : 0; slot;) {
        struct cx_request *request = &table->slots.items[slot];
        if (CX_USUALLY(request->number == number && request->thread == thread))
            return request;
        if (request->number == number && !other)
            other = request;
        slot = request->next;
    }
    return other;
}

static inline void cx_request_remove(struct cx_requests *table, struct cx_request *request)
{
    struct cx_request *slots = table->slots.items;
    struct cx_bucket *bucket = cx_bucket_of(table, request->number);

    if (CX_SELDOM(request->previous))
        slots[request->previous].next = request->next;
    else
        bucket->first = request->next;
    if (CX_SELDOM(request->next))
        slots[request->next].previous = request->previous;
    else
        bucket->last = request->previous;
    if (CX_SELDOM(request->persistent)) {
        free(request->persistent);
        request->persistent = nullptr;
    }
    request->active = false;
    request->next = table->free;
    table->free = (uint32_t)(request - slots);
}

void cx_requests_free(struct cx_requests *table);

#endif
