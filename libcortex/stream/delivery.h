/* Taking a profile from its reader to the program, all at once or in steps. */
#ifndef CX_STREAM_DELIVERY_H
#define CX_STREAM_DELIVERY_H

#include "stream/profile.h"

struct cx_frame {
    int node;
    bool counts; /* whether it passes the region filter */
    int64_t start;
    uint64_t in_children;
    uint64_t correction; /* what the filter changes in the time of its children */
};

/* A location's open nodes. */
struct cx_track {
    bool selected;
    int64_t now;
    CX_VECTOR(struct cx_frame) open;
};

/* A reader runs to its end in one call. For steps it therefore runs on a stack of its own, and
 * pauses at each event. The callback is then made from the program's stack, where it may throw. */
typedef void cx_callout(struct cx_profile *profile, const void *event);

void cx_pause(struct cx_profile *profile, cx_callout *callout, const void *event);

CX_INLINE void cx_call_out(struct cx_profile *profile, cx_callout *callout, const void *event)
{
    if (profile->stepper)
        cx_pause(profile, callout, event);
    else
        callout(profile, event);
}

/* Defines `name` to hand an event of some type to a member of the callbacks, if that is set. */
#define CX_DELIVERY(name, member, type)                                      \
    static void call_##member(struct cx_profile *profile, const void *event) \
    {                                                                        \
        profile->callbacks->member(event, profile->user);                    \
    }                                                                        \
    static inline void name(struct cx_profile *profile, const type *event)   \
    {                                                                        \
        if (profile->callbacks->member && !profile->over)                    \
            cx_call_out(profile, call_##member, event);                      \
    }

bool cx_asks_for_profile(const cortex_callbacks *callbacks);

/* Delivers the rest, or at most one event. Returns 1 while there is more, and then 0 or, having
 * logged why, -1. `*under_way` is NULL before and after. */
int cx_deliver_profile(struct cx_profile **under_way, cortex_source *source,
                       const cortex_callbacks *callbacks, void *user, bool singly);

/* For a reading that is given up. Accepts NULL. */
void cx_profile_free(struct cx_profile *profile);

/* Frees what one holds that has no stepper. */
void cx_profile_clear(struct cx_profile *profile);

/* cx_define_metric, for one that a region filter applies to. */
int cx_define_timed_metric(struct cx_profile *profile, cortex_metric metric);

/* In timing.c: leaves what is open, and delivers the last times and visits. */
void cx_finish_timing(struct cx_profile *profile);
void cx_timing_free(struct cx_timing *timing);

#endif
