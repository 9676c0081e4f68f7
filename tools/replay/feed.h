/* Feeding a writer from the library's callbacks. */
#ifndef CX_TOOLS_REPLAY_FEED_H
#define CX_TOOLS_REPLAY_FEED_H

#include "tools/writers/writer.h"

/* Returns whether all of the source was read. */
bool feed_writer(const struct writer *writer, struct replay *replay,
                 const libundumpi_callbacks *translation);

#endif
