/* How libcortex reports on a handle. The functions that return bool give false. */
#ifndef CX_STREAM_ERRORS_H
#define CX_STREAM_ERRORS_H

#include "stream/journal.h"

struct cx_handle;

#define CX_COLD __attribute__((cold))

/* Logs a message from cx_text as an error, and frees it. */
void cx_log_error(char *message) CX_COLD;

/* Ends the stream with a message from cx_text, which it takes over. */
bool cx_fail_with(struct cx_handle *handle, char *message) CX_COLD;

bool cx_fail(struct cx_handle *handle, const char *format, ...) CORTEX_PRINTF(2, 3) CX_COLD;
bool cx_out_of_memory(struct cx_handle *handle) CX_COLD;

/* For what the files cannot tell: a failure, or only a notice if the stream is partial. */
bool cx_cannot_tell(struct cx_handle *handle, const char *format, ...) CORTEX_PRINTF(2, 3) CX_COLD;

/* Logs a remark on the handle's rank, now or through its journal. Takes over the text. */
void cx_say(const struct cx_handle *handle, struct cx_remark remark);

#endif
