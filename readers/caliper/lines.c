#include "readers/caliper/lines.h"

#include "readers/caliper/pieces.h"
#include "stream/gzip.h"
#include "support/text.h"

#include <errno.h>

/* A program may hold many files open, so their own batches are short. */
enum { LONGEST_RECORD = 256 << 20, RECORDS_AT_ONCE = 32 };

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

    lines->mishap = cause != nullptr;
    if (lines->ending == '\0' && memchr(at, '\n', (size_t)(end - at)))
        lines->ending = '\n';
    for (; lines->ending != '\n' && (at = memchr(at, '\r', (size_t)(end - at))); *at = '\n')
        lines->ending = '\r';
    return cause;
}

const char *cx_cali_lines_open(struct cx_cali_lines *lines, const char *path, int64_t earlier_size)
{
    *lines = (struct cx_cali_lines){.number = 1};
    errno = 0;

    const char *cause = open_whole(&lines->input, path);
    if (!cause && lines->input.size < earlier_size)
        cause = cx_file_shrank;
    lines->mishap = cause && (cause == cx_file_shrank || errno == ENOMEM);
    return cause;
}

void cx_cali_lines_close(struct cx_cali_lines *lines)
{
    cx_cali_end_pieces(lines->pieces);
    cx_input_close(&lines->input);
    cx_cali_batch_free(&lines->own);
}

static bool parse_buffered(struct cx_cali_lines *lines)
{
    struct cx_input *input = &lines->input;

    cx_cali_parse(&lines->own, (char *)input->at, (char *)input->end, RECORDS_AT_ONCE);
    input->at += lines->own.size;
    lines->batch = &lines->own;
    return lines->own.size > 0 || lines->own.fault;
}

/* The next piece that the buffer can be filled up to, or NULL. */
static const struct cx_cali_piece *coming_piece(struct cx_cali_lines *lines, size_t wanted)
{
    if (lines->threads > 1 && lines->ending == '\n') {
        lines->pieces = cx_cali_start_pieces(&lines->input, lines->own.padded, lines->threads);
        lines->threads = 1;
    }
    return lines->pieces ? cx_cali_piece_from(lines->pieces, lines->offset + (int64_t)wanted)
                         : nullptr;
}

/* The buffer has no whole record. Takes a piece that threads have parsed, or reads on. */
static const char *get_more(struct cx_cali_lines *lines)
{
    struct cx_input *input = &lines->input;
    size_t held = (size_t)(input->end - input->at);

    if (held >= LONGEST_RECORD)
        return "the record is longer than the limit of 256 MiB";
    const struct cx_cali_piece *piece = coming_piece(lines, 2 * held);
    if (piece && piece->start == lines->offset) {
        if (piece->assumes_padded == lines->own.padded) {
            lines->batch = &piece->batch;
            lines->own.padded = piece->batch.padded;
            cx_input_select(input, piece->start + piece->batch.size, input->size);
            return nullptr;
        }
        piece = coming_piece(lines, 1);
    }
    input->limit = piece ? piece->start : input->size;
    return fill(lines, 2 * held);
}

static const char *end_of_file(const struct cx_input *input)
{
    return input->cut || strspn((const char *)input->at, " \t") < (size_t)(input->end - input->at)
               ? "the file is cut off inside this record, or has lost its last newline"
               : nullptr;
}

const char *cx_cali_next_batch(struct cx_cali_lines *lines)
{
    lines->line = (struct cx_cali_line){.kind = CX_CALI_END};
    do {
        if (lines->batch) {
            lines->offset += lines->batch->size;
            lines->number += lines->batch->line_count;
        }
        const char *cause = lines->own.fault;
        lines->mishap = cause == cx_cali_no_memory;
        if (!cause && !parse_buffered(lines)) {
            if (lines->input.next == lines->input.size)
                return end_of_file(&lines->input);
            cause = get_more(lines);
        }
        if (cause)
            return cause;
    } while (lines->batch->lines.count == 0);

    const struct cx_cali_batch *batch = lines->batch;
    lines->line = batch->lines.items[0];
    lines->next = batch->lines.items + 1;
    lines->end = batch->lines.items + batch->lines.count;
    lines->refs = batch->refs.items;
    lines->attrs = batch->attrs.items;
    lines->data = batch->data.items;
    return nullptr;
}

static bool starts(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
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
                     (starts(start, "id=") || starts(start, "attr=") || starts(start, "data="))));
}

/* Snapshots are written with few letters, so most buffers lack one, which is quickest to tell. */
static bool has_text(const struct cx_input *input, const char *text)
{
    size_t size = (size_t)(input->end - input->at);

    for (const char *letter = text; *letter; letter++)
        if (!memchr(input->at, *letter, size))
            return false;
    return memmem(input->at, size, text, strlen(text)) != nullptr;
}

bool cx_cali_mentions(const char *path, const char *text, const char **cause)
{
    struct cx_input input;
    size_t length = strlen(text);
    bool found = false;

    for (*cause = open_whole(&input, path); !*cause && !(*cause = cx_input_fill(&input, 0));) {
        found = has_text(&input, text);
        if (found || input.next == input.limit)
            break;
        input.at = input.end - length;
    }
    cx_input_close(&input);
    return found;
}
