/* Derived metrics. A prederived one is computed for each node and location and is then added up
 * like a stored one. A postderived one is a formula over operands that are added up already. */
#ifndef CX_READERS_CUBE_DERIVED_H
#define CX_READERS_CUBE_DERIVED_H

#include "readers/cube/cubepl.h"

struct cube_derivation {
    cortex_formula formula;
    struct cube *cube;
    int metric;
    struct cubepl_program program;
    int depth, cost; /* of the derived metrics that it takes to compute it */
};

/* Compiles the programs, runs the initializations, and finds what is unavailable. */
bool cx_cube_prepare_derived(struct cube *cube);
void cx_cube_free_derived(struct cube *cube);

/* NULL unless the metric is postderived and can be computed. */
const cortex_formula *cx_cube_formula(const struct cube_metric *metric);

/* A run of the metric's program, but for its operands. */
struct cubepl_run cx_cube_run_at(const struct cube_derivation *derivation, int node, int location,
                                 cortex_view view);

/* Delivers the wanted prederived metrics in one pass over the nodes. */
void cx_cube_deliver_prederived(struct cube *cube, struct cx_profile *profile);

#endif
