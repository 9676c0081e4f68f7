/* The datatypes of a rank, as they stand at the current call.
 *
 * Cortex works out sizes from the recorded constructors, so a reused number has its new size. */
#ifndef CORTEX_DATATYPE_H
#define CORTEX_DATATYPE_H

#include <cortex/common.h>
#include <dumpi/common/constants.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the files cannot tell is CORTEX_UNKNOWN. */
typedef struct cortex_datatype {
    int64_t size;
    int64_t extent;
} cortex_datatype;

/* NULL if there is none. It belongs to the handle, and lives until the datatypes change. */
struct cortex_datatype *cortex_datatype_find(cortex_dumpi_profile *profile, dumpi_datatype type);

/* Bytes, or -1 for the null type, an unknown one, or a size that only cortex_datatype_find can
 * give. */
int cortex_datatype_get_size(cortex_dumpi_profile *profile, dumpi_datatype type);

/* These define a type and return 0, or return -1 if its number is in use. */
int cortex_datatype_add(cortex_dumpi_profile *profile, dumpi_datatype type, int size);
int cortex_datatype_dup(cortex_dumpi_profile *profile, dumpi_datatype type, dumpi_datatype copy);

/* Predefined types stay. */
void cortex_datatype_delete(cortex_dumpi_profile *profile, dumpi_datatype type);
void cortex_datatype_delete_all(cortex_dumpi_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
