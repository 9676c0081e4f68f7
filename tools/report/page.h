/* The HTML, style and scripts around a report's data. */
#ifndef CX_TOOLS_REPORT_PAGE_H
#define CX_TOOLS_REPORT_PAGE_H

#include "tools/common/output.h"

void write_page_before_data(struct output *out);
void write_page_after_data(struct output *out);

#endif
