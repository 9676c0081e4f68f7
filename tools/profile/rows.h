/* The rows of a sheet, written by threads and kept in their order. */
#ifndef CX_TOOLS_PROFILE_ROWS_H
#define CX_TOOLS_PROFILE_ROWS_H

#include "tools/profile/sheet.h"

#include <stddef.h>

enum { ROWS_AHEAD = 32 };

struct rows {
    size_t count;
    size_t effort; /* of each, where a plain row is 1; 0 is the same */

    /* It may write several. */
    void (*write)(struct sheet *sheet, size_t index, const void *context);
    const void *context;

    /* May be NULL. It is told of the next few rows, at most ROWS_AHEAD. */
    void (*prefetch)(size_t first, int count, const void *context);
};

void write_rows(const struct sheet *sheet, int threads, struct rows rows);

#endif
