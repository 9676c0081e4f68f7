/* One HTML file that shows all that the sources have. Its data is embedded as JSON, cut down to
 * what a screen can show. */
#ifndef CX_TOOLS_REPORT_REPORT_H
#define CX_TOOLS_REPORT_REPORT_H

#include "tools/writers/writer.h"

#include <cortex/tree.h>

/* A writer's `message`. The next report shows what it has counted. */
void count_traffic(struct replay *replay, const struct message *message);

/* The traffic and the timeline are those of the first source. Returns false after a complaint. */
bool write_report(struct output *out, const char *title, cortex_source *const *sources, int count);

#endif
