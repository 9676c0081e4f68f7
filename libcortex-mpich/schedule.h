/* What an algorithm is given, and what it emits.
 *
 * An algorithm gets a group and a call, and emits this rank's steps. It knows nothing of traces. */
#ifndef CX_MPICH_SCHEDULE_H
#define CX_MPICH_SCHEDULE_H

#include <cortex/cortex.h>

/* The ranks that an algorithm runs on: a communicator, or the part of it on one node, or its
 * nodes' leaders. */
struct group {
    int rank, size;
    int remote_size;             /* if not 0, peers are ranks of the remote group */
    const cortex_layout *layout; /* NULL unless some of its ranks share a node */
    const cortex_comm *comm;
    const int *comm_ranks; /* of its members; NULL if they are the same */
};

struct schedule {
    const struct settings *settings;
    const struct group *group; /* whose ranks the peers are */
    const char *algorithm;
    int step;
    int unfinished; /* nonblocking messages of this step */

    /* A transfer is held back until the next, so that the last can be marked. */
    cortex_transfer held;
    bool holding;
    cortex_dumpi_profile *profile;
    uint16_t thread;
    const dumpi_time *cpu, *wall;
    const dumpi_perfinfo *perf;
};

void cx_post_held(struct schedule *out, bool last);

static inline void add_transfer(struct schedule *out, cortex_posting posting, int dest,
                                int64_t send_bytes, int source, int64_t recv_bytes)
{
    const struct group *group = out->group;
    const int *ranks = group->comm_ranks;

    cx_post_held(out, false);
    out->held = (cortex_transfer){.posting = posting,
                                  .comm = group->comm,
                                  .local = group->remote_size == 0,
                                  .dest = ranks && dest >= 0 ? ranks[dest] : dest,
                                  .source = ranks && source >= 0 ? ranks[source] : source,
                                  .send_bytes = send_bytes,
                                  .recv_bytes = recv_bytes,
                                  .tag = out->held.tag,
                                  .algorithm = out->algorithm,
                                  .step = out->step};
    out->holding = true;
    out->step += posting != CORTEX_NONBLOCKING;
}

/* A step of one send and one receive. Either peer may be CORTEX_NOBODY. */
static inline void exchange(struct schedule *out, int dest, int64_t send_bytes, int source,
                            int64_t recv_bytes)
{
    if (dest != CORTEX_NOBODY || source != CORTEX_NOBODY)
        add_transfer(out, CORTEX_BLOCKING, dest, send_bytes, source, recv_bytes);
}

/* So many steps of that kind, which are all alike. */
static inline void exchange_repeatedly(struct schedule *out, int times, int dest, int source,
                                       int64_t bytes)
{
    if (times < 1)
        return;
    add_transfer(out, CORTEX_BLOCKING, dest, bytes, source, bytes);
    cortex_repeat_transfer(out->profile, &out->held, times - 1, out->thread, out->cpu, out->wall,
                           out->perf);
    out->held.step += times - 1;
    out->step += times - 1;
}

/* One step, without the directions that have no elements. */
static inline void exchange_nonempty(struct schedule *out, int dest, int64_t send_count, int source,
                                     int64_t recv_count, int64_t size)
{
    exchange(out, send_count ? dest : CORTEX_NOBODY, send_count * size,
             recv_count ? source : CORTEX_NOBODY, recv_count * size);
}

static inline void send_to(struct schedule *out, int dest, int64_t bytes)
{
    exchange(out, dest, bytes, CORTEX_NOBODY, 0);
}

static inline void receive_from(struct schedule *out, int source, int64_t bytes)
{
    exchange(out, CORTEX_NOBODY, 0, source, bytes);
}

/* One message between two ranks of the group; nothing on the others, or if they are the same. */
static inline void pass(struct schedule *out, int source, int dest, int64_t bytes)
{
    if (source != dest && out->group->rank == source)
        send_to(out, dest, bytes);
    else if (source != dest && out->group->rank == dest)
        receive_from(out, source, bytes);
}

/* These two add to a step that wait_for_all ends. */
static inline void start_send(struct schedule *out, int dest, int64_t bytes)
{
    add_transfer(out, CORTEX_NONBLOCKING, dest, bytes, CORTEX_NOBODY, 0);
    out->unfinished++;
}

static inline void start_receive(struct schedule *out, int source, int64_t bytes)
{
    add_transfer(out, CORTEX_NONBLOCKING, CORTEX_NOBODY, 0, source, bytes);
    out->unfinished++;
}

static inline void wait_for_all(struct schedule *out)
{
    if (out->unfinished > 0)
        add_transfer(out, CORTEX_WAIT_ALL, CORTEX_NOBODY, 0, CORTEX_NOBODY, 0);
    out->unfinished = 0;
}

/* For a long loop: whether anyone is still listening. */
static inline bool has_failed(const struct schedule *out)
{
    return cortex_error(out->profile) != nullptr;
}

#endif
