#include "readers/caliper/lines.h"

#include "readers/caliper/numbers.h"
#include "stream/gzip.h"
#include "support/text.h"

#include <errno.h>

enum { LONGEST_RECORD = 256 << 20 };

static const char no_memory[] = "out of memory";

static const char *open_whole(struct cx_input *input, const char *path)
{
    const char *cause = cx_input_load(input, path);

    cx_input_select(input, 0, input->size);
    return cause;
}

/* Where lines end in CR alone, it becomes LF. In other files it may be part of a value. */
static const char *fill(struct cx_cali_lines *lines, size_t wanted)
{
    const char *cause = cx_input_fill(&lines->input, wanted);
    char *at = (char *)lines->input.at, *end = (char *)lines->input.end;

    lines->mishap = cause != NULL;
    if (lines->ending == '\0' && memchr(at, '\n', (size_t)(end - at)))
        lines->ending = '\n';
    for (; lines->ending != '\n' && (at = memchr(at, '\r', (size_t)(end - at))); *at = '\n')
        lines->ending = '\r';
    return cause;
}

const char *cx_cali_lines_open(struct cx_cali_lines *lines, const char *path, int64_t earlier_size)
{
    *lines = (struct cx_cali_lines){.next_number = 1};
    errno = 0;

    const char *cause = open_whole(&lines->input, path);
    if (!cause && lines->input.size < earlier_size)
        cause = cx_file_shrank;
    lines->mishap = cause && (cause == cx_file_shrank || errno == ENOMEM);
    return cause;
}

void cx_cali_lines_close(struct cx_cali_lines *lines)
{
    cx_input_close(&lines->input);
    free(lines->id.items);
    free(lines->parent.items);
    free(lines->ref.items);
    free(lines->attr.items);
    free(lines->data.items);
}

static bool is_escaped(const char *start, const char *byte)
{
    const char *first = byte;

    while (first > start && first[-1] == '\\')
        first--;
    return (byte - first) % 2;
}

/* Takes a record out of the buffer and ends it with a NUL, or gives NULL if none is whole. Writers
 * before 2.11 put a backslash and a real newline inside values. */
static char *take_record(struct cx_cali_lines *lines, char **end)
{
    char *start = (char *)lines->input.at, *limit = (char *)lines->input.end;
    int64_t count = 1;

    for (char *at = start; (at = memchr(at, '\n', (size_t)(limit - at))); at++, count++) {
        *end = at - (at > start && at[-1] == '\r');
        if (is_escaped(start, *end))
            continue;
        **end = '\0';
        lines->input.at = (const uint8_t *)at + 1;
        lines->next_number += count;
        return start;
    }
    return NULL;
}

/* The parsers stop at the byte after their field, or give NULL and a cause. */

static inline char *parse_ids(char *at, struct cx_cali_ids *ids, const char **cause)
{
    while (*at == '=') {
        uint64_t id = 0;
        size_t length = cx_cali_digits(++at, &id);
        if (length == 0 || !CX_APPEND(*ids, id)) {
            *cause = length ? no_memory : "an id is not a number of 64 bits";
            return NULL;
        }
        at += length;
    }
    return at;
}

static const bool is_special[256] = {['\0'] = true, [','] = true, ['='] = true, ['\\'] = true};

/* Undoes a value's escapes in place. `*end` is where the value then ends. */
static inline char *unescape(char *at, char **end)
{
    while (!is_special[(unsigned char)*at])
        at++;
    char *to = at;
    while (*at == '\\' && at[1]) {
        at += at[1] == '\r' && at[2] == '\n' ? 2 : 1;
        *to++ = (char)(*at == 'n' ? '\n' : *at);
        for (at++; !is_special[(unsigned char)*at];)
            *to++ = *at++;
    }
    *end = to;
    return at;
}

/* A value's NUL may replace the separator after it, so the last one goes to `*separator`. */
static char *parse_data(struct cx_cali_lines *lines, char *at, char *separator)
{
    for (*separator = *at; *separator == '=';) {
        char *end;
        if (!CX_APPEND(lines->data, at + 1))
            return NULL;
        at = unescape(at + 1, &end);
        *separator = *at;
        *end = '\0';
    }
    return at;
}

/* The input's slack makes it safe to compare past the end of a record. */
#define STARTS(at, literal) (memcmp(at, literal, sizeof(literal) - 1) == 0)
#define SKIP(at, literal) (STARTS(at, literal) && ((at) += sizeof(literal) - 1))
#define SKIP_KEY(at, key) (STARTS(at, key "=") && ((at) += sizeof(key) - 1))

