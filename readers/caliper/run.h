/* The .cali files of one run. */
#ifndef CX_CALIPER_RUN_H
#define CX_CALIPER_RUN_H

#include "stream/reader.h"
#include "support/arena.h"
#include "support/vector.h"

#include <pthread.h>

struct cx_cali_part {
    char *path;
    int rank;      /* CORTEX_NONE unless its records name one rank */
    bool is_trace; /* of one process */
    int64_t size;  /* when the run was opened */
};

struct cx_cali_run {
    struct cx_run base;
    CX_VECTOR(struct cx_cali_part) parts; /* by rank */
    struct cx_arena last_tree;            /* of nodes, which records refer to */

    pthread_mutex_t lock;
    struct cx_cali_survey *survey; /* made when the first rank is opened */
    char *survey_error;
};

void cx_cali_read_profile(struct cx_run *base, struct cx_profile *profile);
struct cx_reader *cx_cali_open_rank(struct cx_run *base, int rank, char **error);

#endif
