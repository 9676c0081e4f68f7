/* Tags that keep communicators and collectives apart.
 *
 * The program's tags on the world stay as they are. All others lie from 2^30 on, where each context
 * has 2^19 of them. Both ends of a message work this out alone, so it has to be arithmetic. */
#ifndef CX_PLAIN_TAGS_H
#define CX_PLAIN_TAGS_H

#include "stream/handle.h"

enum {
    CX_FIRST_TAG = 1 << 30,
    CX_TAGS_PER_CONTEXT = CORTEX_TAGS_PER_COMM,
    CX_EXACT_TAGS = CORTEX_EXACT_TAGS, /* the program's lower tags come first, */
    CX_FOLDED_TAGS = 261631,           /* then its higher ones, modulo this prime, */
    CX_COLLECTIVE_TAGS = 1 << 9        /* and the collectives' come last */
};

int cx_unusual_tag(struct cx_handle *handle, int context, int tag);

/* A `tag` below -1 is a collective's. */
CX_INLINE int cx_plain_tag(struct cx_handle *handle, int context, int tag)
{
    if (context == CX_WORLD_CONTEXT && (unsigned)tag < CX_FIRST_TAG)
        return tag;
    if (context < 0 || tag == DUMPI_ANY_TAG)
        return CORTEX_UNKNOWN;
    int first = CX_FIRST_TAG + context * CX_TAGS_PER_CONTEXT;
    if (tag < 0)
        return first + CX_TAGS_PER_CONTEXT - 1 - (int)(~(unsigned)tag % CX_COLLECTIVE_TAGS);
    if (context != CX_WORLD_CONTEXT && tag < CX_EXACT_TAGS)
        return first + tag;
    return cx_unusual_tag(handle, context, tag);
}

#endif
