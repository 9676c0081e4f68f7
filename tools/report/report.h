/* One HTML file that shows all that the sources have. Its data is embedded as JSON, cut down to
 * what a screen can show. */
#ifndef CX_TOOLS_REPORT_REPORT_H
#define CX_TOOLS_REPORT_REPORT_H

#include "tools/writers/writer.h"

#include <cortex/tree.h>

/* What a page shows. html_writer may have one as its `context`. */
struct subject {
    cortex_source *first; /* which gives the timeline */
    int source_count;
    cortex_tree *tree;   /* of all sources, per location */
    int first_locations; /* how many of them the first source has */
    bool damaged;
    const int *metrics; /* in this order; all of them if there is none */
    int metric_count;
};

/* For `wants`, when all metrics are to be shown. */
bool is_read_for_report(const cortex_metric *metric, void *user);

/* `traffic` is what html_writer has counted, or NULL. These return false after a complaint. */
struct traffic;
bool write_report(struct output *out, const char *title, struct traffic *traffic,
                  const struct subject *subject);
bool write_report_of(struct output *out, const char *title, struct traffic *traffic,
                     cortex_source *source);

#endif
