#include "tools/common/output.h"

#include "tools/common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdarg.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_BYTES = 1 << 20 };    /* so that writer and reader seldom wait for each other */
enum { WORTH_A_CALL = 16 << 10 }; /* less is faster to copy */

/* A file takes writes that start and end at multiples of this in two thirds of the time. */
enum { ALIGNMENT = OUTPUT_BUFFER / 2 };

char four_digits[10000 + 1][4];

[[gnu::constructor]] static void fill_digits(void)
{
    for (int value = 0; value < 10000; value++)
        for (int place = 3, rest = value; place >= 0; place--, rest /= 10)
            four_digits[value][place] = (char)('0' + rest % 10);
}

char *allocate_buffer(size_t size)
{
    char *buffer = memalign(64, size);

    if (!buffer)
        run_out_of_memory();
    return buffer;
}

void divert_output(struct output *out, char *buffer, void (*divert)(struct output *out))
{
    *out = (struct output){.descriptor = -1, .divert = divert};
    out->at = out->buffer = buffer;
}

void adopt_output(struct output *out, int descriptor, const char *name)
{
    struct stat status = {};

    *out = (struct output){
        .descriptor = descriptor, .error = descriptor < 0 ? errno : 0, .name = name};
    if (descriptor >= 0)
        fstat(descriptor, &status);
    out->is_file = S_ISREG(status.st_mode);
    if (S_ISFIFO(status.st_mode))
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES); /* if refused, it is only slower */
    out->at = out->buffer = allocate_buffer(OUTPUT_BUFFER + OUTPUT_ROOM);
}

bool open_output(struct output *out, const char *path, const char *name)
{
    if (path)
        adopt_output(out, open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), name);
    else
        adopt_output(out, STDOUT_FILENO, "standard output");
    return !out->error || close_output(out);
}

static void write_out(struct output *out, const char *next, const char *end)
{
    while (next < end && !out->error) {
        ssize_t written = write(out->descriptor, next, (size_t)(end - next));
        if (written >= 0)
            next += written;
        else if (errno != EINTR)
            out->error = errno;
    }
}

void flush_output(struct output *out)
{
    if (out->divert) {
        out->divert(out);
        return;
    }
    write_out(out, out->buffer, out->at);
    out->at = out->buffer;
}

void make_room(struct output *out)
{
    char *excess = out->buffer + OUTPUT_BUFFER;
    size_t size = (size_t)(out->at - excess);

    if (out->divert) {
        out->divert(out);
        return;
    }
    write_out(out, out->buffer, excess);
    out->at = put_bytes(out->buffer, excess, size);
}

bool close_output(struct output *out)
{
    flush_output(out);
    free(out->buffer);
    if (out->descriptor != STDOUT_FILENO && close(out->descriptor) != 0 && !out->error)
        out->error = errno;
    if (out->error)
        complain("%s: %s", out->name, strerror(out->error));
    return !out->error;
}

void write_bytes(struct output *out, const void *bytes, size_t size)
{
    const char *next = bytes;

    if (size >= WORTH_A_CALL && !out->divert && !out->is_file) {
        flush_output(out);
        write_out(out, next, next + size);
        return;
    }
    if (size >= OUTPUT_BUFFER && !out->divert) {
        char *at = reserve(out);
        size_t head = (size_t)(out->buffer - at) % ALIGNMENT,
               middle = (size - head) / ALIGNMENT * ALIGNMENT;
        commit(out, put_bytes(at, next, head));
        flush_output(out);
        write_out(out, next + head, next + head + middle);
        next += head + middle;
        size -= head + middle;
    }
    for (size_t part; size > 0; size -= part, next += part) {
        char *at = reserve(out);
        size_t room = (size_t)(out->buffer + OUTPUT_BUFFER - at);
        part = size < room ? size : room;
        commit(out, put_bytes(at, next, part));
    }
}

void write_from_file(struct output *out, int descriptor, int64_t offset, size_t size)
{
    for (size_t part; size > 0 && !out->error; size -= part, offset += (int64_t)part) {
        char *at = reserve(out);
        part = MIN(size, (size_t)(out->buffer + OUTPUT_BUFFER + OUTPUT_ROOM - at));
        if (pread(descriptor, at, part, offset) == (ssize_t)part)
            commit(out, at + part);
        else
            out->error = EIO;
    }
}

void write_text(struct output *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

void write_format(struct output *out, const char *format, ...)
{
    va_list arguments;
    char *at = reserve(out);

    va_start(arguments, format);
    vsnprintf(at, OUTPUT_ROOM, format, arguments);
    va_end(arguments);
    commit(out, at + strlen(at));
}

void set_snippet(struct snippet *snippet, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(snippet->text, sizeof snippet->text, format, arguments);
    va_end(arguments);
    snippet->length = (uint8_t)strlen(snippet->text);
}

static char *put_sign(char *at, int64_t value, uint64_t *magnitude)
{
    *magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    return value < 0 ? put_char(at, '-') : at;
}

char *put_large(char *at, int64_t value)
{
    uint32_t groups[4];
    uint64_t rest;
    int count = 0;

    at = put_sign(at, value, &rest);
    if (rest >= 100000000 && rest <= UINT32_MAX) { /* as the tags of collectives are */
        uint32_t low = (uint32_t)rest % 100000000;
        at = put_below_10000(at, (uint32_t)rest / 100000000);
        return put_four_digits(put_four_digits(at, low / 10000), low % 10000);
    }
    for (; rest >= 10000; rest /= 10000)
        groups[count++] = (uint32_t)(rest % 10000);
    at = put_below_10000(at, (uint32_t)rest);
    while (count > 0)
        at = put_four_digits(at, groups[--count]);
    return at;
}

char *put_seconds(char *at, int64_t nanoseconds)
{
    uint64_t magnitude;

    at = put_sign(at, nanoseconds, &magnitude);
    at = put_char(put_integer(at, (int64_t)(magnitude / 1000000000)), '.');
    return put_nine_digits(at, (uint32_t)(magnitude % 1000000000));
}
