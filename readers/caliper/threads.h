/* Tells which location a record belongs to, and when it was taken. */
#ifndef CX_CALIPER_THREADS_H
#define CX_CALIPER_THREADS_H

#include "readers/caliper/file.h"
#include "stream/profile.h"

struct cx_cali_thread {
    struct cx_entry entry;
    struct cx_cali_identity {
        int64_t rank, id;
    } identity;
    bool defined;
    int location;
    bool timed;          /* the current record has a time */
    int64_t now, before; /* of the current record, and of the one before it */
    int node;            /* in which the last event happened */
    bool unsettled;      /* only the next record's path tells what the last event did */
};

/* Of one file. A zeroed one with the first three members set is ready. */
struct cx_cali_threads {
    struct cx_profile *profile;
    int rank;      /* of records that name none */
    int last_rank; /* that a record may name */
    struct cx_table threads, ranks;
    struct cx_cali_thread *current;
};

/* NULL on failure, which is then the file's. */
struct cx_cali_thread *cx_cali_thread_of(struct cx_cali_threads *threads,
                                         struct cx_cali_file *file);

void cx_cali_threads_free(struct cx_cali_threads *threads);

#endif
