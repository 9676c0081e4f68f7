/* MPICH's variables, as far as they change its messages. */
#ifndef CX_MPICH_SETTINGS_H
#define CX_MPICH_SETTINGS_H

#include <cortex/cortex.h>

#include <limits.h>

enum device_use { DEVICE_PER_COLLECTIVE, DEVICE_ALWAYS, DEVICE_NEVER };

struct settings {
    const struct algorithm *forced[DUMPI_END_OF_STREAM][2]; /* intra, inter */
    enum device_use device;
    bool device_declined[DUMPI_END_OF_STREAM];

    int alltoall_batch;
    int allgatherv_piece;
    int gatherv_synchronous_ranks;
    int bcast_min_ranks, bcast_short, bcast_long; /* only for the forced algorithm smp */

    /* For a program that gives no placement itself. */
    int ranks_per_node;
    char nodes[PATH_MAX];
};

/* The settings in force, with their placement applied to the handle. NULL if the stream fails. */
const struct settings *cx_settings_for(cortex_dumpi_profile *profile);

/* Applies one variable. Gives NULL, or a complaint from cx_text. */
char *cx_set_variable(struct settings *settings, const char *name, const char *value);

extern const struct settings cx_default_settings;

static inline bool cx_device_takes(const struct settings *settings, dumpi_function function)
{
    return settings->device == DEVICE_ALWAYS ||
           (settings->device == DEVICE_PER_COLLECTIVE && !settings->device_declined[function]);
}

#endif