static char *skip_field(char *at)
{
    char *end;

    for (at = unescape(at, &end); *at == '=';)
        at = unescape(at + 1, &end);
    return at;
}

static const char *parse(struct cx_cali_lines *lines, char *at, const char *end)
{
    const char *cause = no_memory;

    lines->id.count = lines->parent.count = lines->ref.count = 0;
    lines->attr.count = lines->data.count = 0;
    for (char separator = ','; separator == ','; at++) {
        if (SKIP_KEY(at, "data")) {
            at = parse_data(lines, at, &separator);
            if (!at)
                return no_memory;
            continue;
        }
        if (SKIP(at, "__rec=ctx"))
            lines->kind = CX_CALI_SNAPSHOT;
        else if (SKIP_KEY(at, "ref"))
            at = parse_ids(at, &lines->ref, &cause);
        else if (SKIP_KEY(at, "attr"))
            at = parse_ids(at, &lines->attr, &cause);
        else if (SKIP(at, "__rec=node"))
            lines->kind = CX_CALI_NODE;
        else if (SKIP_KEY(at, "id"))
            at = parse_ids(at, &lines->id, &cause);
        else if (SKIP_KEY(at, "parent"))
            at = parse_ids(at, &lines->parent, &cause);
        else if (SKIP(at, "__rec=globals"))
            lines->kind = CX_CALI_GLOBALS;
        else
            at = skip_field(at);
        if (!at)
            return cause;
        separator = *at;
    }
    if (at - 1 != end)
        return "a field has stray bytes";
    if (lines->kind == CX_CALI_END)
        return "the line is no node, ctx or globals record";
    return lines->attr.count == lines->data.count ? NULL : "attr and data differ in length";
}

/* Caliper writes no blanks around a record, but a value may end in them. So they are cut off only
 * once they have been seen after an id, as the first record ends with one. */
static char *trim(struct cx_cali_lines *lines, char *start, char **end)
{
    char *last = *end;

    start += cx_byte_order_mark(start);
    start += strspn(start, " \t");
    while (last > start && (last[-1] == ' ' || last[-1] == '\t'))
        last--;
    const char *comma = memrchr(start, ',', (size_t)(last - start));
    lines->padded |= last < *end && comma && !is_escaped(start, comma) && !STARTS(comma, ",data=");
    if (lines->padded && !is_escaped(start, last))
        *(*end = last) = '\0';
    return start;
}

const char *cx_cali_next_line(struct cx_cali_lines *lines)
{
    struct cx_input *input = &lines->input;

    lines->kind = CX_CALI_END;
    for (;;) {
        lines->number = lines->next_number;
        lines->offset = cx_input_offset(input);
        char *end, *start = take_record(lines, &end);
        if (start && (*start != '_' || end[-1] == ' ' || end[-1] == '\t'))
            start = trim(lines, start, &end);
        if (start && start < end) {
            const char *fault = parse(lines, start, end);
            lines->mishap = fault == no_memory;
            return fault;
        }
        if (start)
            continue;
        size_t held = (size_t)(input->end - input->at);
        if (input->next == input->limit)
            return input->cut || strspn((const char *)input->at, " \t") < held
                       ? "the file is cut off inside this record, or has lost its last newline"
                       : NULL;
        if (held >= LONGEST_RECORD)
            return "the record is longer than the limit of 256 MiB";
        const char *cause = fill(lines, 2 * held);
        if (cause)
            return cause;
    }
}

bool cx_cali_recognise(const char *path)
{
    char text[8 << 10];

    cx_peek(path, text, sizeof text);
    const char *start = text + cx_byte_order_mark(text);
    start += strspn(start, " \t\r\n");
    const char *mark = strstr(start, "__rec=");
    return mark && (mark == start ||
                    (mark < start + strcspn(start, "\r\n") &&
                     (STARTS(start, "id=") || STARTS(start, "attr=") || STARTS(start, "data="))));
}

bool cx_cali_mentions(const char *path, const char *text, const char **cause)
{
    struct cx_input input;
    size_t length = strlen(text);
    bool found = false;

    for (*cause = open_whole(&input, path); !*cause && !(*cause = cx_input_fill(&input, 0));) {
        found = memmem(input.at, (size_t)(input.end - input.at), text, length) != NULL;
        if (found || input.next == input.limit)
            break;
        input.at = input.end - length;
    }
    cx_input_close(&input);
    return found;
}
