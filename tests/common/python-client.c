/* Uses libcortex-python as CODES does, and writes what it is given as a trace.
 *
 * Usage: python-client OUTPUT-PREFIX RANKS MODULE CLASS GENERATOR INPUT-PREFIX, with - for none.
 * The network is a ring of four routers with three nodes each, and rank r is on node 11 - r. */
#include <cortex/calls.h>
#include <cortex/cortex-python.h>
#include <cortex/dumpi-writer.h>

#include <limits.h>

enum { ROUTERS = 4, NODES_PER_ROUTER = 3 };

static int routers(void *network)
{
    return *(int *)network;
}

static int nodes(void *network)
{
    return routers(network) * NODES_PER_ROUTER;
}

static double link_bandwidth(void *network, router_id_t a, router_id_t b)
{
    return a + (double)b / routers(network);
}

static double node_bandwidth(void *network, cn_id_t node)
{
    return (double)node / routers(network);
}

static int neighbor_count(void *network, router_id_t router)
{
    return router < routers(network) ? 2 : -1;
}

static void list_neighbors(void *network, router_id_t router, router_id_t *neighbors)
{
    neighbors[0] = (router + routers(network) - 1) % routers(network);
    neighbors[1] = (router + 1) % routers(network);
}

static int locate_router(void *network, router_id_t router, int32_t *coordinates, int room)
{
    coordinates[0] = router;
    return room > 0 && router < routers(network) ? 1 : -1;
}

static router_id_t router_of(void *network, cn_id_t node)
{
    return node < nodes(network) ? node / NODES_PER_ROUTER : -1;
}

static int locate_node(void *network, cn_id_t node, int32_t *coordinates, int room)
{
    coordinates[1] = node % NODES_PER_ROUTER;
    return 1 + locate_router(network, router_of(network, node), coordinates, room);
}

static int node_count(void *network, router_id_t router)
{
    return router < routers(network) ? NODES_PER_ROUTER : -1;
}

static void list_nodes(void *network, router_id_t router, cn_id_t *list)
{
    for (int i = 0; i < node_count(network, router); i++)
        list[i] = router * NODES_PER_ROUTER + i;
}

#define WRITE(name, number, type, member)                                        \
    static int member(const type *prm, uint16_t thread, const dumpi_time *cpu,   \
                      const dumpi_time *wall, const dumpi_perfinfo *, void *out) \
    {                                                                            \
        cortex_dumpi_write(out, number, prm, thread, cpu, wall);                 \
        return 0;                                                                \
    }
#define MEMBER(name, number, type, member) .member = (member),

CORTEX_EACH_CALL(WRITE)

struct job {
    const char *output, *module, *class_name, *generator, *input;
    int ranks;
};

static bool run_rank(const struct job *job, int rank)
{
    static const libundumpi_callbacks writers = { CORTEX_EACH_CALL(MEMBER) };
    static int network = ROUTERS;
    cortex_topology ring = {&network,       routers,        nodes,          link_bandwidth,
                            node_bandwidth, neighbor_count, list_neighbors, locate_router,
                            locate_node,    router_of,      node_count,     list_nodes};
    libundumpi_cbpair callbacks[DUMPI_END_OF_STREAM], translation[DUMPI_END_OF_STREAM];
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s-%04d.bin", job->input ? job->input : "", rank);
    cortex_dumpi_profile *profile =
        cortex_undumpi_open(job->input ? path : nullptr, 0, (size_t)job->ranks, rank);
    cortex_dumpi_writer *out = profile ? cortex_dumpi_create(job->output, rank, "host") : nullptr;
    if (!out)
        exit(2);
    cortex_topology_set(profile, &ring);
    for (int other = 0; other < job->ranks; other++)
        cortex_placement_set(profile, (uint32_t)other, (uint32_t)(nodes(&network) - 1 - other));

    libundumpi_populate_callbacks(&writers, callbacks);
    libundumpi_populate_callbacks(CORTEX_PYTHON_TRANSLATION, translation);
    cortex_dumpi_start_stream_read(profile);
    printf("module: %d\n", cortex_python_set_module(job->module, job->class_name));
    if (job->generator)
        printf("generator: %d\n", cortex_python_call_generator(profile, job->generator));
    while (cortex_undumpi_read_single_call(profile, callbacks, translation, out, nullptr))
        continue;

    bool complete = !cortex_error(profile);
    cortex_undumpi_close(profile);
    return cortex_dumpi_finish(out) == 0 && complete;
}

static const char *optional(const char *word)
{
    return strcmp(word, "-") == 0 ? nullptr : word;
}

int main(int argc, char **argv)
{
    if (argc != 7)
        return 2;
    struct job job = {argv[1],           argv[3],           optional(argv[4]),
                      optional(argv[5]), optional(argv[6]), (int)strtol(argv[2], nullptr, 10)};
    bool complete = cortex_dumpi_write_meta(job.output, job.ranks) == 0;

    for (int rank = 0; rank < job.ranks; rank++)
        complete &= run_rank(&job, rank);
    return complete ? 0 : 1;
}
