/* Lowering MPI's point-to-point calls to the plain stream: docs/plain-stream.md. */
#ifndef CX_PLAIN_LOWER_H
#define CX_PLAIN_LOWER_H

#include "stream/handle.h"

/* Takes a record through its translator, which may be NULL. */
void cx_plain_record(struct cx_handle *handle, const struct cx_call *call,
                     libundumpi_unsafe_fun translator);

/* The same as a callback, for a point-to-point record that the outlet has made the current one. */
int cx_plain_message(const void *, uint16_t, const dumpi_time *, const dumpi_time *,
                     const dumpi_perfinfo *, void *profile);

/* Takes a call that is to go into the stream. */
void cx_lower(struct cx_handle *handle, const struct cx_call *call);

/* After the last record. */
void cx_plain_finish(struct cx_handle *handle);

void cx_plain_free(struct cx_plain *plain);

#endif
