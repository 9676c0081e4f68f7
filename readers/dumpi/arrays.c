#include "readers/dumpi/arrays.h"

#include "readers/dumpi/sections.h"
#include "support/text.h"

static const uint8_t *past_end(const dumpi_profile *in)
{
    return in->input.end + 1;
}

static const uint8_t *damaged(dumpi_profile *in, const char *how)
{
    in->damage = how;
    return past_end(in);
}

static inline bool is_buffered(dumpi_profile *in, const uint8_t *at, size_t size)
{
    if (at > in->input.end)
        return false;
    if (size <= (size_t)(in->input.end - at))
        return true;
    in->wanted = (size_t)(at - in->input.at) + size;
    return false;
}

/* Reads a count, and makes sure that as many elements of at least `width` bytes follow it. */
static inline bool take_count(dumpi_profile *in, const uint8_t **at, size_t width, int *count)
{
    if (!is_buffered(in, *at, 4))
        return false;
    *count = cx_i32(*at);
    *at += 4;
    if (*count < 0)
        in->damage = "an array has a negative length";
    return *count >= 0 && is_buffered(in, *at, (size_t)*count * width);
}

static inline bool take_length(dumpi_profile *in, const uint8_t **at, size_t width, int *count,
                               int *length, bool known)
{
    if (!take_count(in, at, width, count))
        return false;
    if (known && *length != 0 && *count != 0 && *count != *length) {
        in->damage = "its arrays differ in length";
        return false;
    }
    if (!known || *count != 0)
        *length = *count;
    return true;
}

static inline void *allocate(dumpi_profile *in, size_t count, size_t size)
{
    void *memory = cx_arena_take(&in->arrays, count * size);

    if (!memory)
        in->damage = "out of memory";
    return memory;
}

/* NULL also for an array that is empty, or that nobody will read. */
static inline void *allocate_if_read(dumpi_profile *in, int count, size_t size)
{
    return count == 0 || in->reader.unread[in->call.function] ? nullptr
                                                              : allocate(in, (size_t)count, size);
}

#define TAKE_INTEGERS(name, type, width, decode)                                               \
    const uint8_t *name(dumpi_profile *in, const uint8_t *at, typeof(type) **out, int *length, \
                        bool known)                                                            \
    {                                                                                          \
        int count;                                                                             \
        if (!take_length(in, &at, width, &count, length, known))                               \
            return past_end(in);                                                               \
        typeof(type) *values = *out = allocate_if_read(in, count, sizeof(type));               \
        for (size_t i = 0; values && i < (size_t)count; i++)                                   \
            values[i] = decode(at + i * (width));                                              \
        return in->damage ? past_end(in) : at + (size_t)count * (width);                       \
    }

TAKE_INTEGERS(cx_take_u8s, int16_t, 1, cx_u8)
TAKE_INTEGERS(cx_take_i16s, int16_t, 2, cx_i16)
TAKE_INTEGERS(cx_take_i32s, int, 4, cx_i32)

const uint8_t *cx_take_first_i32(dumpi_profile *in, const uint8_t *at, int **out, int length)
{
    size_t count = length > 0 ? (size_t)length : 1;
    int *values = *out = is_buffered(in, at, 4) ? allocate(in, count, sizeof(int)) : nullptr;

    if (!values)
        return past_end(in);
    memset(values, 0, count * sizeof *values);
    values[0] = cx_i32(at);
    return at + 4;
}

const uint8_t *cx_take_ranges(dumpi_profile *in, const uint8_t *at, int ***out, int *length,
                              bool known)
{
    int count, parts = 3;

    if (!take_length(in, &at, 4, &count, length, known))
        return past_end(in);
    int **ranges = *out = allocate(in, (size_t)count, sizeof(int *));
    for (int i = 0; ranges && i < count && at <= in->input.end; i++) {
        at = cx_take_i32s(in, at, &ranges[i], &parts, false);
        if (parts != 3)
            return damaged(in, "a range is not a triple");
    }
    if (count == 0 || in->reader.unread[in->call.function])
        *out = nullptr;
    return ranges ? at : past_end(in);
}

