/* Spells out a file's current record, as <cortex/records.h> shows it. */
#ifndef CX_CALIPER_EXPAND_H
#define CX_CALIPER_EXPAND_H

#include "readers/caliper/file.h"

/* A zeroed one is ready. */
struct cx_cali_expander {
    cortex_record record;
    CX_VECTOR(const struct cx_cali_value *) values;
    CX_VECTOR(cortex_entry) entries;
    CX_VECTOR(const char *) texts;
};

/* The result lives until the file moves on. NULL on failure, which is then the file's. */
const cortex_record *cx_cali_expand(struct cx_cali_expander *expander, struct cx_cali_file *file);
const cortex_record *cx_cali_list_keys(struct cx_cali_expander *expander,
                                       struct cx_cali_file *file);

void cx_cali_expander_free(struct cx_cali_expander *expander);

#endif
