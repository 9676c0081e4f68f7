/* What a choice of regions asks for, by its lists and by AMReX's RegionFilters.txt. */
#ifndef CX_STREAM_RULES_H
#define CX_STREAM_RULES_H

#include "support/vector.h"

#include <cortex/stream.h>

struct cx_rule {
    char *name;
    bool excludes;
    int number; /* that a file gives beside the name, or CORTEX_NONE */
};

struct cx_rules {
    CX_VECTOR(struct cx_rule) list;
    bool includes_none; /* as a file says */
};

/* Fills a zeroed one, which is to be freed in any case. Gives NULL, or a message from cx_text. */
char *cx_gather_rules(struct cx_rules *rules, const cortex_region_choice *choice);
void cx_rules_free(struct cx_rules *rules);

#endif
