/* The path of a record: from the reader, through a translator, to a callback. */
#ifndef CX_STREAM_DISPATCH_H
#define CX_STREAM_DISPATCH_H

#include "stream/handle.h"

/* Reads the next record and follows what it does to communicators and datatypes. NULL once the
 * stream has ended or failed. */
const struct cx_call *cx_next_record(struct cx_handle *handle);

/* What follows from a struct of callbacks and a translation. Many handles may share it. */
struct cx_tables {
    libundumpi_cbpair callbacks[DUMPI_END_OF_STREAM], translators[DUMPI_END_OF_STREAM];
    libundumpi_unsafe_fun direct[DUMPI_END_OF_STREAM]; /* for the outlet */
    bool plain;
    bool unread[DUMPI_END_OF_STREAM];
};

void cx_fill_tables(struct cx_tables *tables, const libundumpi_callbacks *callbacks,
                    const libundumpi_callbacks *translation);

/* Readies the handle for reading with tables that outlast the reading. */
void cx_use_tables(struct cx_handle *handle, const struct cx_tables *tables);

/* The same with tables of its own. False if the stream has failed. */
bool cx_prepare(struct cx_handle *handle, const libundumpi_callbacks *callbacks,
                const libundumpi_callbacks *translation);

/* After either, these deliver all that up to `count` records give, or at most one call.
 * They return whether there may be more. */
bool cx_deliver_records(struct cx_handle *handle, int count, void *user);
bool cx_deliver_one(struct cx_handle *handle, void *user);

void cx_enqueue(struct cx_handle *handle, dumpi_function function, const void *arguments,
                uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                const dumpi_perfinfo *perf);

/* Hands a finished call to the program: now if it has asked for one, else later. */
CX_INLINE void cx_hand_over(struct cx_handle *handle, dumpi_function function,
                            const void *arguments, uint16_t thread, const dumpi_time *cpu,
                            const dumpi_time *wall, const dumpi_perfinfo *perf)
{
    struct cx_sink *sink = &handle->sink;
    enum cx_appetite appetite = sink->appetite;

    if (CX_SELDOM(appetite <= CX_BUSY)) {
        cx_enqueue(handle, function, arguments, thread, cpu, wall, perf);
        return;
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a sink with appetite has callbacks */
    libundumpi_unsafe_fun callback = sink->callbacks[function].callout;
    if (function == DUMPI_Finalize && sink->finalized)
        *sink->finalized = 1;
    sink->appetite = CX_BUSY;
    if (CX_USUALLY(callback))
        callback(arguments, thread, cpu, wall, perf, sink->user);
    /* What the callback has posted must not be overtaken. */
    sink->appetite = CX_NONE;
    if (CX_USUALLY(appetite == CX_ALL && !handle->queue.first && !handle->error))
        sink->appetite = CX_ALL;
}

CX_INLINE void cx_deliver(struct cx_handle *handle, const struct cx_call *call)
{
    cx_hand_over(handle, call->function, call->arguments, call->thread, call->cpu, call->wall,
                 call->perf);
}

#endif
