/* For each rank with a choice of messages: how many the firm receives leave over, and how many open
 * receives ask for them. */
#ifndef CX_PLAIN_LEDGER_H
#define CX_PLAIN_LEDGER_H

#include "plain/cues.h"
#include "support/arena.h"
#include "support/index.h"

enum { CX_ANY = -1 };

/* The source and the tag may be CX_ANY. */
struct cx_pattern {
    int source, receiver, comm, tag;
};

/* Of the messages that fit a pattern. */
struct cx_account {
    struct cx_link link;
    int64_t spare;
    int64_t demand;                                /* open receives with just this pattern */
    struct cx_account *any_source, *any_tag, *any; /* the wider patterns */
};

/* A zeroed one is empty. */
struct cx_ledger {
    struct cx_index accounts;
    struct cx_arena memory;
};

static inline struct cx_pattern cx_pattern_of(int rank, const struct cx_cue *post)
{
    return post->kind == CX_SEND ? (struct cx_pattern){rank, post->peer, post->comm, post->tag}
                                 : (struct cx_pattern){post->peer, rank, post->comm, post->tag};
}

/* Reads all ranks, on the job's threads. Gives NULL, or the failure from cx_text. */
char *cx_draw_up_ledger(struct cx_ledger *ledger, const struct cx_cue_source *source,
                        struct cx_job *job);

/* NULL when memory runs out. */
struct cx_account *cx_account_of(struct cx_ledger *ledger, struct cx_pattern pattern);

static inline void cx_add_spare(struct cx_account *account, int64_t amount)
{
    account->spare += amount;
    account->any_source->spare += amount;
    account->any_tag->spare += amount;
    account->any->spare += amount;
}

void cx_ledger_free(struct cx_ledger *ledger);

#endif
