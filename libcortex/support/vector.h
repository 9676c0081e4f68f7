/* Growing arrays. A zeroed one is empty, and its owner frees `items`. */
#ifndef CX_SUPPORT_VECTOR_H
#define CX_SUPPORT_VECTOR_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define CX_VECTOR(type)     \
    struct {                \
        type *items;        \
        size_t count, room; \
    }

/* The first three give false when memory runs out. */
#define CX_RESERVE(vector, wanted) \
    ((wanted) <= (vector).room ||  \
     cx_grow(&(vector).items, &(vector).room, (wanted), sizeof(typeof(*(vector).items))))

#define CX_APPEND(vector, value) \
    (CX_RESERVE(vector, (vector).count + 1) && ((vector).items[(vector).count++] = (value), true))

/* Makes `index` valid in a vector that is used as a table. New elements are zero. */
#define CX_REACH(vector, index)  \
    ((index) < (vector).count || \
     (CX_RESERVE(vector, (size_t)(index) + 1) && ((vector).count = (vector).room)))

/* CX_RESERVE for a vector whose new room need not be zeroed, so that only what is used takes
 * memory. */
#define CX_MAKE_ROOM(vector, wanted) \
    ((wanted) <= (vector).room ||    \
     cx_enlarge(&(vector).items, &(vector).room, (wanted), sizeof(typeof(*(vector).items))))

#define CX_EACH(item, vector)                              \
    for (typeof(*(vector).items) *(item) = (vector).items; \
         (vector).count && (item) < (vector).items + (vector).count; (item)++)

#define CX_COUNT(array) (sizeof(array) / sizeof(typeof(*(array))))

/* As calloc, for memory that is read before it is written. Such a page of calloc's faults twice,
 * and the second time interrupts all other threads. */
void *cx_zeroed(size_t count, size_t size);

/* `items` is the address of a pointer of any type. The second zeroes the new room. */
bool cx_enlarge(void *items, size_t *room, size_t wanted, size_t element_size);
bool cx_grow(void *items, size_t *room, size_t wanted, size_t element_size);

#endif
