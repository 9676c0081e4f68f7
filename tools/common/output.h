/* Fast text output. A writer reserves room, fills it with the put functions, and commits. */
#ifndef CX_TOOLS_COMMON_OUTPUT_H
#define CX_TOOLS_COMMON_OUTPUT_H

#include <stdint.h>
#include <string.h>

/* A reservation has room for this much. */
enum { OUTPUT_ROOM = 4096, OUTPUT_BUFFER = 128 << 10 };

struct output {
    char *at, *buffer;
    int descriptor;
    bool is_file; /* and not a pipe or a device */
    int error;    /* the first errno; later output is dropped */
    const char *name;
    void (*divert)(struct output *out); /* flushes it, if there is no file */
};

/* Not cleared. It lies on a cache line, to which the kernel copies fastest. */
char *allocate_buffer(size_t size);

/* Both complain if they fail. A NULL path is standard output. `name` is for messages. */
bool open_output(struct output *out, const char *path, const char *name);
bool close_output(struct output *out);

/* Opens it on a descriptor. -1 is a failure with errno, which shows when it is closed. */
void adopt_output(struct output *out, int descriptor, const char *name);

/* For one that is never closed. A buffer has OUTPUT_BUFFER + OUTPUT_ROOM bytes, and `divert` sets
 * `at` and `buffer` to an empty one. */
void divert_output(struct output *out, char *buffer, void (*divert)(struct output *out));

void flush_output(struct output *out);

/* For a full buffer. */
void make_room(struct output *out);

static inline char *reserve(struct output *out)
{
    if (out->at >= out->buffer + OUTPUT_BUFFER)
        make_room(out);
    return out->at;
}

static inline void commit(struct output *out, char *end)
{
    out->at = end;
}

/* These need no reservation. A format must give less than OUTPUT_ROOM. */
void write_bytes(struct output *out, const void *bytes, size_t size);
void write_from_file(struct output *out, int descriptor, int64_t offset, size_t size);
void write_text(struct output *out, const char *text);
[[gnu::format(printf, 2, 3)]] void write_format(struct output *out, const char *format, ...);

/* Each put function gives the position after what it wrote, and may scribble a little beyond. */

static inline char *put_bytes(char *at, const char *bytes, size_t length)
{
    return (char *)memcpy(at, bytes, length) + length;
}

#define put_literal(at, literal) put_bytes(at, "" literal, sizeof(literal) - 1)

static inline char *put_char(char *at, char character)
{
    *at = character;
    return at + 1;
}

static inline void write_char(struct output *out, char character)
{
    commit(out, put_char(reserve(out), character));
}

/* A short text that is written often. Copying all of it is faster than copying its length. */
struct snippet {
    char text[63];
    uint8_t length;
};

[[gnu::format(printf, 2, 3)]] void set_snippet(struct snippet *snippet, const char *format, ...);

static inline char *put_snippet(char *at, const struct snippet *snippet)
{
    memcpy(at, snippet, sizeof *snippet);
    return at + snippet->length;
}

/* For one of up to 24 characters. */
static inline char *put_short_snippet(char *at, const struct snippet *snippet)
{
    memcpy(at, snippet, 24);
    return at + snippet->length;
}

/* "0000" to "9999". */
extern char four_digits[10000 + 1][4];

static inline char *put_four_digits(char *at, uint32_t value)
{
    return put_bytes(at, four_digits[value], 4);
}

static inline char *put_below_10000(char *at, uint32_t value)
{
    int zeros = (value < 10) + (value < 100) + (value < 1000);

    memcpy(at, (const char *)four_digits + 4 * (size_t)value + zeros, 4);
    return at + 4 - zeros;
}

char *put_large(char *at, int64_t value);

static inline char *put_integer(char *at, int64_t value)
{
    if ((uint64_t)value < 10000)
        return put_below_10000(at, (uint32_t)value);
    if ((uint64_t)value < 100000000)
        return put_four_digits(put_below_10000(at, (uint32_t)value / 10000),
                               (uint32_t)value % 10000);
    return put_large(at, value);
}

/* `value` is below 10^9. */
static inline char *put_nine_digits(char *at, uint32_t value)
{
    at = put_char(at, (char)('0' + value / 100000000));
    return put_four_digits(put_four_digits(at, value / 10000 % 10000), value % 10000);
}

/* Nanoseconds as seconds, exactly. */
char *put_seconds(char *at, int64_t nanoseconds);

#endif
