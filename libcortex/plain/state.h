/* What a handle keeps in order to make the plain stream. */
#ifndef CX_PLAIN_STATE_H
#define CX_PLAIN_STATE_H

#include "plain/omissions.h"
#include "plain/requests.h"
#include "support/table.h"

/* Scouts go through the same steps as the stream that is delivered: see foresight.h. */
enum cx_purpose { CX_DELIVER, CX_FORESEE, CX_MATCH };

struct cx_request_list {
    dumpi_request *items;
    size_t count, room;
};

struct cx_plain {
    bool on; /* the translation asks for the plain stream */
    enum cx_purpose purpose;
    uint64_t records;   /* how many have been handled */
    bool may_cancel;    /* the file has an MPI_Cancel, or does not say */
    bool only_messages; /* the file says that it has no collective and makes no communicator */
    bool threads_ordered;
    uint16_t first_thread;

    uint64_t cpu, wall; /* where the last delivered call stopped, from cx_instant */
    uint32_t requests_made;

    struct cx_requests requests;
    struct cx_request_list completed; /* by the current record, */
    CX_VECTOR(dumpi_status) statuses; /* with these statuses */
    struct cx_request_list batch;     /* nonblocking transfers since their last wait */
    struct cx_request_list deferred;  /* those that the program never waits for */
    CX_VECTOR(struct cx_request_list)
    lanes; /* those that overlapping calls wait for at their end */

    struct cx_foresight *foresight; /* the job's, once it has been needed */
    struct cx_foreseer *foreseer;   /* with CX_FORESEE */
    struct cx_recorder *recorder;   /* of its itinerary; or NULL */
    struct cx_table large_tags;

    struct cx_omissions omissions;
};

#endif
