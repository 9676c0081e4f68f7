/* HPCToolkit measurements: one thread's profile and trace, or a folder of them. */
#ifndef CX_READERS_HPCRUN_RUN_H
#define CX_READERS_HPCRUN_RUN_H

#include "readers/hpcrun/names.h"
#include "stream/reader.h"

struct cx_hpcrun_thread {
    const char *profile, *trace; /* one may be NULL */
    bool profile_noted, trace_noted;
    time_t written; /* 0 until it is known */
    off_t size;
};

struct cx_hpcrun_run {
    struct cx_run base;
    CX_VECTOR(struct cx_hpcrun_thread) threads;
    struct cx_hpcrun_names *names;
    bool is_folder;
    struct cx_arena arena;
};

static inline const char *cx_hpcrun_path_of(const struct cx_hpcrun_thread *thread)
{
    return thread->profile ? thread->profile : thread->trace;
}

/* In reading.c. */
void cx_hpcrun_read(struct cx_run *base, struct cx_profile *profile);

#endif
