/* Runs the plain streams of all ranks side by side, without time. A send finishes only when it
 * is received. A policy decides which receive that is, and what to do when no rank can go on. */
#ifndef CX_PLAIN_RUNNER_H
#define CX_PLAIN_RUNNER_H

#include "plain/channels.h"
#include "plain/prompter.h"
#include "plain/sent-sizes.h"
#include "support/arena.h"

/* A send, a receive, or a rank's part in a collective. */
struct cx_op {
    struct cx_posting posting;
    struct cx_op *next, *previous; /* in a list of the policy's, or the runner's */
    int rank;
    bool finished; /* its rank need not wait for it */
    bool settled;  /* the policy is done with it */
    bool blocking, dropped;
    struct cx_cue cue;
    struct cx_link request;
    union {
        uint64_t size_note; /* where cx_sent_sizes has a receive */
        struct {            /* for the matcher */
            struct cx_account *account;
            int64_t serial; /* in the order of posting */
            int64_t sent;   /* of a receive: when its message was, or INT64_MIN */
        };
        struct cx_terms terms; /* of a collective */
    };
};

struct cx_op_list {
    struct cx_op *first, *last;
};

struct cx_running_rank {
    int rank;
    bool ended;
    struct cx_sheet *sheet;
    size_t cues_taken, entrances_taken;
    CX_VECTOR(struct cx_op *) awaited;
    size_t arrived; /* how many of those have finished */
    int64_t time;   /* of its latest cue */
};

/* A collective that not all ranks have come to yet. */
struct cx_gathering {
    struct cx_entry entry;
    struct cx_gathering_key {
        int64_t comm, ordinal;
    } key;
    cortex_comm comm;
    int present;
    struct cx_op_list ops;
};

struct cx_runner;

struct cx_policy {
    /* Takes a send or a receive, to settle now or later. */
    void (*post)(struct cx_runner *runner, struct cx_op *op);

    bool collectives_block;

    /* Comes before a gathering is settled. May be NULL. */
    void (*all_present)(struct cx_runner *runner, const struct cx_gathering *gathering);

    /* A rank has run, until it blocked or ended. */
    void (*stopped)(struct cx_runner *runner, int rank);

    /* No rank can go on. Has to finish at least one operation, sooner or later. */
    void (*unblock)(struct cx_runner *runner);

    /* A rank has waited for a receive, which has finished. May be NULL. */
    void (*received)(struct cx_runner *runner, const struct cx_op *recv);
};

/* A policy embeds this first in a struct of its own, and sets the first four members. */
struct cx_runner {
    const struct cx_policy *policy;
    const struct cx_cue_source *source;
    struct cx_job *job;
    struct cx_sent_sizes *sizes; /* may be NULL */

    int ranks_left;
    struct cx_running_rank *ranks;
    struct cx_prompter *prompter; /* while it runs */
    char *failure;                /* from cx_text; it ends the run */
    bool is_called_off;           /* by the policy, which ends it too */
    CX_VECTOR(int) runnable;
    struct cx_index requests; /* those that are open */
    struct cx_index channels;
    struct cx_table gatherings;
    struct cx_arena memory;
    struct cx_op *spare_ops;
};

/* Afterwards `channels` and `gatherings` hold what was left over. */
void cx_run(struct cx_runner *runner);

void cx_runner_free(struct cx_runner *runner);

/* What a rank is waiting for, or NULL if it has ended. Only while no rank can go on. */
struct cx_op *cx_obstacle(const struct cx_runner *runner, int rank);

/* Lets its rank go on, as when MPI buffers a send. */
void cx_finish(struct cx_runner *runner, struct cx_op *op);

/* The same, and the policy must not use the operation again. */
void cx_settle(struct cx_runner *runner, struct cx_op *op);

/* Gives the operation that `op` matches in order, or else keeps `op` and gives NULL. Notes the
 * `sizes` of receives. */
struct cx_op *cx_match_in_order(struct cx_runner *runner, struct cx_op *op);

void cx_append_op(struct cx_op_list *list, struct cx_op *op);
void cx_remove_op(struct cx_op_list *list, const struct cx_op *op);
void cx_runner_out_of_memory(struct cx_runner *runner);

#endif
