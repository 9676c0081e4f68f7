#include "stream/input.h"

#include "stream/gzip.h"
#include "support/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Its address is NULL in a static link that nothing else has brought it into. So a client of
 * libundumpi or dumpi-cortex links without zlib, as it always has. */
#pragma weak cx_gzip

enum { MOST_LARGE = 32, LARGE_BUFFER = 128 << 10, SHORT_HEAD = 16 };

/* The other inputs open their file for each read, which is slow on a parallel file system. So they
 * share this much, and get more each where they are fewer. */
enum { SHARED_BUFFERS = 64 << 20, SMALLEST_BUFFER = 4 << 10, LARGEST_SHARE = 64 << 10 };

const char cx_no_such_file[] = "No such file or directory";
const char cx_file_shrank[] = "the file shrank while it was being read";

static atomic_int large_inputs, small_inputs;
static const uint8_t nothing[CX_INPUT_SLACK];

/* O_NONBLOCK, so that a named pipe is refused and not waited for. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static size_t usual_buffer(const struct cx_input *input)
{
    size_t size = input->large ? LARGE_BUFFER : LARGEST_SHARE;

    while (!input->large && size > SMALLEST_BUFFER && size * (size_t)small_inputs > SHARED_BUFFERS)
        size /= 2;
    return size;
}

static void drop_descriptor(struct cx_input *input)
{
    if (input->descriptor >= 0)
        close(input->descriptor);
    input->descriptor = -1;
}

static const char *begin_opening(struct cx_input *input, const char *path, struct stat *status)
{
    *input = (struct cx_input){.at = nothing, .end = nothing, .descriptor = open_for_reading(path)};
    if (input->descriptor < 0)
        return errno == ENOENT ? cx_no_such_file : strerror(errno);
    if (fstat(input->descriptor, status) != 0 || !S_ISREG(status->st_mode))
        return "not a regular file";
    input->size = status->st_size;
    input->large = atomic_fetch_add(&large_inputs, 1) < MOST_LARGE;
    if (!input->large)
        atomic_fetch_sub(&large_inputs, 1);
    return nullptr;
}

static const char *end_opening(struct cx_input *input, const char *path, const char *error)
{
    char absolute[PATH_MAX];

    if (!error && !input->large && !input->inflated) {
        input->path = strdup(cx_anchor(path, absolute));
        error = input->path ? nullptr : strerror(ENOMEM);
    }
    if (input->path) {
        drop_descriptor(input);
        small_inputs++;
    }
    if (error) {
        cx_input_close(input);
        *input = (struct cx_input){.at = nothing, .end = nothing, .descriptor = -1};
    }
    return error;
}

const char *cx_input_open(struct cx_input *input, const char *path)
{
    struct stat status;

    return end_opening(input, path, begin_opening(input, path, &status));
}

static const char *read_head(struct cx_input *input)
{
    size_t size = input->size <= (int64_t)usual_buffer(input) ? (size_t)input->size : SHORT_HEAD;

    free(input->head);
    input->head_size = 0;
    input->head = calloc(size + CX_INPUT_SLACK, 1);
    const char *error = input->head ? cx_input_read(input, 0, input->head, size) : strerror(ENOMEM);
    input->head_size = error ? 0 : size;
    return error;
}

static const char *inflate_file(struct cx_input *input, const struct stat *status)
{
    const char *error = nullptr;

    if (!&cx_gzip)
        return "it is gzipped, and this program is linked without zlib; gunzip it first";
    input->inflated = cx_gzip.open(input->descriptor, status, &error);
    if (!input->inflated)
        return error;
    drop_descriptor(input);
    input->size = input->inflated->size;
    input->cut = input->inflated->cut;
    return read_head(input);
}

const char *cx_input_load(struct cx_input *input, const char *path)
{
    const size_t magic_size = strlen(CX_GZIP_MAGIC);
    struct stat status;
    const char *error = begin_opening(input, path, &status);

    error = error ? error : read_head(input);
    if (input->head_size >= magic_size && memcmp(input->head, CX_GZIP_MAGIC, magic_size) == 0)
        error = inflate_file(input, &status);
    return end_opening(input, path, error);
}

void cx_input_close(struct cx_input *input)
{
    if (input->large)
        atomic_fetch_sub(&large_inputs, 1);
    if (input->path)
        small_inputs--;
    if (input->inflated)
        cx_gzip.close(input->inflated);
    drop_descriptor(input);
    free(input->head);
    free(input->buffer);
    free(input->path);
}

static const char *read_file(const struct cx_input *input, int64_t offset, char *data, size_t size)
{
    int descriptor = input->path ? open_for_reading(input->path) : input->descriptor;
    const char *error = input->path && descriptor < 0 ? strerror(errno) : nullptr;

    while (!error && size > 0) {
        ssize_t got = input->inflated ? cx_gzip.read(input->inflated, data, size, offset)
                                      : pread(descriptor, data, size, offset);
        if (got > 0) {
            data += got;
            offset += got;
            size -= (size_t)got;
        } else if (got == 0) {
            error = cx_file_shrank;
        } else if (errno != EINTR) {
            error = strerror(errno);
        }
    }
    if (input->path && descriptor >= 0)
        close(descriptor);
    return error;
}

const char *cx_input_read(const struct cx_input *input, int64_t offset, void *data, size_t size)
{
    if (!input->head || size > input->head_size || (uint64_t)offset > input->head_size - size)
        return read_file(input, offset, data, size);
    memcpy(data, input->head + offset, size);
    return nullptr;
}

void cx_input_select(struct cx_input *input, int64_t start, int64_t limit)
{
    input->at = input->end = nothing;
    input->next = start;
    input->limit = limit;
}

const char *cx_input_fill(struct cx_input *input, size_t wanted)
{
    int64_t start = cx_input_offset(input);
    size_t usual = usual_buffer(input);
    size_t size = wanted > usual ? wanted : usual;

    if (size < input->room)
        size = input->room;
    if (size > (size_t)(input->limit - start))
        size = (size_t)(input->limit - start);
    cx_input_select(input, start, input->limit);
    if (!input->buffer || size > input->room) {
        free(input->buffer);
        input->buffer = cx_new_buffer(size + CX_INPUT_SLACK);
        input->room = input->buffer ? size : 0;
    }
    if (!input->buffer)
        return strerror(ENOMEM);

    /* The few bytes that were left over are simply read again. */
    const char *error = cx_input_read(input, start, input->buffer, size);
    if (error)
        return error;
    memset(input->buffer + size, 0, CX_INPUT_SLACK);
    input->at = input->buffer;
    input->end = input->buffer + size;
    input->next = start + (int64_t)size;
    return nullptr;
}

const char *cx_input_view(struct cx_input *input, size_t wanted)
{
    if (!input->head || (uint64_t)input->limit > input->head_size)
        return cx_input_fill(input, wanted);
    input->at = input->head + cx_input_offset(input);
    input->end = input->head + input->limit;
    input->next = input->limit;
    return nullptr;
}

const char *cx_anchor(const char *path, char absolute[PATH_MAX])
{
    const char *here = *path == '/' ? nullptr : getcwd(absolute, PATH_MAX);

    if (!here)
        return path;
    size_t used = strlen(here), room = PATH_MAX - used;
    return (size_t)snprintf(absolute + used, room, "/%s", path) < room ? absolute : path;
}
