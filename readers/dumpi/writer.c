/* Writing rank files. The same calls always give the same bytes: there is no date or user in them.
 */
#include "job/type-sizes.h"
#include "readers/dumpi/wire.h"

#include <cortex/dumpi-writer.h>

#include <errno.h>
#include <limits.h>

/* No record has as many bytes outside its arrays as the room that is kept. */
enum { BUFFER_SIZE = 128 << 10, ROOM = 256 };

struct cortex_dumpi_writer {
    FILE *file;
    int error; /* the first errno */
    int64_t flushed;
    uint8_t *at;
    bool biased;
    int32_t cpu_bias, wall_bias;
    dumpi_footer counts;
    char path[PATH_MAX], host[256];
    uint8_t buffer[BUFFER_SIZE + ROOM];
};

typedef cortex_dumpi_writer writer;

static int64_t offset(const writer *out)
{
    return out->flushed + (out->at - out->buffer);
}

/* Whole buffers are written much faster than others, as they fill whole pages. */
static void flush(writer *out, size_t size)
{
    size_t excess = (size_t)(out->at - out->buffer) - size;

    if (fwrite(out->buffer, 1, size, out->file) != size && !out->error)
        out->error = errno;
    out->flushed += (int64_t)size;
    memmove(out->buffer, out->buffer + size, excess);
    out->at = out->buffer + excess;
}

static inline void make_room(writer *out)
{
    if (out->at >= out->buffer + BUFFER_SIZE)
        flush(out, BUFFER_SIZE);
}

/* The low `size` bytes, most significant first. */
static inline void put(writer *out, uint64_t value, size_t size)
{
    value = htobe64(value << (64 - 8 * size));
    uint8_t *at = out->at;
    memcpy(at, &value, sizeof value);
    out->at = at + size;
}

#define put_u8(out, value) put(out, (uint64_t)(value), 1)
#define put_i16(out, value) put(out, (uint64_t)(value), 2)
#define put_i32(out, value) put(out, (uint64_t)(value), 4)
#define put_i64(out, value) put(out, (uint64_t)(value), 8)

#define PUT_ARRAY(name, type, put_element)                       \
    static void name(writer *out, const type *values, int count) \
    {                                                            \
        count = values && count > 0 ? count : 0;                 \
        put_i32(out, count);                                     \
        for (int i = 0; i < count; i++) {                        \
            put_element(out, values[i]);                         \
            make_room(out);                                      \
        }                                                        \
    }

static void put_text(writer *out, const char *text, size_t length_size)
{
    put(out, text ? strlen(text) : 0, length_size);
    for (; text && *text; text++) {
        put_u8(out, *text);
        make_room(out);
    }
}

static void put_string(writer *out, const char *text)
{
    put_text(out, text, 4);
}

static void put_status(writer *out, dumpi_status status)
{
    put_i32(out, status.bytes);
    put_i32(out, status.source);
    put_u8(out, status.cancelled);
    put_u8(out, status.error);
    put_i32(out, status.tag);
}

typedef char *string, **string_list;
typedef int *range;

PUT_ARRAY(put_u8s, int16_t, put_u8)
PUT_ARRAY(put_i16s, int16_t, put_i16)
PUT_ARRAY(put_i32s, int, put_i32)
PUT_ARRAY(put_strings, string, put_string)
PUT_ARRAY(put_statuses, dumpi_status, put_status)

static void put_range(writer *out, const int *triple)
{
    put_i32s(out, triple, 3);
}

static void put_string_list(writer *out, char *const *list)
{
    int count = 0;

    while (list && list[count])
        count++;
    put_strings(out, list, count);
}

PUT_ARRAY(put_ranges, range, put_range)
PUT_ARRAY(put_string_lists, string_list, put_string_list)

static void put_magic(writer *out)
{
    put_i64(out, cx_i64((const uint8_t *)CX_DUMPI_MAGIC));
}

/* The body starts with the biases, which the first record decides. */
static void put_biases(writer *out, const dumpi_time *cpu, const dumpi_time *wall)
{
    enum { MARGIN = 10 }; /* for threads whose calls started earlier */

    out->biased = true;
    out->cpu_bias = cpu && cpu->start.sec > MARGIN ? cpu->start.sec - MARGIN : 0;
    out->wall_bias = wall && wall->start.sec > MARGIN ? wall->start.sec - MARGIN : 0;
    put_i32(out, out->cpu_bias);
    put_i32(out, out->wall_bias);
}

static inline void put_clock(writer *out, dumpi_clock clock, int32_t bias)
{
    put(out, (uint64_t)((uint32_t)clock.sec - (uint32_t)bias) << 32 | (uint32_t)clock.nsec, 6);
}

