/* The tar archive around a CUBE4 profile. */
#ifndef CX_READERS_CUBE_ARCHIVE_H
#define CX_READERS_CUBE_ARCHIVE_H

#include "readers/cube/model.h"

enum { CUBE_TAR_BLOCK = 512 };

bool cx_cube_is_tar_header(const char block[CUBE_TAR_BLOCK]);

/* Fills in the members and the anchor. */
bool cx_cube_list_members(struct cube *cube);

/* NULL if there is none. */
const struct cube_extent *cx_cube_find_member(const struct cube *cube, const char *name);

#endif
