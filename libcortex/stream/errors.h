/* How libcortex reports on a handle. The functions that return bool give false. */
#ifndef CX_STREAM_ERRORS_H
#define CX_STREAM_ERRORS_H

#include "stream/journal.h"

struct cx_handle;

/* Logs a message from cx_text as an error, and frees it. */
[[gnu::cold]] void cx_log_error(char *message);

/* Ends the stream with a message from cx_text, which it takes over. */
[[gnu::cold]] bool cx_fail_with(struct cx_handle *handle, char *message);

[[gnu::cold]] bool cx_fail(struct cx_handle *handle, const char *format, ...) CORTEX_PRINTF(2, 3);
[[gnu::cold]] bool cx_out_of_memory(struct cx_handle *handle);

/* For what the files cannot tell: a failure, or only a notice if the stream is partial. */
[[gnu::cold]] bool cx_cannot_tell(struct cx_handle *handle, const char *format, ...)
    CORTEX_PRINTF(2, 3);

/* Logs a remark on the handle's rank, now or through its journal. Takes over the text. */
void cx_say(const struct cx_handle *handle, struct cx_remark remark);

#endif
