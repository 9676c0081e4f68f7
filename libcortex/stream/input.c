#include "stream/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_DESCRIPTORS = 32, LARGE_BUFFER = 128 << 10, SMALL_BUFFER = 8 << 10 };

static atomic_int kept;
static const uint8_t nothing[CX_INPUT_SLACK];

/* O_NONBLOCK, so that a named pipe is refused and not waited for. */
static int open_for_reading(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

const char *cx_input_open(struct cx_input *input, const char *path)
{
    struct stat status;
    int descriptor = open_for_reading(path);

    *input = (struct cx_input){.at = nothing, .end = nothing, .descriptor = -1};
    if (descriptor < 0)
        return strerror(errno);
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(descriptor);
        return "not a regular file";
    }
    input->size = status.st_size;
    if (atomic_fetch_add(&kept, 1) < KEPT_DESCRIPTORS) {
        input->descriptor = descriptor;
        return NULL;
    }
    atomic_fetch_sub(&kept, 1);
    close(descriptor);
    input->path = realpath(path, NULL);
    return input->path ? NULL : strerror(errno);
}

void cx_input_close(struct cx_input *input)
{
    if (input->descriptor >= 0) {
        close(input->descriptor);
        atomic_fetch_sub(&kept, 1);
    }
    free(input->buffer);
    free(input->path);
}

const char *cx_input_read(const struct cx_input *input, int64_t offset, void *data, size_t size)
{
    int descriptor = input->path ? open_for_reading(input->path) : input->descriptor;
    const char *error = descriptor < 0 ? strerror(errno) : NULL;

    for (size_t done = 0; !error && done < size;) {
        ssize_t got = pread(descriptor, (char *)data + done, size - done, offset + (int64_t)done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            error = "the file shrank while it was being read";
        else if (errno != EINTR)
            error = strerror(errno);
    }
    if (input->path && descriptor >= 0)
        close(descriptor);
    return error;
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
    size_t usual = input->path ? SMALL_BUFFER : LARGE_BUFFER;
    size_t size = wanted > usual ? wanted : usual;

    if (size < input->room)
        size = input->room;
    if (size > (size_t)(input->limit - start))
        size = (size_t)(input->limit - start);
    cx_input_select(input, start, input->limit);
    if (!input->buffer || size > input->room) {
        free(input->buffer);
        input->buffer = malloc(size + CX_INPUT_SLACK);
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
    return NULL;
}
