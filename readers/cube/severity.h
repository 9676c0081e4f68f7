/* The values of a CUBE3 file, which follow its definitions as text. */
#ifndef CX_READERS_CUBE_SEVERITY_H
#define CX_READERS_CUBE_SEVERITY_H

#include "readers/cube/model.h"

/* Delivers the wanted metrics in one pass over the file. */
void cx_cube_deliver_severity(struct cube *cube, struct cx_profile *profile);

#endif
