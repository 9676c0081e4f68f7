/* Buffered reading of part of a file.
 *
 * A program may hold a whole machine's ranks open. So only the first few inputs keep a descriptor
 * and a large buffer; the others open their file for each read. */
#ifndef CX_STREAM_INPUT_H
#define CX_STREAM_INPUT_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

/* This many bytes after `end` may be read, so that a decoder can check its bounds afterwards. */
enum { CX_INPUT_SLACK = 256 };

struct cx_input {
    const uint8_t *at, *end; /* the buffered bytes that are not consumed yet */
    int64_t next;            /* the file offset of `end` */
    int64_t limit;           /* where the part ends */
    int64_t size;            /* of the file, when it was opened */
    uint8_t *buffer;
    size_t room;
    int descriptor; /* or -1 */
    char *path;     /* absolute; only for a file that is opened for each read */
    bool large;     /* it is one of the first few */

    /* Only cx_input_load sets these. */
    struct cx_inflated *inflated; /* of a gzipped file; sizes and offsets are then those of this */
    bool cut;                     /* its gzip data ends too early */
    uint8_t *head;                /* a copy of the file's first bytes, or of all */
    size_t head_size;
};

/* The functions that return a string give NULL on success, or else the cause, such as these: */
extern const char cx_no_such_file[], cx_file_shrank[];

/* An input that did not open is empty, and need not be closed. */
const char *cx_input_open(struct cx_input *input, const char *path);

/* Opens a file that may be gzipped. One that fits the buffer is read at once. */
const char *cx_input_load(struct cx_input *input, const char *path);
void cx_input_close(struct cx_input *input);

/* Reads exactly `size` bytes, past the buffer. */
const char *cx_input_read(const struct cx_input *input, int64_t offset, void *data, size_t size);

void cx_input_select(struct cx_input *input, int64_t start, int64_t limit);

/* Buffers at least `wanted` bytes from `at` on, or as many as the part still has. */
const char *cx_input_fill(struct cx_input *input, size_t wanted);

/* The same for bytes that nobody changes, so that a small file needs no second copy. */
const char *cx_input_view(struct cx_input *input, size_t wanted);

/* The path made absolute, so that it outlasts a change of directory; `path` if that fails. */
const char *cx_anchor(const char *path, char absolute[PATH_MAX]);

/* The file offset of `at`. */
static inline int64_t cx_input_offset(const struct cx_input *input)
{
    return input->next - (input->end - input->at);
}

#endif
