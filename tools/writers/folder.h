/* Files in the folder of a writer that has one. After a complaint, these set `replay->failed`. */
#ifndef CX_TOOLS_WRITERS_FOLDER_H
#define CX_TOOLS_WRITERS_FOLDER_H

#include "tools/writers/writer.h"

#include <limits.h>

bool path_in_folder(struct replay *replay, const char *name, char path[PATH_MAX]);

/* Makes `replay->out` such a file. `name` has to live until it is closed. */
bool open_in_folder(struct replay *replay, const char *name);
void close_in_folder(struct replay *replay);

#endif
