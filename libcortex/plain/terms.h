/* What the ranks of a collective must agree on. */
#ifndef CX_PLAIN_TERMS_H
#define CX_PLAIN_TERMS_H

#include "stream/handle.h"

struct cx_terms {
    dumpi_function function;
    int root, op; /* or CORTEX_UNKNOWN, like the bytes */
    int64_t bytes;
};

/* The communicator of the current record, if that is a collective with other ranks; else NULL. */
struct cx_comm *cx_comm_entered(struct cx_handle *handle);

/* Those of the current record. */
struct cx_terms cx_terms_of(struct cx_handle *handle);

static inline bool cx_agree(const struct cx_terms *a, const struct cx_terms *b)
{
    return a->function == b->function && a->root == b->root && a->op == b->op &&
           a->bytes == b->bytes;
}

#endif
