/* Score-P can store similar iterations of a loop as one cluster. Expanding gives each iteration its
 * own subtree again, and each rank an equal share of the cluster that it was in. */
#ifndef CX_READERS_CUBE_CLUSTERS_H
#define CX_READERS_CUBE_CLUSTERS_H

#include "readers/cube/model.h"

/* A stored node that contributes to an expanded one. */
struct cube_part {
    const struct cube_part *next;
    int stored_node;
    int cluster;            /* counted from 0, or CORTEX_NONE outside the loop */
    const int *clusters_of; /* by rank, in this iteration */
};

/* If the file is clustered, replaces its nodes and sets `cube->clusters`. */
bool cx_cube_expand_clusters(struct cube *cube);

const struct cube_part *cx_cube_parts(const struct cube *cube, int node);

/* Adds what a part takes from its stored row to `sum`. */
void cx_cube_add_part(const struct cube *cube, const struct cube_part *part,
                      const cortex_arithmetic *arithmetic, const cortex_word *row,
                      cortex_word *sum);

#endif
