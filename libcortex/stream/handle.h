/* The private side of a cortex_dumpi_profile. */
#ifndef CX_STREAM_HANDLE_H
#define CX_STREAM_HANDLE_H

#include "job/comms.h"
#include "job/datatypes.h"
#include "plain/state.h"
#include "stream/journal.h"
#include "stream/queue.h"
#include "stream/reader.h"

/* How many calls the program takes now. The others are queued. */
enum cx_appetite { CX_NONE, CX_BUSY /* in a callback */, CX_ONE, CX_ALL };

/* Where delivered calls go, during a read. */
struct cx_sink {
    const libundumpi_cbpair *callbacks;
    void *user;
    int *finalized;
    enum cx_appetite appetite;
};

struct cx_handle {
    cortex_dumpi_profile public;
    struct cx_job *job;

    struct cx_reader *file;     /* NULL if the handle only delivers what is posted */
    struct cx_reader *calls;    /* `file`, or its lanes */
    const struct cx_call *call; /* the current record, or cx_no_call */
    bool started;

    struct cx_sink sink;
    struct cx_outlet outlet;
    const struct cx_tables *tables; /* of a read that was given structs */
    struct cx_tables *own_tables;
    const libundumpi_cbpair *inspected; /* the translation that `plain.on` was decided for */
    struct cx_queue queue;
    struct cx_origin origin;

    bool partial;
    bool quiet; /* errors are kept, but not logged */
    bool scout; /* libcortex reads it for itself, so it has no notices either */
    bool folds_repeats;
    char *error;
    struct cx_journal *journal; /* holds back what is logged; or NULL */

    struct cx_comms comms;
    struct cx_datatypes datatypes;
    struct cx_description *description;
    struct cx_placement *placement; /* NULL for one rank per node */
    unsigned placement_changes;
    struct cx_plain plain;
};

extern const struct cx_call cx_no_call;

static inline struct cx_handle *cx_handle_of(const cortex_dumpi_profile *profile)
{
    return (struct cx_handle *)profile;
}

/* Takes over `file`, which may be NULL. Gives NULL when memory runs out. */
struct cx_handle *cx_handle_new(struct cx_job *job, int rank, struct cx_reader *file);

/* Opens the rank's file. On failure gives NULL, and a message from cx_text in `*error`. */
struct cx_handle *cx_handle_open(struct cx_job *job, int rank, char **error);

/* Makes a new handle a scout, which goes on past what it cannot know. Accepts NULL. */
struct cx_handle *cx_as_scout(struct cx_handle *handle);

/* Why a scout did not get to the end of its file, from cx_text; or NULL. */
char *cx_scout_failure(const struct cx_handle *scout);

void cx_handle_close(struct cx_handle *handle);

#endif
