/* Rows that one thread comes upon as it reads, and that all threads write meanwhile, in order. */
#ifndef CX_TOOLS_PROFILE_BELT_H
#define CX_TOOLS_PROFILE_BELT_H

#include "tools/profile/work.h"

struct belt;

struct cargo {
    const struct column *columns; /* if NULL, a sheet only stands for its output */
    size_t row_size;
    void (*write)(struct sheet *sheet, const void *row, const void *context);
    const void *context;

    /* Puts the rows on the belt. What it returns, run_belt does. */
    bool (*load)(struct work *work, struct belt *belt);

    /* For rows that differ in size. `row_size` is then that of a usual one. */
    size_t (*size_of)(const void *row);
};

/* The header is written before the first row, if there is one. */
bool run_belt(struct work *work, const struct cargo *cargo);

/* Room for a row, to be filled at once. Its size keeps the next one aligned. */
void *next_row(struct belt *belt, size_t size);

/* Lets so many rows wait, for a loader that has them ready all at once. */
void lengthen_belt(struct belt *belt, size_t rows);

/* Returns when all rows so far are written. */
void clear_belt(struct belt *belt);

bool has_had_rows(const struct belt *belt);

/* Whether the output has failed, so that further rows are lost. */
bool is_jammed(const struct belt *belt);

#endif
