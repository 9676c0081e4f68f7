/* Writing all timed events on threads. */
#ifndef CX_TOOLS_PROFILE_MOMENTS_H
#define CX_TOOLS_PROFILE_MOMENTS_H

#include "tools/profile/timeline.h"

/* Writes a row. Without `columns`, the sheet only stands for its output. */
typedef void moment_writer(struct sheet *sheet, const void *moment, const void *);

/* `columns` may be NULL. Gives what follow_timeline does. */
bool write_moments(struct work *work, const struct column *columns, moment_writer *write);

#endif
