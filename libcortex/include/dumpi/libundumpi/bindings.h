/* Callbacks as an array, for reading one call at a time. */
#ifndef DUMPI_LIBUNDUMPI_BINDINGS_H
#define DUMPI_LIBUNDUMPI_BINDINGS_H

#include <dumpi/libundumpi/callbacks.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int (*libundumpi_unsafe_fun)(const void *prm, uint16_t thread, const dumpi_time *cpu,
                                     const dumpi_time *wall, const dumpi_perfinfo *perf,
                                     void *uarg);

typedef int (*libdumpi_do_callback)(dumpi_profile *file, libundumpi_unsafe_fun callout, void *uarg);

typedef struct libundumpi_cbpair {
    libdumpi_do_callback handler; /* not used */
    libundumpi_unsafe_fun callout;
} libundumpi_cbpair;

/* Fills the DUMPI_END_OF_STREAM entries of `pairs`, which are indexed by dumpi_function. */
void libundumpi_populate_callbacks(const libundumpi_callbacks *callbacks, libundumpi_cbpair *pairs);

#ifdef __cplusplus
}
#endif

#endif
