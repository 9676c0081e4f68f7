/* The value types: how each is stored, and how it adds up. */
#ifndef CX_READERS_CUBE_TYPES_H
#define CX_READERS_CUBE_TYPES_H

#include <cortex/events.h>

#include <stddef.h>

enum cube_encoding { CUBE_REALS, CUBE_SIGNED, CUBE_UNSIGNED, CUBE_TAU };

struct cube_type {
    const cortex_arithmetic *arithmetic;
    enum cube_encoding encoding;
    size_t size; /* in the file */
};

struct cube;

/* False for a type that cannot be read. With `fractions`, integers become reals. */
bool cx_cube_find_type(struct cube *cube, const char *dtype, bool fractions,
                       struct cube_type *type);

/* An unsigned number of up to 8 bytes. `swapped` says that they are not in the host's order. */
uint64_t cx_cube_number(const uint8_t *bytes, size_t size, bool swapped);

void cx_cube_decode(const struct cube_type *type, const uint8_t *bytes, bool swapped, size_t count,
                    cortex_word *words);

/* Makes `count` values the sum of nothing. */
void cx_cube_clear(const cortex_arithmetic *arithmetic, cortex_word *words, size_t count);

/* Makes a value of reals one of so many equal parts. Minima and maxima stay. */
void cx_cube_divide(const cortex_arithmetic *arithmetic, cortex_word *value, int parts);

#endif
