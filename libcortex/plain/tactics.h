/* What tells one attempt of the matcher from another. */
#ifndef CX_PLAIN_TACTICS_H
#define CX_PLAIN_TACTICS_H

#include "support/table.h"

/* Some programs have these. */
enum cx_habit {
    CX_MIXES_KINDS = 1,  /* null sources and wildcards are of one kind: see kinds.h */
    CX_FILLS_BUFFER = 2, /* the receive has the size of its message, as after a probe */
    CX_READS_ON = 4,     /* the next receive names the same sender, as after a header */
    CX_MIXES_OF_HABITS = 8
};

struct cx_receive {
    int64_t rank;
    uint64_t note;
};

struct cx_whim {
    struct cx_entry entry;
    struct cx_receive receive;
    uint32_t number;
};

/* Zeroed ones are those of the first attempt. */
struct cx_tactics {
    unsigned habits;
    struct cx_table whims;
    bool suspects_all; /* ranks, and not only those where it fails */
    bool persists;     /* it takes what it gets, and goes on to the end */
};

/* How one open receive chooses. A zeroed one takes the earliest send. */
struct cx_taste {
    unsigned habits;
    uint32_t whim; /* unless 0, it chooses by this random number instead */
};

static inline struct cx_taste cx_taste_of(const struct cx_tactics *tactics,
                                          struct cx_receive receive)
{
    const struct cx_whim *whim =
        tactics->whims.count ? cx_table_find(&tactics->whims, &receive, sizeof receive) : nullptr;

    return (struct cx_taste){tactics->habits, whim ? whim->number : 0};
}

#endif
