/* Which requests a wait completes. The records hold no handles, only the statuses of the wait. */
#ifndef CX_BLPROF_REQUESTS_H
#define CX_BLPROF_REQUESTS_H

#include "readers/blprof/messages.h"

struct cx_bl_request {
    dumpi_request handle;
    bool is_send;
    int size, peer, tag; /* a negative peer or tag is a wildcard */
};

/* Zeroed at first. */
struct cx_bl_requests {
    CX_VECTOR(struct cx_bl_request) pending; /* the oldest first */
    dumpi_request posted;

    /* What the current wait has completed. */
    CX_VECTOR(dumpi_request) handles;
    CX_VECTOR(dumpi_status) statuses;
    CX_VECTOR(int) indices;
};

/* Those that return bool give false when memory runs out. */
bool cx_bl_post(struct cx_bl_requests *all, bool is_send, const struct cx_bl_message *entry,
                dumpi_request *handle);

void cx_bl_begin_wait(struct cx_bl_requests *all);

/* A status completes the oldest receive that it fits. That of a send is undefined, so any other
 * completes the oldest send, unless it may be left over from an earlier call. */
bool cx_bl_complete(struct cx_bl_requests *all, const struct cx_bl_message *status,
                    bool may_be_stale);

/* BoxLib records only the wait for the sends of an exchange, which follows that for its receives.
 * This completes the newest sends, and the receives with their tag. */
bool cx_bl_complete_exchange(struct cx_bl_requests *all, int64_t sends);

void cx_bl_requests_free(struct cx_bl_requests *all);

#endif
