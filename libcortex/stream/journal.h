/* What the ranks of one reading have to say. Threads and processes read them in any order, so it is
 * held back, and then said in the order of the ranks. */
#ifndef CX_STREAM_JOURNAL_H
#define CX_STREAM_JOURNAL_H

#include "plain/omissions.h"
#include "support/vector.h"

#include <cortex/log.h>

struct cx_remark {
    int rank;
    cortex_log_level level;
    bool ends_rank;    /* only the first few of these are said */
    const char *topic; /* if not NULL, it is said once per job */
    char *text;        /* from cx_text */
};

/* A zeroed one with its `job` is empty. The job's lock guards it. */
struct cx_journal {
    struct cx_job *job;
    CX_VECTOR(struct cx_kept_remark) remarks;
    size_t serials;
    struct cx_omissions omissions;
    int ranks_ended; /* of the remarks that have been said */
    bool failed;
};

/* Whether a remark of that rank would be the first on its topic so far. */
bool cx_journal_lacks(struct cx_journal *journal, const char *topic, int rank);

/* Takes over the text. */
void cx_journal_add(struct cx_journal *journal, struct cx_remark remark);

void cx_journal_count(struct cx_journal *journal, const struct cx_omissions *omissions);

/* The rest is for one thread. This says the remarks so far. */
void cx_journal_say(struct cx_journal *journal);

/* Moves the journals of a team into the leader's. */
void cx_journal_gather(struct cx_journal *journal);

/* Says all that is left, with the totals, unless `quietly`. Empties the journal, and returns
 * whether it has had no error. */
bool cx_journal_close(struct cx_journal *journal, bool quietly);

#endif
