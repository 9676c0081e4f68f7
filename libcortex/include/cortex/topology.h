/* The network, as a simulator describes it to translators. Cortex only stores this. */
#ifndef CORTEX_TOPOLOGY_H
#define CORTEX_TOPOLOGY_H

#include <cortex/common.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int router_id_t;
typedef int cn_id_t; /* a compute node */

/* Each function gets `internal` first. */
typedef struct cortex_topology {
    void *internal;
    int (*get_number_of_routers)(void *);
    int (*get_number_of_compute_nodes)(void *);
    double (*get_router_link_bandwidth)(void *, router_id_t, router_id_t);
    double (*get_compute_node_bandwidth)(void *, cn_id_t);
    int (*get_router_neighbor_count)(void *, router_id_t);
    void (*get_router_neighbor_list)(void *, router_id_t, router_id_t *neighbors);
    int (*get_router_location)(void *, router_id_t, int32_t *coordinates, int room);
    int (*get_compute_node_location)(void *, cn_id_t, int32_t *coordinates, int room);
    router_id_t (*get_router_from_compute_node)(void *, cn_id_t);
    int (*get_router_compute_node_count)(void *, router_id_t);
    void (*get_router_compute_node_list)(void *, router_id_t, cn_id_t *nodes);
} cortex_topology;

/* Copies `topology` into the handle. Returns 0, or -1 if either is NULL. */
int cortex_topology_set(cortex_dumpi_profile *profile, const cortex_topology *topology);

#ifdef __cplusplus
}
#endif

#endif
