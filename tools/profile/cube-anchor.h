/* The definitions of a .cubex file that is being written. */
#ifndef CX_TOOLS_PROFILE_CUBE_ANCHOR_H
#define CX_TOOLS_PROFILE_CUBE_ANCHOR_H

#include "tools/profile/work.h"

/* The text of anchor.xml, for the caller to free, or NULL. `written` is by metric. */
char *cube_anchor(const struct work *work, const bool *written, size_t *size);

/* Whether a metric's words are the fields of its CUBE type. If not, it is written as a DOUBLE. */
bool keeps_words(const cortex_metric *metric);

#endif
