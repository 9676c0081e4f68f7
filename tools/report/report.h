/* One HTML file that shows all that the sources have. Its data is embedded as JSON, cut down to
 * what a screen can show. */
#ifndef CX_TOOLS_REPORT_REPORT_H
#define CX_TOOLS_REPORT_REPORT_H

#include "tools/writers/writer.h"

#include <cortex/tree.h>

/* html_writer may have these as its `context`, with its own source first. */
struct sources {
    cortex_source *const *items;
    int count;
};

/* The timeline is that of the first source. `traffic` is what html_writer has counted, or NULL.
 * Returns false after a complaint. */
struct traffic;
bool write_report(struct output *out, const char *title, struct traffic *traffic,
                  struct sources all);

#endif
