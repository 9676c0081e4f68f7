/* Memory that files are read into. */
#ifndef CX_SUPPORT_BUFFER_H
#define CX_SUPPORT_BUFFER_H

#include <malloc.h>

/* As malloc, but on a cache line. A large block from malloc lies 16 bytes into a page, and some
 * processors (Zen 3) copy five times as slowly to there from the start of another page. */
static inline void *cx_new_buffer(size_t size)
{
    return memalign(64, size);
}

#endif
