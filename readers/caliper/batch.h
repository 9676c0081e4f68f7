/* The syntax of a .cali file: a record per line, of fields such as attr=12=13. Parsing needs to
 * know nothing of the records before, so any thread can do it. */
#ifndef CX_CALIPER_BATCH_H
#define CX_CALIPER_BATCH_H

#include "readers/caliper/numbers.h"
#include "support/vector.h"

#define CX_CALI_NO_ID UINT64_MAX

enum cx_cali_kind { CX_CALI_END, CX_CALI_NODE, CX_CALI_SNAPSHOT, CX_CALI_GLOBALS };

/* A node has one attr, and its refs are its id and its parent or CX_CALI_NO_ID. */
struct cx_cali_line {
    uint32_t offset, number; /* in bytes and lines, from the start of the batch */
    uint32_t ref_count, attr_count;
    enum cx_cali_kind kind;
};

struct cx_cali_ids {
    uint64_t *items;
    size_t count, room;
};

/* Consecutive records, whose fields follow one another in the vectors. A zeroed one is ready. */
struct cx_cali_batch {
    CX_VECTOR(struct cx_cali_line) lines;
    struct cx_cali_ids refs, attrs;
    CX_VECTOR(struct cx_cali_datum) data; /* one for each attr */

    uint32_t size, line_count; /* of the text that has been taken */
    const char *fault;         /* of the record after that, or NULL */
    bool padded;               /* something has put blanks at the ends of lines; this stays */

    struct cx_cali_ids id, parent; /* of the record being parsed */
};

extern const char cx_cali_no_memory[]; /* a fault that is not the file's */

/* Takes up to `most` whole records from a text of less than 4 GiB, which CX_INPUT_SLACK bytes
 * follow. It is changed in place, and holds the texts of the data. */
void cx_cali_parse(struct cx_cali_batch *batch, char *text, char *limit, size_t most);
void cx_cali_batch_free(struct cx_cali_batch *batch);

#endif
