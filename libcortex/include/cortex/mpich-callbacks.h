/* MPICH's translators one by one, for tables that mix them with others.
 *
 * This declares cortex_mpich_translate_MPI_Bcast and its like: one for each collective and each
 * communicator constructor. Outside the plain stream, a constructor is posted unchanged. */
#ifndef CORTEX_MPICH_CALLBACKS_H
#define CORTEX_MPICH_CALLBACKS_H

#include <cortex/call-list.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CORTEX_DECLARE(name, number, type, member)                                             \
    int cortex_mpich_translate_##name(const type *prm, uint16_t thread, const dumpi_time *cpu, \
                                      const dumpi_time *wall, const dumpi_perfinfo *perf,      \
                                      void *uarg);
CORTEX_EACH_COLLECTIVE(CORTEX_DECLARE)
CORTEX_EACH_CONSTRUCTOR(CORTEX_DECLARE)
#undef CORTEX_DECLARE

#ifdef __cplusplus
}
#endif

#endif
