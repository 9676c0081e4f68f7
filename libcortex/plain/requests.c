#include "plain/requests.h"

bool cx_requests_grow(struct cx_requests *table)
{
    uint32_t before = table->bucket_count, after = before ? 2 * before : 16;
    struct cx_bucket *old = table->buckets, *buckets = calloc(after, sizeof *buckets);

    if (!buckets || !CX_REACH(table->slots, after - 1)) {
        free(buckets);
        return false;
    }
    struct cx_request *slots = table->slots.items;
    table->buckets = buckets;
    table->bucket_count = after;
    for (uint32_t i = 0; i < before; i++) {
        for (uint32_t slot = old[i].first, next; slot; slot = next) {
            next = slots[slot].next;
            cx_request_link(table, slot);
        }
    }
    free(old);
    for (uint32_t slot = after - 1; slot >= before && slot > 0; slot--) {
        slots[slot].next = table->free;
        table->free = slot;
    }
    return true;
}

void cx_requests_free(struct cx_requests *table)
{
    CX_EACH (request, table->slots)
        free(request->persistent);
    free(table->slots.items);
    free(table->buckets);
}