void cortex_dumpi_write(cortex_dumpi_writer *out, dumpi_function function, const void *arguments,
                        uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall)
{
    make_room(out);
    if (!out->biased)
        put_biases(out, cpu, wall);
    put_i16(out, function);
    put_u8(out,
           CX_HAS_STATUSES | CX_HAS_THREAD | (cpu ? CX_HAS_CPU : 0) | (wall ? CX_HAS_WALL : 0));
    put_i16(out, thread);
    if (cpu) {
        put_clock(out, cpu->start, out->cpu_bias);
        put_clock(out, cpu->stop, out->cpu_bias);
    }
    if (wall) {
        put_clock(out, wall->start, out->wall_bias);
        put_clock(out, wall->stop, out->wall_bias);
    }
    switch (function) {
#include "readers/dumpi/encode.inc"
    default:
        out->error = EINVAL;
    }
    if ((unsigned)function < DUMPI_ALL_FUNCTIONS) {
        out->counts.call_count[function]++;
        out->counts.call_count[DUMPI_ALL_FUNCTIONS]++;
    }
}

static void put_header(writer *out)
{
    put(out, CX_DUMPI_VERSION(CX_DUMPI_NEWEST, 0, 0), 3);
    put_i64(out, 0);
    put_text(out, out->host, 2);
    put_text(out, "cortex", 2);
    put_i32s(out, nullptr, 0);
    put_i32s(out, nullptr, 0);
}

static void put_counts(writer *out, const uint32_t *counts)
{
    for (int i = 0; i <= DUMPI_ALL_FUNCTIONS; i++) {
        put_i32(out, counts[i]);
        make_room(out);
    }
}

static void put_trailer(writer *out)
{
    int64_t sections[CX_SECTIONS] = {[CX_BODY] = CX_DUMPI_MAGIC_SIZE};

    make_room(out);
    put_i16(out, DUMPI_END_OF_STREAM);
    sections[CX_HEADER] = offset(out);
    put_header(out);
    sections[CX_FOOTER] = offset(out);
    put_i64(out, CX_DUMPI_FOOTER_MAGIC);
    put_counts(out, out->counts.call_count);
    put_counts(out, out->counts.ignored_count);
    sections[CX_COUNTER_LABELS] = offset(out);
    put_i32(out, 0);
    sections[CX_TYPE_SIZES] = offset(out);
    put_i32(out, DUMPI_FIRST_USER_DATATYPE);
    for (int type = 0; type < DUMPI_FIRST_USER_DATATYPE; type++) {
        put_i32(out, cx_predefined_types[type].size);
        make_room(out);
    }
    sections[CX_FUNCTION_LABELS] = offset(out);
    put_i32(out, 0);
    put_magic(out);
    for (int section = 0; section < CX_SECTIONS; section++)
        put_i64(out, sections[section]);
}

static int failure(const char *path, int error)
{
    cortex_log(CORTEX_LOG_ERROR, "%s: %s", path, strerror(error));
    return -1;
}

cortex_dumpi_writer *cortex_dumpi_create(const char *prefix, int rank, const char *host)
{
    writer *out = malloc(sizeof *out);

    if (!out) {
        failure(prefix, ENOMEM);
        return nullptr;
    }
    memset(out, 0, offsetof(writer, buffer));
    errno = ENAMETOOLONG;
    if (snprintf(out->path, sizeof out->path, "%s-%04d.bin", prefix, rank) < PATH_MAX)
        out->file = fopen(out->path, "wbe");
    if (!out->file) {
        failure(out->path, errno);
        free(out);
        return nullptr;
    }
    snprintf(out->host, sizeof out->host, "%s", host ? host : "");
    setvbuf(out->file, nullptr, _IONBF, 0);
    out->at = out->buffer;
    put_magic(out);
    return out;
}

int cortex_dumpi_finish(cortex_dumpi_writer *out)
{
    if (!out->biased)
        put_biases(out, nullptr, nullptr);
    put_trailer(out);
    flush(out, (size_t)(out->at - out->buffer));
    if (fclose(out->file) != 0 && !out->error)
        out->error = errno;
    int result = out->error ? failure(out->path, out->error) : 0;
    if (out->error)
        remove(out->path);
    free(out);
    return result;
}

int cortex_dumpi_write_meta(const char *prefix, int world_size)
{
    const char *slash = strrchr(prefix, '/');
    char path[PATH_MAX];

    if (snprintf(path, sizeof path, "%s.meta", prefix) >= PATH_MAX)
        return failure(prefix, ENAMETOOLONG);
    FILE *file = fopen(path, "we");
    if (!file)
        return failure(path, errno);
    fprintf(file,
            "hostname=cortex\nnumprocs=%d\nusername=cortex\nstartime=0\nfileprefix=%s\n"
            "version=%d\nsubversion=0\nsubsubversion=0\n",
            world_size, slash ? slash + 1 : prefix, CX_DUMPI_NEWEST);
    if (fclose(file) == 0)
        return 0;
    int error = errno;
    remove(path);
    return failure(path, error);
}