const uint8_t *cx_take_string(dumpi_profile *in, const uint8_t *at, char **out)
{
    int length;
    char *text = *out =
        take_count(in, &at, 1, &length) ? allocate(in, (size_t)length + 1, 1) : nullptr;

    if (!text)
        return past_end(in);
    memcpy(text, at, (size_t)length);
    text[length] = '\0';
    return at + length;
}

static const uint8_t *take_strings(dumpi_profile *in, const uint8_t *at, char ***out, int *length,
                                   bool known)
{
    int count;
    char **strings = *out = take_length(in, &at, 4, &count, length, known)
                                ? allocate(in, (size_t)count + 1, sizeof(char *))
                                : nullptr;

    if (!strings)
        return past_end(in);
    for (int i = 0; i < count && at <= in->input.end; i++)
        at = cx_take_string(in, at, &strings[i]);
    strings[count] = nullptr;
    return at;
}

/* Like every empty array it is NULL, since a later one may still raise the length they share. */
const uint8_t *cx_take_strings(dumpi_profile *in, const uint8_t *at, char ***out, int *length,
                               bool known)
{
    at = take_strings(in, at, out, length, known);
    if (at <= in->input.end && !**out)
        *out = nullptr;
    return at;
}

const uint8_t *cx_take_string_list(dumpi_profile *in, const uint8_t *at, char ***out)
{
    int length = 0;
    return take_strings(in, at, out, &length, false);
}

const uint8_t *cx_take_string_lists(dumpi_profile *in, const uint8_t *at, char ****out, int *length,
                                    bool known)
{
    int count;
    char ***lists = *out = take_length(in, &at, 4, &count, length, known)
                               ? allocate(in, (size_t)count, sizeof(char **))
                               : nullptr;

    if (!lists)
        return past_end(in);
    for (int i = 0; i < count && at <= in->input.end; i++)
        at = cx_take_string_list(in, at, &lists[i]);
    if (count == 0)
        *out = nullptr;
    return at;
}

const uint8_t *cx_take_statuses(dumpi_profile *in, const uint8_t *at, dumpi_status **out,
                                int expected)
{
    bool tagged = in->version >= CX_DUMPI_VERSION(0, 6, 3);
    size_t width = tagged ? 14 : 10;
    int count;

    *out = nullptr;
    if (!(in->mask & CX_HAS_STATUSES))
        return at;
    if (!take_count(in, &at, width, &count))
        return past_end(in);
    if (count == 0)
        return at;
    dumpi_status *statuses = *out =
        allocate_if_read(in, count > expected ? count : expected, sizeof *statuses);
    for (int i = 0; statuses && i < count; i++) {
        const uint8_t *stored = at + (size_t)i * width;
        statuses[i] = (dumpi_status){.bytes = cx_i32(stored),
                                     .source = cx_i32(stored + 4),
                                     .cancelled = (int8_t)stored[8],
                                     .error = (int8_t)stored[9],
                                     .tag = tagged ? cx_i32(stored + 10) : DUMPI_ANY_TAG};
    }
    for (int i = count; statuses && i < expected; i++)
        statuses[i] = (dumpi_status){};
    return in->damage ? past_end(in) : at + (size_t)count * width;
}

const uint8_t *cx_take_counters(dumpi_profile *in, const uint8_t *at)
{
    int count = *at++, named;

    if (!is_buffered(in, at, 16 * (size_t)count))
        return past_end(in);
    if (count > DUMPI_MAX_PERFCTRS)
        return damaged(in, "it has more than 128 counters");
    if (!in->counters) {
        in->counters = calloc(1, sizeof *in->counters);
        if (!in->counters)
            return damaged(in, "out of memory");
        /* Without their names the values are still worth having. */
        cx_text_free(
            cx_dumpi_counter_labels(in, &named, in->counters->counter_tag, DUMPI_MAX_PERFCTRS));
    }
    in->counters->count = count;
    for (int i = 0; i < count; i++, at += 16) {
        in->counters->invalue[i] = cx_i64(at);
        in->counters->outvalue[i] = cx_i64(at + 8);
    }
    in->call.perf = in->counters;
    return at;
}
