/* One attempt at pairing open receives with sends. */
#ifndef CX_PLAIN_MATCH_H
#define CX_PLAIN_MATCH_H

#include "plain/clocks.h"
#include "plain/tactics.h"

struct cx_attempt {
    bool is_impossible; /* no MPI could have run it so */
    bool has_failed;    /* its choices have led nowhere */
    int64_t progress;   /* the receives that it has served until then */
    int64_t posts, guesses;
    CX_VECTOR(struct cx_receive) suspects; /* the open receives that may be to blame */
};

/* Each note that gets a message becomes CX_CHOSEN. Gives NULL, or another failure from cx_text.
 * Either way the caller frees the suspects. */
char *cx_match(struct cx_job *job, const struct cx_clocks *clocks, const struct cx_tactics *tactics,
               struct cx_attempt *attempt);

#endif
