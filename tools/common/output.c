#include "tools/common/output.h"

#include "tools/common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

char four_digits[10000 + 1][4];

static void fill_digits(void)
{
    for (int value = 0; value < 10000; value++)
        for (int place = 3, rest = value; place >= 0; place--, rest /= 10)
            four_digits[value][place] = (char)('0' + rest % 10);
}

bool open_output(struct output *out, const char *path, const char *name)
{
    if (!four_digits[0][0])
        fill_digits();
    out->at = out->buffer;
    out->error = 0;
    out->name = path ? name : "standard output";
    out->descriptor =
        path ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666) : STDOUT_FILENO;
    if (out->descriptor < 0)
        complain("%s: %s", out->name, strerror(errno));
    return out->descriptor >= 0;
}

void flush_output(struct output *out)
{
    for (const char *next = out->buffer; next < out->at && !out->error;) {
        ssize_t written = write(out->descriptor, next, (size_t)(out->at - next));
        if (written >= 0)
            next += written;
        else if (errno != EINTR)
            out->error = errno;
    }
    out->at = out->buffer;
}

bool close_output(struct output *out)
{
    flush_output(out);
    if (out->descriptor != STDOUT_FILENO && close(out->descriptor) != 0 && !out->error)
        out->error = errno;
    if (out->error)
        complain("%s: %s", out->name, strerror(out->error));
    return !out->error;
}

void write_text(struct output *out, const char *text)
{
    for (size_t left = strlen(text), part; left > 0; left -= part, text += part) {
        part = left < OUTPUT_ROOM ? left : OUTPUT_ROOM;
        commit(out, put_bytes(reserve(out), text, part));
    }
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
