/* The path of a record: from the reader, through a translator, to a callback. */
#ifndef CX_STREAM_DISPATCH_H
#define CX_STREAM_DISPATCH_H

#include "stream/handle.h"

/* Reads the next record and follows what it does to communicators and datatypes. NULL once the
 * stream has ended or failed. */
const struct cx_call *cx_next_record(struct cx_handle *handle);

/* Readies the handle for reading with these structs, and fills `handle->tables`: the callbacks,
 * and then the translation. False if the stream has failed. */
bool cx_prepare(struct cx_handle *handle, const libundumpi_callbacks *callbacks,
                const libundumpi_callbacks *translation);

/* After cx_prepare. These deliver all that up to `count` records give, or at most one call.
 * They return whether there may be more. */
bool cx_deliver_records(struct cx_handle *handle, int count, void *user);
bool cx_deliver_one(struct cx_handle *handle, void *user);

void cx_enqueue(struct cx_handle *handle, const struct cx_call *call);

static inline void cx_invoke(struct cx_sink *sink, const struct cx_call *call)
{
    libundumpi_unsafe_fun callback = sink->callbacks[call->function].callout;

    if (call->function == DUMPI_Finalize && sink->finalized)
        *sink->finalized = 1;
    if (!callback)
        return;
    sink->busy = true;
    callback(call->arguments, call->thread, call->cpu, call->wall, call->perf, sink->user);
    sink->busy = false;
}

/* Hands a finished call to the program: now if it has asked for one, else later. */
static inline void cx_deliver(struct cx_handle *handle, const struct cx_call *call)
{
    if (handle->sink.room == 0) {
        cx_enqueue(handle, call);
        return;
    }
    handle->sink.room--;
    cx_invoke(&handle->sink, call);
}

#endif
