/* Collectives as the messages that MPICH sends. Link with -lcortex-mpich -lcortex. */
#ifndef CORTEX_CORTEX_MPICH_H
#define CORTEX_CORTEX_MPICH_H

#include <cortex/stream.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The plain stream (docs/plain-stream.md), with collectives and communicator constructors as
 * their messages. */
extern const libundumpi_callbacks *CORTEX_MPICH_TRANSLATION;

/* Rewrites the 16 collectives only, in ranks of their communicator and with the tags of
 * <cortex/mpich-constants.h>. Messages within one group of an intercommunicator, which its ranks
 * cannot name, are on the world. All else is delivered as recorded. */
extern const libundumpi_callbacks *CORTEX_MPICH_COLLECTIVES;

/* Settings hold for the whole process, on top of those in the variable CORTEX_MPICH. Make them
 * before reading. docs/mpich.md lists them. The functions return 0, or log an error that lists the
 * choices and return -1. */

/* Takes one NAME=VALUE, such as "MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial". */
int cortex_mpich_set(const char *setting);

/* Takes a file with a setting on each line. */
int cortex_mpich_load(const char *path);

/* Whether a path leads to a file of settings or of nodes, which output must not replace. */
bool cortex_mpich_reads_file(const char *path);

/* Places a source's ranks now, if the settings name a placement. Otherwise each handle takes it at
 * its first collective. */
int cortex_mpich_place(cortex_source *source);

/* Goes back to MPICH's defaults, and reads CORTEX_MPICH again. */
int cortex_mpich_reset(void);

#ifdef __cplusplus
}
#endif

#endif
