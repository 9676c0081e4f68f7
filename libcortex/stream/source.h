/* The private side of a cortex_source. */
#ifndef CX_STREAM_SOURCE_H
#define CX_STREAM_SOURCE_H

#include "plain/sent-sizes.h"
#include "stream/handle.h"

struct cx_rank_range {
    int first, last;
};

struct cortex_source {
    struct cx_job *job;
    int only_rank;                            /* if one rank's file was opened; else -1 */
    CX_VECTOR(struct cx_rank_range) selected; /* ascending and apart */
    struct cx_placement *placement;
    struct cx_filter *filter; /* or NULL */
    bool partial;
    bool keeps_sent_sizes;
    struct cx_sent_sizes sent_sizes;

    struct cx_reading {
        bool under_way, stopped;
        struct cx_profile *profile;
        bool at_calls;
        bool broken; /* a rank has failed in a way that not even a partial reading gets past */
        size_t range;
        int rank;
        int ranks_done, ranks_failed;
        struct cx_handle *handle;
        struct cx_omissions omissions;
    } reading;
};

/* Takes over `run`. Logs and gives NULL when memory runs out. */
cortex_source *cx_source_new(struct cx_run *run, int only_rank);

/* A handle with the source's settings. On failure gives NULL, and a message from cx_text. */
struct cx_handle *cx_source_open_rank(cortex_source *source, int rank, char **error);

#endif
