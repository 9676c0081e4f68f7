/* Buffered reading of part of a file.
 *
 * A program may hold a whole machine's ranks open. So only the first few inputs keep a descriptor
 * and a large buffer; the others open their file for each read. */
#ifndef CX_STREAM_INPUT_H
#define CX_STREAM_INPUT_H

#include <stdbool.h>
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
    char *path;     /* absolute; only without a descriptor */
};

/* The functions that return a string give NULL on success, or else the cause. */
const char *cx_input_open(struct cx_input *input, const char *path);
void cx_input_close(struct cx_input *input);

/* Reads exactly `size` bytes, past the buffer. */
const char *cx_input_read(const struct cx_input *input, int64_t offset, void *data, size_t size);

void cx_input_select(struct cx_input *input, int64_t start, int64_t limit);

/* Buffers at least `wanted` bytes from `at` on, or as many as the part still has. */
const char *cx_input_fill(struct cx_input *input, size_t wanted);

/* The file offset of `at`. */
static inline int64_t cx_input_offset(const struct cx_input *input)
{
    return input->next - (input->end - input->at);
}

#endif
