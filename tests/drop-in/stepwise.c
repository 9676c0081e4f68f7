/* Reads a rank file one call at a time, as CODES does with and without ENABLE_CORTEX. Prints the
 * sections that it finds, each send, and whether it reached MPI_Finalize. */
#include <dumpi/libundumpi/bindings.h>
#include <dumpi/libundumpi/libundumpi.h>
#ifdef ENABLE_CORTEX
#include <cortex/cortex-mpich.h>

extern cortex_topology dragonfly_dally_cortex_topology;
#endif
#ifdef OWN_TOPOLOGY
cortex_topology dragonfly_dally_cortex_topology = {0};
#endif

static int print_send(const dumpi_send *call, uint16_t thread, const dumpi_time *cpu,
                      const dumpi_time *wall, const dumpi_perfinfo *perf, void *uarg)
{
    (void)thread, (void)cpu, (void)wall, (void)perf;
    printf("%s: %d to %d\n", (const char *)uarg, call->count, call->dest);
    return 0;
}

static void print_sections(dumpi_profile *file)
{
    dumpi_header *header = undumpi_read_header(file);
    dumpi_footer *footer = undumpi_read_footer(file);
    dumpi_keyval_record *keyvals = undumpi_read_keyval_record(file);
    dumpi_sizeof sizes = undumpi_read_datatype_sizes(file);

    printf("%s: %u calls, %d keys, %d types\n", header->hostname,
           footer->call_count[DUMPI_ALL_FUNCTIONS], keyvals->count, sizes.count);
    dumpi_free_header(header);
    dumpi_free_footer(footer);
    dumpi_free_keyval_record(keyvals);
    free(sizes.size);
}

int main(int argc, char **argv)
{
    libundumpi_callbacks callbacks;
    libundumpi_cbpair calls[DUMPI_END_OF_STREAM];
    dumpi_profile *file = undumpi_open(argv[argc - 1]);
    int finalized = 0;

    if (!file)
        return 1;
    libundumpi_clear_callbacks(&callbacks);
    callbacks.on_send = print_send;
    libundumpi_populate_callbacks(&callbacks, calls);
    undumpi_read_single_call(file, calls, "first", &finalized);
    undumpi_read_single_call(file, calls, "second", &finalized);
    print_sections(file);
    dumpi_start_stream_read(file);
    while (undumpi_read_single_call(file, calls, "recorded", &finalized))
        continue;
    printf("finalized: %d\n", finalized);
    undumpi_close(file);

#ifdef ENABLE_CORTEX
    libundumpi_cbpair translation[DUMPI_END_OF_STREAM];
    cortex_dumpi_profile *profile = cortex_undumpi_open(argv[argc - 1], 0, 2, 0);

    cortex_topology_set(profile, &dragonfly_dally_cortex_topology);
    libundumpi_populate_callbacks(CORTEX_MPICH_TRANSLATION, translation);
    while (cortex_undumpi_read_single_call(profile, calls, translation, "translated", &finalized))
        continue;
    cortex_undumpi_close(profile);
#endif
    return 0;
}
