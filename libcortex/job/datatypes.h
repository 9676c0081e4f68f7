/* What a rank's datatype and operation numbers stand for. */
#ifndef CX_JOB_DATATYPES_H
#define CX_JOB_DATATYPES_H

#include "stream/reader.h"
#include "support/vector.h"

#include <stdckdint.h>

struct cx_handle;

/* The limit on one message or block. It keeps sums over all ranks within 64 bits. */
#define CX_MOST_BYTES (INT64_C(1) << 40)

struct cx_datatype {
    cortex_datatype public;
    bool live;
    int copies;       /* handles that MPI gave out besides the first; each is freed as well */
    int64_t freed_at; /* the record's index, plus 1; the type holds for the rest of that record */
};

enum cx_operation { CX_OP_UNSEEN, CX_OP_COMMUTATIVE, CX_OP_NOT_COMMUTATIVE };

struct cx_datatypes {
    CX_VECTOR(struct cx_datatype) by_number;
    CX_VECTOR(uint8_t) operations; /* a cx_operation by number */
};

void cx_track_datatype(struct cx_handle *handle, const struct cx_call *call);

int64_t cx_look_up_size(struct cx_handle *handle, dumpi_datatype type);

static inline int64_t cx_size_if_live(const struct cx_datatypes *types, dumpi_datatype type)
{
    bool live =
        (uint16_t)type < types->by_number.count && types->by_number.items[(uint16_t)type].live;
    return live ? types->by_number.items[(uint16_t)type].public.size : CORTEX_UNKNOWN;
}

/* Bytes per element, or CORTEX_UNKNOWN. */
static inline int64_t cx_size_of(struct cx_handle *handle, const struct cx_datatypes *types,
                                 dumpi_datatype type)
{
    int64_t size = cx_size_if_live(types, type);
    return size >= 0 ? size : cx_look_up_size(handle, type);
}

/* Whether count times size is known and within the limit. */
static inline bool cx_fits(int64_t count, int64_t size)
{
    int64_t bytes;
    return (count | size) >= 0 && !ckd_mul(&bytes, count, size) && bytes <= CX_MOST_BYTES;
}

/* Reports why they do not fit. */
void cx_report_misfit(struct cx_handle *handle, int64_t count, int64_t size, dumpi_datatype type);

void cx_datatypes_free(struct cx_datatypes *types);

#endif
