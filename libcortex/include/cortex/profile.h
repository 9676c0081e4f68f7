/* What a translator may read from its handle. */
#ifndef CORTEX_PROFILE_H
#define CORTEX_PROFILE_H

#include <cortex/common.h>
#include <cortex/topology.h>
#include <dumpi/libundumpi/libundumpi.h>

#ifdef __cplusplus
extern "C" {
#endif

struct cortex_dumpi_profile {
    dumpi_profile *dumpi; /* NULL unless the calls come from a DUMPI file */
    int active;           /* whether there may be more records */
    job_id_t job_id;
    size_t nprocs; /* the size of the world; 0 if nothing tells it */
    rank_t rank;   /* in the world */
    cortex_topology topology;
    uint32_t *placement; /* the node of each rank; change it with cortex_placement_set */
};

#ifdef __cplusplus
}
#endif

#endif
