/* Sends, receives and their requests, on their way into the plain stream. */
#ifndef CX_PLAIN_POINT_TO_POINT_H
#define CX_PLAIN_POINT_TO_POINT_H

#include "stream/handle.h"

/* Takes a call of CORTEX_ROLE_MESSAGE. */
void cx_lower_message(struct cx_handle *handle, const struct cx_call *call);

/* Notes a request that is not a message, so that a wait for it is no surprise. */
void cx_expect_request(struct cx_handle *handle, const struct cx_call *call, dumpi_request number);

/* Waits for all that the program has not waited for. */
void cx_wait_for_the_rest(struct cx_handle *handle, const struct cx_call *at);

#endif
