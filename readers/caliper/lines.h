/* The records of a .cali file in their order, parsed but not understood. */
#ifndef CX_CALIPER_LINES_H
#define CX_CALIPER_LINES_H

#include "readers/caliper/batch.h"
#include "stream/input.h"

struct cx_cali_lines {
    struct cx_input input;
    int threads; /* that may parse ahead */
    bool mishap; /* the latest failure is no fault of the file's */

    /* The current record. Its texts live until the next one. */
    struct cx_cali_line line;
    const uint64_t *refs, *attrs;
    const struct cx_cali_datum *data;

    /* The rest is private. */
    const struct cx_cali_line *next, *end;
    const struct cx_cali_batch *batch;
    int64_t offset, number; /* of the batch */
    char ending;            /* of lines: LF or CR, once one has been seen */
    struct cx_cali_batch own;
    struct cx_cali_pieces *pieces;
};

/* These give NULL on success, or else the cause. Close `lines` even if it did not open. */
const char *cx_cali_lines_open(struct cx_cali_lines *lines, const char *path, int64_t earlier_size);
const char *cx_cali_next_batch(struct cx_cali_lines *lines); /* for the next function alone */

/* After the last one, the kind is CX_CALI_END. */
static inline const char *cx_cali_next_line(struct cx_cali_lines *lines)
{
    if (lines->next == lines->end)
        return cx_cali_next_batch(lines);
    lines->refs += lines->line.ref_count;
    lines->attrs += lines->line.attr_count;
    lines->data += lines->line.attr_count;
    lines->line = *lines->next++;
    return nullptr;
}

void cx_cali_lines_close(struct cx_cali_lines *lines);

/* Where the current record starts. Lines count from 1. */
static inline int64_t cx_cali_line_number(const struct cx_cali_lines *lines)
{
    return lines->number + lines->line.number;
}

static inline int64_t cx_cali_line_offset(const struct cx_cali_lines *lines)
{
    return lines->offset + lines->line.offset;
}

/* Whether a file starts as Caliper's do. */
bool cx_cali_recognise(const char *path);

/* Whether `text` is anywhere in the file, which is much faster to tell than to parse it. `*cause`
 * becomes why it could not be read, or NULL. */
bool cx_cali_mentions(const char *path, const char *text, const char **cause);

#endif
