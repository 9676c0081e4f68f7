/* Reading one rank file as it was recorded, through libundumpi's interface.
 *
 * Any number of files may be open, whatever the limit on descriptors, and their reads may
 * interleave. A callback may change the arrays that it is given, and may throw a C++ exception.
 * Its return value is ignored. Failures are explained through <cortex/log.h>. */
#ifndef DUMPI_LIBUNDUMPI_LIBUNDUMPI_H
#define DUMPI_LIBUNDUMPI_LIBUNDUMPI_H

#include <dumpi/common/io.h>
#include <dumpi/libundumpi/bindings.h>

/* Programs written for libundumpi count on these. */
#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NULL on failure. */
dumpi_profile *undumpi_open(const char *path);

/* Frees the handle too. Accepts NULL. */
void undumpi_close(dumpi_profile *file);

/* Delivers one call. The array comes from libundumpi_populate_callbacks. `*finalized` becomes 1 at
 * MPI_Finalize. Returns 1 while there may be more, and 0 at the end or on failure. */
int undumpi_read_single_call(dumpi_profile *file, libundumpi_cbpair *callbacks, void *uarg,
                             int *finalized);

/* Delivers all calls from the first on, logging each percent of progress if asked to. Returns 1 on
 * success. On failure it returns 0, after having delivered all that came before. */
int undumpi_read_stream(dumpi_profile *file, const libundumpi_callbacks *callbacks, void *uarg,
                        bool log_progress);

/* The same. `name` is not used: progress is logged under the file's path. */
int undumpi_read_stream_full(const char *name, dumpi_profile *file,
                             const libundumpi_callbacks *callbacks, void *uarg, bool log_progress);

/* The other sections of the file, or NULL. The caller frees them: see <dumpi/common/types.h>. */
dumpi_header *undumpi_read_header(dumpi_profile *file);
dumpi_footer *undumpi_read_footer(dumpi_profile *file);
dumpi_keyval_record *undumpi_read_keyval_record(dumpi_profile *file);

/* The caller frees `size`. */
dumpi_sizeof undumpi_read_datatype_sizes(dumpi_profile *file);

#ifdef __cplusplus
}
#endif

#endif
