/* Each of these writes one member of the page's data, or nothing if there is none. */
#ifndef CX_TOOLS_REPORT_SECTIONS_H
#define CX_TOOLS_REPORT_SECTIONS_H

#include "tools/report/json.h"
#include "tools/report/report.h"

void write_traffic(struct output *out, struct traffic *traffic);

/* These return false if a source has failed. */
bool write_calls(struct output *out, const struct subject *subject);
bool write_timeline(struct output *out, const struct subject *subject);

/* Its name, with its rank unless that is part of the name. */
void write_location(struct output *out, const cortex_location *location);

/* The ids of the selected locations below `end`, for the caller to free. */
int *selected_locations(const cortex_tree *tree, int end, int *count);

#endif
