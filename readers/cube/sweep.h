/* One pass over all rows of a stored metric. */
#ifndef CX_READERS_CUBE_SWEEP_H
#define CX_READERS_CUBE_SWEEP_H

#include "readers/cube/model.h"

void cx_cube_deliver_rows(struct cube *cube, struct cx_profile *profile, int metric);

#endif
