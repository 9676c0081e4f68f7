/* Rows of cells, as aligned text, TSV or JSON lines. Nothing is buffered. */
#ifndef CX_TOOLS_PROFILE_SHEET_H
#define CX_TOOLS_PROFILE_SHEET_H

#include "tools/common/output.h"

enum style { TEXT, TSV, JSONL };

/* `width` is for text: negative aligns left, and 0 leaves the column out. */
struct column {
    const char *name;
    int width;
};

enum { NUMBER_WIDTH = 12, TO_THE_END = -1 };

struct sheet {
    struct output *out;
    enum style style;
    const struct column *columns;
    int count;
    int next;
    bool row_begun;
};

/* Writes the header. The columns end with one that has no name, and must outlive the sheet. */
struct sheet begin_sheet(struct output *out, enum style style, const struct column *columns);

/* Each fills the next cell, and the last one ends the row. NaN stands for no value. */
void text_cell(struct sheet *sheet, const char *text);
void indented_cell(struct sheet *sheet, int depth, const char *text);
void integer_cell(struct sheet *sheet, int64_t value);
void seconds_cell(struct sheet *sheet, int64_t nanoseconds);
void real_cell(struct sheet *sheet, double value);

/* An integer, or no value if it is negative. */
void id_cell(struct sheet *sheet, int64_t id);

#endif
