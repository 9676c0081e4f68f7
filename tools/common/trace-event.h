/* The frame of the Trace Event JSON that Perfetto opens: one process, with a thread per track. */
#ifndef CX_TOOLS_COMMON_TRACE_EVENT_H
#define CX_TOOLS_COMMON_TRACE_EVENT_H

#include "tools/common/quoting.h"

static inline void begin_trace_events(struct output *out, const char *process)
{
    write_format(out,
                 "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"pid\":1,\"ph\":\"M\","
                 "\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}",
                 process);
}

static inline void end_trace_events(struct output *out)
{
    write_text(out, "\n]}\n");
}

/* Perfetto drops what has a negative time. */
static inline char *put_microseconds(char *at, int64_t nanoseconds)
{
    nanoseconds = nanoseconds > 0 ? nanoseconds : 0;
    at = put_char(put_integer(at, nanoseconds / 1000), '.');
    return put_bytes(at, four_digits[nanoseconds % 1000] + 1, 3);
}

/* Opens an event. Perfetto takes thread 0 for the idle task, and the thread with the process's
 * number for its main one, so tracks are the threads from 2 on. */
static inline char *put_event(char *at, int track, int64_t time)
{
    at = put_integer(put_literal(at, ",\n{\"pid\":1,\"tid\":"), (int64_t)track + 2);
    return put_microseconds(put_literal(at, ",\"ts\":"), time);
}

static inline void name_track(struct output *out, int track, const char *name)
{
    commit(out, put_event(reserve(out), track, 0));
    write_text(out, ",\"ph\":\"M\",\"name\":\"thread_name\",\"args\":{\"name\":");
    write_json_string(out, name);
    write_text(out, "}}");
}

#endif
