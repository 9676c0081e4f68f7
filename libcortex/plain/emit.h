/* The seven calls of the plain stream, with their times and request numbers.
 *
 * `at` is the call that they stand for. Time spent in it goes to the one that is `last`; the
 * others take no time. While a thread's call overlaps another's, nothing blocks until its end. */
#ifndef CX_PLAIN_EMIT_H
#define CX_PLAIN_EMIT_H

#include "plain/message.h"
#include "stream/handle.h"

struct cx_moment {
    const struct cx_call *at;
    dumpi_comm comm;
    bool last;
};

/* Gives a message of that many bytes a count and a datatype. */
void cx_measure_in_bytes(struct cx_handle *handle, struct cx_message *message, int64_t bytes);

/* MPI_Send, MPI_Recv or MPI_Sendrecv. Either message may be NULL, and so may the status. */
void cx_emit_blocking(struct cx_handle *handle, struct cx_moment moment,
                      const struct cx_message *send, const struct cx_message *recv,
                      const dumpi_status *status);

/* MPI_Isend or MPI_Irecv. Gives the request. */
dumpi_request cx_emit_nonblocking(struct cx_handle *handle, struct cx_moment moment,
                                  const struct cx_message *message);

/* MPI_Wait if `singly`, else MPI_Waitall; nothing if the list is empty. Empties the list. */
void cx_emit_wait(struct cx_handle *handle, struct cx_moment moment,
                  struct cx_request_list *requests, dumpi_status *statuses, bool singly);

/* Any other call. Only its times may change, so that they do not run backwards. */
void cx_emit_unchanged(struct cx_handle *handle, const struct cx_call *call);

/* MPI_Wtime over what is left of the call's time, which would otherwise look like computation. */
void cx_emit_rest_of_time(struct cx_handle *handle, const struct cx_call *call);

/* Appends to a list, or fails the stream. */
void cx_keep_request(struct cx_handle *handle, struct cx_request_list *list, dumpi_request request);

static inline bool cx_before(dumpi_clock a, dumpi_clock b)
{
    return a.sec * (INT64_C(1) << 32) + (uint32_t)a.nsec <
           b.sec * (INT64_C(1) << 32) + (uint32_t)b.nsec;
}

#endif
