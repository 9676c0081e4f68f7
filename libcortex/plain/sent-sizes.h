/* The sizes of the messages that got a receive with more room than they need. A check learns them,
 * and a later reading of the same stream asks. */
#ifndef CX_PLAIN_SENT_SIZES_H
#define CX_PLAIN_SENT_SIZES_H

#include "support/spool.h"

#include <cortex/stream.h>

/* A zeroed one notes nothing. It must not move once it is started. */
struct cx_sent_sizes {
    struct cx_spool_file file;
    int rank_count;
    struct cx_receiver *ranks;
};

/* Starts the source's afresh, if it keeps them. False when memory runs out. */
bool cx_restart_sent_sizes(cortex_source *source);
void cx_sent_sizes_free(struct cx_sent_sizes *sizes);

/* Counts a rank's next receive, and gives its key. `sent` is NULL if its message has yet to come,
 * whose size is then noted if it is another. cortex_sent_size reports a failure of these two. */
uint64_t cx_note_receive(struct cx_sent_sizes *sizes, int rank, int64_t room, const int64_t *sent);
void cx_note_sent_size(struct cx_sent_sizes *sizes, int rank, uint64_t key, int64_t bytes);

/* Gives a team's members what the leader has noted of their ranks. */
struct cx_job;
void cx_hand_out_sent_sizes(struct cx_job *job, struct cx_sent_sizes *sizes);

#endif
