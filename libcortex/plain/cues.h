/* A rank's plain stream as the runner takes it: each post, wait and collective is a cue. Cues do
 * not refer to the rank's handle, so one thread can read a sheet of them while another runs the
 * last. */
#ifndef CX_PLAIN_CUES_H
#define CX_PLAIN_CUES_H

#include "plain/foresight.h"
#include "plain/terms.h"
#include "stream/dispatch.h"

enum cx_cue_kind { CX_SEND, CX_RECV, CX_COLLECTIVE, CX_WAIT };

struct cx_cue {
    enum cx_cue_kind kind : 8;
    bool ends_call; /* the rank cannot block before one that does */
    bool synchronous;
    bool own; /* the program's own message */
    dumpi_function function;
    dumpi_request request; /* 0 for a post that blocks */
    int peer, tag;
    int comm; /* only for the matcher, whose tags are as recorded */
    int64_t bytes;
    int64_t index;
    int64_t time; /* when the recorded call began if this is a send, or else when it ended */
    struct cx_doubt doubt;
};

/* The rest of a CX_COLLECTIVE. */
struct cx_entrance {
    cortex_comm comm;
    int64_t ordinal;
    struct cx_terms terms; /* not for the matcher */
    bool overlaps;         /* with a call of another thread */
};

/* A zeroed one is empty. */
struct cx_sheet {
    CX_VECTOR(struct cx_cue) cues;
    CX_VECTOR(struct cx_entrance) entrances;
    bool is_last;
    char *failure; /* of the stream, after the cues of the last sheet */
};

/* How the ranks are read. */
struct cx_cue_source {
    /* Gives a handle that is ready for cx_use_tables, or NULL with `*failure` set. */
    struct cx_handle *(*open)(void *user, int rank, char **failure);
    void *user;
    struct cx_tables tables;
};

/* Sets the tables. */
void cx_cue_source_translate(struct cx_cue_source *source, const libundumpi_callbacks *translation);

/* One with only `rank` set is ready. It has a handle between its first sheet and its last. */
struct cx_cue_reader {
    int rank;
    struct cx_handle *handle;
};

/* Replaces the cues with about so many of the next. */
void cx_read_sheet(const struct cx_cue_source *source, struct cx_cue_reader *reader,
                   struct cx_sheet *sheet, size_t length);

/* Leaves it empty. */
void cx_sheet_free(struct cx_sheet *sheet);

#endif
