/* The sections around the body, as in <dumpi/common/io.h>. Each function gives NULL, or a message
 * from cx_text. */
#ifndef CX_READERS_DUMPI_SECTIONS_H
#define CX_READERS_DUMPI_SECTIONS_H

#include "readers/dumpi/file.h"

char *cx_dumpi_header(dumpi_profile *file, dumpi_header *header);
char *cx_dumpi_footer(dumpi_profile *file, dumpi_footer *footer);
char *cx_dumpi_keyvals(dumpi_profile *file, dumpi_keyval_record *record);
char *cx_dumpi_type_sizes(dumpi_profile *file, dumpi_sizeof *sizes);
char *cx_dumpi_counter_labels(dumpi_profile *file, int *count, dumpi_perflabel_t *labels, int most);
char *cx_dumpi_function_labels(dumpi_profile *file, int *count, uint64_t **addresses,
                               char ***names);

#endif
