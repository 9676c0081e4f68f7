/* Lets the matcher compare the times of different ranks.
 *
 * Ranks leave MPI_Init up to milliseconds apart, while their messages race within microseconds. So
 * those of one host keep their common clock, and that moment only aligns the hosts at first. */
#ifndef CX_PLAIN_CLOCKS_H
#define CX_PLAIN_CLOCKS_H

#include "job/job.h"

#include <sys/param.h>

struct cx_clock {
    int host; /* its first rank, which has the zero for all */
    int64_t zero;
};

/* Its owner frees `by_rank`. */
struct cx_clocks {
    struct cx_clock *by_rank;
    bool are_one;
};

/* Gives NULL, or a failure from cx_text. */
char *cx_set_clocks(struct cx_clocks *clocks, struct cx_job *job);

static inline int64_t cx_common_time(const struct cx_clocks *clocks, int rank, int64_t own_time)
{
    return own_time - clocks->by_rank[clocks->by_rank[rank].host].zero;
}

/* Puts a host's clock forward if a message would otherwise arrive before it was sent. So all follow
 * the one that is ahead, also as they drift. The bound is for damaged times. */
static inline void cx_put_forward(struct cx_clocks *clocks, int rank, int64_t own_arrival,
                                  int64_t common_departure)
{
    int64_t *zero = &clocks->by_rank[clocks->by_rank[rank].host].zero;

    if (own_arrival - *zero < common_departure && !clocks->are_one)
        *zero = MAX(own_arrival - common_departure, INT64_MIN / 4);
}

#endif
