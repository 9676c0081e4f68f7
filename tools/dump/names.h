/* How dumpi2ascii spells each type and its values. */
#ifndef CX_TOOLS_DUMP_NAMES_H
#define CX_TOOLS_DUMP_NAMES_H

#include <cortex/calls.h>

enum { MOST_NAMES = 32 };

struct spelling {
    const char *type;     /* NULL for "int" */
    const char *other;    /* of a value without a name; NULL to say nothing */
    const char *negative; /* the same below zero, where that differs */
    int first;            /* the value of names[0] */
    const char *names[MOST_NAMES];
};

const struct spelling *spelling_of(cortex_type type);

#endif
