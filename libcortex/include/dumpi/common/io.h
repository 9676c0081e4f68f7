/* The sections of a rank file that lie around its calls.
 *
 * They can be read at any time. A function returns 1, also for a section that is absent, which
 * reads as empty. It returns 0 for a damaged one, and says why through <cortex/log.h>. */
#ifndef DUMPI_COMMON_IO_H
#define DUMPI_COMMON_IO_H

#include <dumpi/common/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Goes back to the first call, where a new handle already is. */
int dumpi_start_stream_read(dumpi_profile *file);

/* `header` comes from dumpi_build_header. A cut file has none, which is a failure. */
int dumpi_read_header(dumpi_profile *file, dumpi_header *header);

int dumpi_read_footer(dumpi_profile *file, dumpi_footer *footer);

/* Appends to `record`. */
int dumpi_read_keyval_record(dumpi_profile *file, dumpi_keyval_record *record);

/* The caller frees `sizes->size`. */
int dumpi_read_datatype_sizes(dumpi_profile *file, dumpi_sizeof *sizes);

/* The names of up to `most` counters. */
int dumpi_read_perfctr_labels(dumpi_profile *file, int *count, dumpi_perflabel_t *labels, int most);

/* The names of instrumented functions. The caller frees both arrays and each name. */
int dumpi_read_function_addresses(dumpi_profile *file, int *count, uint64_t **addresses,
                                  char ***names);

#ifdef __cplusplus
}
#endif

#endif
