/* A part of a profile that any thread can work out, to be delivered later as its tallies.
 *
 * The part has locations of its own, and knows paths by cx_region_named and cx_child alone. Its
 * metrics have no parents, and values of at most two words. */
#ifndef CX_STREAM_DRAFT_H
#define CX_STREAM_DRAFT_H

#include "stream/profile.h"

/* A zeroed one is ready, and can be used again and again. */
struct cx_draft {
    struct cx_profile profile;
    bool exhausted;
    int time; /* the first metric of cx_measure_visits, or CORTEX_NONE */
    struct cx_arena arena;
    CX_VECTOR(const char *) attributes; /* names and values in turn */
    CX_VECTOR(cortex_metric) metrics;
    CX_VECTOR(cortex_location) locations;
    CX_VECTOR(cortex_region) regions;
    CX_VECTOR(cortex_node) nodes;
    CX_VECTOR(struct cx_draft_sum *) sums;
    struct cx_index index; /* of the sums */
};

/* The part goes to the profile that the first gives. It is one that does not need events. */
struct cx_profile *cx_begin_draft(struct cx_draft *draft, cortex_source *source);
void cx_end_draft(struct cx_draft *draft);

/* A metric is defined unless the caller has given it the id of one in the whole. Afterwards all
 * definitions have the ids of the whole. */
void cx_deliver_draft(struct cx_draft *draft, struct cx_profile *whole);
void cx_draft_free(struct cx_draft *draft);

#endif
