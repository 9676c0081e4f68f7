/* Groups of world ranks. Equal groups are one object, which lives as long as the job.
 *
 * Call these under the job's lock. They give NULL for a group that is unknown, as it is if an input
 * is NULL or the arguments are invalid. When memory runs out they also set `exhausted`. */
#ifndef CX_JOB_GROUPS_H
#define CX_JOB_GROUPS_H

#include "stream/reader.h"
#include "support/table.h"
#include "support/vector.h"

struct cx_group {
    struct cx_entry entry;
    int serial;
    int size;
    int *by_world_rank;            /* the positions of the members; sorted on first need */
    const struct cx_group *result; /* in a recipe: what it gives */
    int members[];
};

struct cx_groups {
    struct cx_table groups;
    struct cx_table recipes; /* every rank makes the same groups, so each is computed once */
    int serials;
    CX_VECTOR(int) scratch;
    bool exhausted;
};

const struct cx_group *cx_group_of(struct cx_groups *groups, const int *members, int size);
const struct cx_group *cx_group_of_range(struct cx_groups *groups, int first, int size);

/* The first `size` members. */
const struct cx_group *cx_group_prefix(struct cx_groups *groups, const struct cx_group *group,
                                       int size);

/* The members that share with `rank` each coordinate of `grid` that is not to `remain`. */
const struct cx_group *cx_group_slice(struct cx_groups *groups, const struct cx_group *group,
                                      const struct cx_group *grid, const int *remain, int rank);

/* MPI_Group_incl, _excl, _range_incl and _range_excl. One of `ranks` and `ranges` has `count`
 * elements. */
const struct cx_group *cx_group_select(struct cx_groups *groups, const struct cx_group *group,
                                       bool include, int count, const int *ranks,
                                       int *const *ranges);

/* MPI_Group_union, _intersection and _difference. */
const struct cx_group *cx_group_combine(struct cx_groups *groups, dumpi_function how,
                                        const struct cx_group *first,
                                        const struct cx_group *second);

/* The rank in the group, or -1. */
int cx_group_position(struct cx_groups *groups, const struct cx_group *group, int world_rank);

void cx_groups_free(struct cx_groups *groups);

#endif
