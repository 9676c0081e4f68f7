/* Sorted sets that own their elements. An empty one is NULL. */
#ifndef CX_TOOLS_PROFILE_SET_H
#define CX_TOOLS_PROFILE_SET_H

#include <stddef.h>

/* Finds an element, or adds one of `size` zeroed bytes that starts with a copy of the key. */
void *obtain(void **set, int (*compare)(const void *, const void *), const void *key,
             size_t key_size, size_t size);

/* Compares elements that start with a pointer to their name. Such a pointer serves as a key. */
int by_first_text(const void *a, const void *b);

/* Passes the elements in order to `take`, unless that is NULL, and empties the set. */
void drain(void **set, void (*take)(const void *element, void *context), void *context);

#endif
