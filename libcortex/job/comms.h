/* What a rank's communicator numbers stand for. */
#ifndef CX_JOB_COMMS_H
#define CX_JOB_COMMS_H

#include "stream/reader.h"
#include "support/vector.h"

struct cx_handle;

/* A context is what keeps a communicator's tags apart. Communicators that share a rank, and exist
 * at the same time, have different ones. */
enum { CX_WORLD_CONTEXT, CX_SELF_CONTEXT, CX_FIRST_CONTEXT, CX_CONTEXTS = 2046 };

/* One rank's view of a communicator. All that it points to lives as long as the job. */
struct cx_comm_facts {
    cortex_comm public;
    const struct cx_group *group, *remote;
    const struct cx_group *grid; /* the dimensions of a Cartesian one */
    int context;
    const char *unknown; /* why there are no members */
};

/* The world rank at a place among all members, where the remote group follows the local one. */
static inline int cx_member_of_both(const cortex_comm *comm, int place)
{
    return place < comm->size ? comm->members[place] : comm->remote_members[place - comm->size];
}

/* What a point-to-point message needs of them. */
struct cx_route {
    const int *peers; /* world ranks; NULL if ranks are world ranks already */
    int size;         /* 0 if the peers are not known */
    int comm, context;
};

static inline int cx_world_rank(const struct cx_route *route, int rank)
{
    return route->peers ? route->peers[rank] : rank;
}

enum cx_comm_state {
    CX_COMM_UNRECORDED, /* used, though no constructor was seen */
    CX_COMM_PENDING,    /* constructed, but nobody has needed the facts yet */
    CX_COMM_READY,
    CX_COMM_FREED /* its facts hold for the rest of that record */
};

struct cx_comm {
    struct cx_comm_facts facts;
    struct cx_route route;
    enum cx_comm_state state;
    dumpi_comm number;
    dumpi_function made_by;
    int64_t made_at, freed_at;
    bool surveyed;            /* `facts` are filled in */
    int told_rank, told_size; /* by MPI_Comm_rank and MPI_Comm_size */
    int64_t collectives;      /* counted by those who read all ranks side by side */

    const cortex_layout *layout;
    unsigned layout_for; /* the handle's placement_changes */
};

struct cx_comms {
    CX_VECTOR(struct cx_comm *) by_number;
};

extern const struct cx_comm_facts cx_unknown_comm;

void cx_facts_set_groups(struct cx_comm_facts *facts, const struct cx_group *group,
                         const struct cx_group *remote);

/* The arguments that constructors have in common. `parent` is DUMPI_COMM_NULL if there is none. */
struct cx_lineage {
    dumpi_comm parent, child;
};
struct cx_lineage cx_lineage_of(dumpi_function function, const void *arguments);

void cx_track_comm(struct cx_handle *handle, const struct cx_call *call);

struct cx_comm *cx_comm_resolve(struct cx_handle *handle, dumpi_comm number);

/* The survey tells its own scout what the current record has made. */
void cx_comm_learn(struct cx_handle *scout, dumpi_comm number, const struct cx_comm_facts *facts);

static inline struct cx_comm *cx_comm_if_ready(const struct cx_comms *comms, dumpi_comm number)
{
    struct cx_comm *comm = (uint16_t)number < comms->by_number.count
                               ? comms->by_number.items[(uint16_t)number]
                               : nullptr;
    return comm && comm->state == CX_COMM_READY ? comm : nullptr;
}

/* The communicator with its facts, which may be unknown. NULL only if the stream has failed. */
static inline struct cx_comm *cx_comm_get(struct cx_handle *handle, const struct cx_comms *comms,
                                          dumpi_comm number)
{
    struct cx_comm *comm = cx_comm_if_ready(comms, number);
    return comm ? comm : cx_comm_resolve(handle, number);
}

/* Reports that the members are unknown, and why. Returns whether the stream goes on. */
bool cx_comm_missing(struct cx_handle *handle, const struct cx_comm *comm);

void cx_comms_free(struct cx_comms *comms);

#endif
