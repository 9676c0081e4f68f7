/* What no single rank's file tells: which communicators are the same, and how large a collective
 * is whose size only its root, or only the others, recorded. */
#ifndef CX_CALIPER_SURVEY_H
#define CX_CALIPER_SURVEY_H

#include "readers/caliper/operations.h"
#include "readers/caliper/run.h"

/* Communicators with the same members in the same order are one. */
struct cx_cali_comm {
    struct cx_entry entry;
    int index;
    dumpi_comm number; /* on each of its ranks */
    int size;
    CX_VECTOR(int) sizes; /* of its collectives, in order, each plus 1; 0 if nobody told */
    int members[];
};

/* A rank's use of a communicator. */
struct cx_cali_membership {
    struct cx_cali_comm *comm;
    int position;
    size_t next_size;
};

/* A zeroed one with `rank` set is ready. Free `by_number.items`. */
struct cx_cali_member {
    int rank;
    CX_VECTOR(struct cx_cali_membership) by_number;
};

struct cx_cali_survey;

/* Reads all files of a run. Damage is left for those who read it again. After a mishap it gives
 * NULL, and a message from cx_text. */
struct cx_cali_survey *cx_cali_survey_new(const struct cx_cali_run *run, char **error);
void cx_cali_survey_free(struct cx_cali_survey *survey);

/* NULL on failure, which is then the file's. It lives until the member joins another. */
struct cx_cali_membership *cx_cali_join(struct cx_cali_survey *survey,
                                        struct cx_cali_member *member, struct cx_cali_file *file,
                                        const struct cx_cali_message *message);

/* How many of its communicator's sizes a collective has: none, one, or one for each member. */
int cx_cali_sizes_of(dumpi_function function, const struct cx_cali_comm *comm);

/* The communicator that a rank knows under a number, or NULL. */
const struct cx_cali_comm *cx_cali_comm_of(const struct cx_cali_survey *survey, int rank,
                                           dumpi_comm number, int *position);

/* The communication calls of a part that have no message record, as ignored ones. */
void cx_cali_count_untraced(const struct cx_cali_survey *survey, size_t part, dumpi_footer *counts);

#endif
