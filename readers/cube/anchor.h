/* The definitions: anchor.xml, or a CUBE3 file up to its values. */
#ifndef CX_READERS_CUBE_ANCHOR_H
#define CX_READERS_CUBE_ANCHOR_H

#include "readers/cube/model.h"

bool cx_cube_read_anchor(struct cube *cube);

#endif
