/* The syntax of a .cali file: a record per line, of fields such as attr=12=13. */
#ifndef CX_CALIPER_LINES_H
#define CX_CALIPER_LINES_H

#include "stream/input.h"
#include "support/vector.h"

enum cx_cali_kind { CX_CALI_END, CX_CALI_NODE, CX_CALI_SNAPSHOT, CX_CALI_GLOBALS };

struct cx_cali_ids {
    uint64_t *items;
    size_t count, room;
};

struct cx_cali_lines {
    struct cx_input input;
    int64_t number, next_number; /* of the line on which a record starts, from 1 */
    int64_t offset;              /* of the record */
    char ending;                 /* of lines: LF or CR, once one has been seen */
    bool mishap;                 /* the latest failure is no fault of the file's */
    bool padded;                 /* something has put blanks at the ends of lines */

    /* The current record. Its texts live until the next one. */
    enum cx_cali_kind kind;
    struct cx_cali_ids id, parent, ref, attr;
    CX_VECTOR(const char *) data;
};

/* These give NULL on success, or else the cause. Close `lines` even if it did not open. */
const char *cx_cali_lines_open(struct cx_cali_lines *lines, const char *path, int64_t earlier_size);
const char *cx_cali_next_line(struct cx_cali_lines *lines);
void cx_cali_lines_close(struct cx_cali_lines *lines);

/* Whether a file starts as Caliper's do. */
bool cx_cali_recognise(const char *path);

/* Whether `text` is anywhere in the file, which is much faster to tell than to parse it. `*cause`
 * becomes why it could not be read, or NULL. */
bool cx_cali_mentions(const char *path, const char *text, const char **cause);

#endif
