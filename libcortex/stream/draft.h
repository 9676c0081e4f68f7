/* A part of a profile that any thread can work out, to be delivered later as its tallies.
 *
 * The part has locations of its own, and knows paths by cx_region_named and cx_child alone. It has
 * the metrics of the whole, and its values are sums of integers. */
#ifndef CX_STREAM_DRAFT_H
#define CX_STREAM_DRAFT_H

#include "stream/profile.h"

/* A zeroed one is ready, and can be used again and again. */
struct cx_draft {
    struct cx_profile profile;
    bool exhausted;
    struct cx_arena arena;
    CX_VECTOR(cortex_location) locations;
    CX_VECTOR(cortex_region) regions;
    CX_VECTOR(cortex_node) nodes;
    CX_VECTOR(struct cx_draft_sum *) sums;
    struct cx_index index; /* of the sums */
};

/* Between these, give the part to `draft->profile`. The whole has defined all its metrics, and does
 * not need events. */
void cx_begin_draft(struct cx_draft *draft, const struct cx_profile *whole);
void cx_end_draft(struct cx_draft *draft);

void cx_deliver_draft(struct cx_draft *draft, struct cx_profile *whole);
void cx_draft_free(struct cx_draft *draft);

#endif
