/* The private side of a cortex_source. */
#ifndef CX_STREAM_SOURCE_H
#define CX_STREAM_SOURCE_H

#include "plain/itinerary.h"
#include "plain/sent-sizes.h"
#include "stream/handle.h"

struct cx_rank_range {
    int first, last;
};

struct cx_column;

/* What a tree that reads the source takes beyond the public callbacks. Zeroed for anyone else. */
struct cx_tree_hooks {
    bool totals_suffice;                                           /* see cx_totals_suffice */
    void (*on_column)(const struct cx_column *column, void *user); /* in place of on_values */
    cortex_word *(*room_for_rows)(int metric, size_t words, void *user);
    void (*on_next_part)(void *user);
};

struct cortex_source {
    struct cx_job *job;
    int only_rank;                            /* if one rank's file was opened; else -1 */
    CX_VECTOR(struct cx_rank_range) selected; /* ascending and apart */
    struct cx_placement *placement;
    struct cx_filter *filter; /* or NULL */
    bool partial;
    bool folds_repeats;
    struct cx_tree_hooks tree;
    bool keeps_parts_apart;
    bool keeps_sent_sizes;
    struct cx_sent_sizes sent_sizes;
    struct cx_itineraries itineraries; /* for the next check */

    struct cx_journal journal; /* of the ranks being read */

    struct cx_reading {
        bool under_way, stopped;
        struct cx_profile *profile;
        bool at_calls;
        size_t range;
        int rank;
        int ranks_done;
        struct cx_handle *handle;
    } reading;
};

/* Takes over `run`. Logs and gives NULL when memory runs out. */
cortex_source *cx_source_new(struct cx_run *run, int only_rank);

/* The message, from cx_text, for one that has only a profile. */
char *cx_lack_of_calls(const cortex_source *source);

/* A handle with the source's settings. On failure gives NULL, and a message from cx_text. */
struct cx_handle *cx_source_open_rank(cortex_source *source, int rank, char **error);

/* The same for a check, whose notices go to `journal`. */
struct cx_handle *cx_open_for_check(cortex_source *source, int rank, struct cx_journal *journal,
                                    char **error);

#endif
