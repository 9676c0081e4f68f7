/* The size and extent that each datatype constructor gives. */
#ifndef CX_JOB_TYPE_SIZES_H
#define CX_JOB_TYPE_SIZES_H

#include "stream/reader.h"

/* As on 64-bit Linux. A size in the file takes precedence. */
extern const cortex_datatype cx_predefined_types[DUMPI_FIRST_USER_DATATYPE];

/* For a constructor, fills `made` and gives the new type's number. */
dumpi_datatype cx_construct_type(cortex_dumpi_profile *profile, const struct cx_call *call,
                                 cortex_datatype *made);

#endif
