#include "tools/profile/sheet.h"

#include "tools/common/quoting.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { DEEPEST_INDENT = 60, FEW_SPACES = 32 };

static void begin_member(const struct sheet *sheet)
{
    write_char(sheet->out, sheet->next > 0 ? ',' : '{');
    write_json_string(sheet->out, sheet->columns[sheet->next].name); /* it may be a metric's */
    write_char(sheet->out, ':');
}

/* Gives the column's width, or 0 if the cell is not to be written. */
static inline int begin_cell(struct sheet *sheet)
{
    if (sheet->style == TEXT) {
        int width = sheet->columns[sheet->next].width;
        if (width && sheet->row_begun)
            commit(sheet->out, put_literal(reserve(sheet->out), "  "));
        sheet->row_begun |= width != 0;
        return width;
    }
    if (sheet->style == JSONL)
        begin_member(sheet);
    else if (sheet->next > 0)
        write_char(sheet->out, '\t');
    return 1;
}

static inline void end_cell(struct sheet *sheet)
{
    if (++sheet->next < sheet->count)
        return;
    char *at = reserve(sheet->out);
    commit(sheet->out, put_char(sheet->style == JSONL ? put_char(at, '}') : at, '\n'));
    sheet->next = 0;
    sheet->row_begun = false;
}

static inline void write_spaces(struct output *out, int count)
{
    if (count <= 0)
        return;
    char *at = reserve(out);
    if (count <= FEW_SPACES)
        memset(at, ' ', FEW_SPACES); /* a fixed size takes no call */
    else
        memset(at, ' ', (size_t)MIN(count, OUTPUT_ROOM));
    commit(out, at + MIN(count, OUTPUT_ROOM));
}

static void pad(struct output *out, int width, const char *text)
{
    for (; width > 0 && *text; text++)
        width -= (*text & 0xc0) != 0x80;
    write_spaces(out, width);
}

static inline int count_digits(int64_t value)
{
    int count = 1;

    for (; value >= 10 || value <= -10; value /= 10)
        count++;
    return count;
}

static inline void write_aligned_integer(struct output *out, int width, int64_t value)
{
    int length = (value < 0) + count_digits(value);

    write_spaces(out, width - length);
    commit(out, put_integer(reserve(out), value));
    write_spaces(out, -width - length);
}

void indented_cell(struct sheet *sheet, int depth, const char *text)
{
    int width = begin_cell(sheet);

    if (sheet->style == JSONL) {
        write_json_string(sheet->out, text);
    } else if (sheet->style == TSV) {
        write_tsv_text(sheet->out, text);
    } else if (width) {
        write_spaces(sheet->out, 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT));
        if (depth > DEEPEST_INDENT)
            write_format(sheet->out, "[%d] ", depth);
        pad(sheet->out, width, text);
        write_printable(sheet->out, text);
        pad(sheet->out, width == TO_THE_END ? 0 : -width, text);
    }
    end_cell(sheet);
}

void text_cell(struct sheet *sheet, const char *text)
{
    indented_cell(sheet, 0, text);
}

void integer_cell(struct sheet *sheet, int64_t value)
{
    int width = begin_cell(sheet);

    if (sheet->style != TEXT)
        commit(sheet->out, put_integer(reserve(sheet->out), value));
    else if (width)
        write_aligned_integer(sheet->out, width, value);
    end_cell(sheet);
}

void seconds_cell(struct sheet *sheet, int64_t nanoseconds)
{
    int width = begin_cell(sheet);

    if (sheet->style == TEXT)
        write_spaces(sheet->out, width - (nanoseconds < 0) -
                                     count_digits(nanoseconds / 1000000000) -
                                     (int)strlen(".123456789"));
    commit(sheet->out, put_seconds(reserve(sheet->out), nanoseconds));
    end_cell(sheet);
}

/* As "%*.6g" does, which is slow. It is left the exponents, and the values that are near a tie. */
static void write_six_digits(struct output *out, int width, double value)
{
    static const double powers[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    int decimals = 0;

    while (decimals < 9 && value * powers[decimals] < 1e5)
        decimals++;
    double scaled = value * powers[decimals];
    if (width < 0 || scaled < 1e5 || scaled > 999999 || fabs(scaled - floor(scaled) - 0.5) < 1e-6) {
        write_format(out, "%*.6g", width, value);
        return;
    }
    char text[32],
        *end = put_seconds(text, (int64_t)(scaled + 0.5) * (int64_t)powers[9 - decimals]);
    while (end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    write_spaces(out, width - (int)(end - text));
    commit(out, put_bytes(reserve(out), text, (size_t)(end - text)));
}

static void write_nothing(struct sheet *sheet, int width)
{
    write_spaces(sheet->out, width - 1);
    if (width)
        write_text(sheet->out, sheet->style == JSONL ? "null" : "-");
    write_spaces(sheet->out, -width - 1);
}

void real_cell(struct sheet *sheet, double value)
{
    int width = begin_cell(sheet);

    if (isnan(value) || (sheet->style == JSONL && isinf(value)))
        write_nothing(sheet, width);
    else if (sheet->style != TEXT)
        write_real(sheet->out, value);
    else if (width && fabs(value) < 1e12 && value == floor(value))
        write_aligned_integer(sheet->out, width, (int64_t)value);
    else if (width)
        write_six_digits(sheet->out, width, value);
    end_cell(sheet);
}

void id_cell(struct sheet *sheet, int64_t id)
{
    if (id < 0)
        real_cell(sheet, NAN);
    else
        integer_cell(sheet, id);
}

struct sheet begin_sheet(struct output *out, enum style style, const struct column *columns)
{
    struct sheet sheet = {.out = out, .style = style, .columns = columns};

    while (columns[sheet.count].name)
        sheet.count++;
    for (int i = 0; style != JSONL && i < sheet.count; i++)
        text_cell(&sheet, columns[i].name);
    return sheet;
}
