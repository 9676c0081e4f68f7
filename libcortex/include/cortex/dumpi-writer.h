/* Writing DUMPI traces, in the layout of version 13.
 *
 * Functions that return int give 0 on success. Otherwise they give -1, and say why through
 * <cortex/log.h>. */
#ifndef CORTEX_DUMPI_WRITER_H
#define CORTEX_DUMPI_WRITER_H

#include <cortex/common.h>
#include <dumpi/libundumpi/libundumpi.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cortex_dumpi_writer cortex_dumpi_writer;

/* Creates PREFIX-RRRR.bin, or returns NULL. */
cortex_dumpi_writer *cortex_dumpi_create(const char *prefix, int rank, const char *host);

/* Appends a record. `cpu` and `wall` may be NULL. A failure is reported by cortex_dumpi_finish. */
void cortex_dumpi_write(cortex_dumpi_writer *out, dumpi_function function, const void *arguments,
                        uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall);

/* Completes the file and frees the writer. On failure the file is removed. */
int cortex_dumpi_finish(cortex_dumpi_writer *out);

/* Creates PREFIX.meta. */
int cortex_dumpi_write_meta(const char *prefix, int world_size);

#ifdef __cplusplus
}
#endif

#endif
