/* What the matcher does differently when its choices have led nowhere, and it starts anew. */
#ifndef CX_PLAIN_TACTICS_H
#define CX_PLAIN_TACTICS_H

#include "support/table.h"
#include "support/vector.h"

/* Programs that act on what they have received follow these. */
enum cx_habit {
    CX_FILLS_BUFFER = 1, /* the receive has the size of its message, as after a probe */
    CX_READS_ON = 2,     /* the next receive names the same sender, as after a header */
    CX_HABITS = 4
};

/* How one open receive chooses. A zeroed one takes the earliest send. */
struct cx_taste {
    unsigned habits;
    uint32_t whim; /* unless 0, it chooses by this random number instead */
};

struct cx_receive {
    int64_t rank;
    uint64_t note;
};

/* Where an attempt has failed. */
struct cx_setback {
    int64_t progress;                      /* the receives that it has served */
    int64_t effort;                        /* in messages, or what takes as long */
    CX_VECTOR(struct cx_receive) suspects; /* the open receives that may be to blame */
};

enum { CX_WHIMS_AT_ONCE = 4 };

/* Zeroed ones are those of the first attempt. */
struct cx_tactics {
    unsigned habits;
    struct cx_table whims;

    /* The rest is private. */
    int attempts, fruitless;
    int64_t effort;
    int64_t record; /* of progress */
    uint64_t random;
    struct cx_setback best;
    unsigned best_habits;
    int change_count;
    struct cx_change {
        struct cx_whim *whim;
        uint32_t before;
    } changes[CX_WHIMS_AT_ONCE];
};

struct cx_taste cx_taste_of(const struct cx_tactics *tactics, struct cx_receive receive);

enum cx_prospect { CX_WORTH_A_TRY, CX_HOPELESS, CX_NO_MEMORY };

/* Changes the tactics for the next attempt. It takes the setback over. */
enum cx_prospect cx_rethink(struct cx_tactics *tactics, struct cx_setback *setback);

/* Leaves them zeroed. */
void cx_tactics_free(struct cx_tactics *tactics);

#endif
