/* The communicators of a rank, as they stand at the current call.
 *
 * Cortex follows constructors and frees by itself, and reads the other ranks' files when a
 * question needs them. Functions that return int give 0 on success and -1 otherwise. */
#ifndef CORTEX_COMM_H
#define CORTEX_COMM_H

#include <cortex/common.h>
#include <dumpi/libundumpi/libundumpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What the files cannot tell is CORTEX_UNKNOWN, or NULL. */
typedef struct cortex_comm {
    int number; /* the same on all its ranks; 0 is the world and 1 is self */
    int rank;   /* of this process */
    int size;
    const int *members;        /* world ranks, in order */
    int remote_size;           /* 0 except on an intercommunicator */
    const int *remote_members; /* world ranks, in order */
    bool low;                  /* of two groups, this one began with the lower world rank */
    bool from_inter;           /* it is an intercommunicator, or descends from one */
} cortex_comm;

/* NULL if there is none. It belongs to the handle, and lives until the next record is read. */
struct cortex_comm *cortex_comm_find(cortex_dumpi_profile *profile, dumpi_comm comm);

int cortex_comm_get_size(cortex_dumpi_profile *profile, dumpi_comm comm, int *size);

/* For translators: whether an algorithm can run on `comm`. Unknown members fail the stream, unless
 * it is partial; the rank and size are then enough. */
bool cortex_comm_usable(cortex_dumpi_profile *profile, const cortex_comm *comm);

/* Defines a communicator of the first `size` world ranks. Fails if the number is in use. */
int cortex_comm_add(cortex_dumpi_profile *profile, dumpi_comm comm, int size);

/* Defines `copy` as a second name of `comm`. Fails if that number is in use. */
int cortex_comm_dup(cortex_dumpi_profile *profile, dumpi_comm comm, dumpi_comm copy);

void cortex_comm_delete(cortex_dumpi_profile *profile, dumpi_comm comm);

/* Leaves the world and self. */
void cortex_comm_delete_all(cortex_dumpi_profile *profile);

#ifdef __cplusplus
}
#endif

#endif
