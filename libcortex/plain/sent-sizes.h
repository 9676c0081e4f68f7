/* The sizes of the messages that got a receive with more room than they need. A check learns them,
 * and a later reading of the same stream asks. */
#ifndef CX_PLAIN_SENT_SIZES_H
#define CX_PLAIN_SENT_SIZES_H

#include "support/spool.h"

/* A zeroed one notes nothing. It must not move once it is started. */
struct cx_sent_sizes {
    struct cx_spool_file file;
    int rank_count;
    struct cx_receiver *ranks;
};

/* Forgets what was noted before. False when memory runs out. */
bool cx_sent_sizes_start(struct cx_sent_sizes *sizes, int rank_count);
void cx_sent_sizes_free(struct cx_sent_sizes *sizes);

/* Counts a rank's next receive, and gives its key. Only one that is `in_doubt` can be given a size
 * later. A failure of these two is reported by cortex_sent_size. */
uint64_t cx_note_receive(struct cx_sent_sizes *sizes, int rank, bool in_doubt);
void cx_note_sent_size(struct cx_sent_sizes *sizes, int rank, uint64_t key, int64_t bytes);

/* Gives a team's members what the leader has noted of their ranks. */
struct cx_job;
void cx_hand_out_sent_sizes(struct cx_job *job, struct cx_sent_sizes *sizes);

#endif
