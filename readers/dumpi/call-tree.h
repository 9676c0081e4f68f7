/* A DUMPI trace as a profile: its MPI calls, under the instrumented functions that made them. */
#ifndef CX_READERS_DUMPI_CALL_TREE_H
#define CX_READERS_DUMPI_CALL_TREE_H

#include "stream/profile.h"

void cx_dumpi_read_profile(struct cx_run *run, struct cx_profile *profile);
void cx_dumpi_read_rank_profile(struct cx_run *run, struct cx_profile *profile, int rank);

#endif
