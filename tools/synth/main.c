/* cortex-synth: DUMPI traces of made-up programs, for any number of ranks. */
#include "tools/common/command.h"
#include "tools/common/option-values.h"
#include "tools/common/staging.h"
#include "tools/synth/patterns.h"

#include <cortex/parallel.h>

#include <stdatomic.h>

enum { MOST_RANKS = 1 << 22, MOST_BYTES = INT32_MAX / 8, OPTION_PPN = 256 };

struct options {
    const struct pattern *pattern;
    const char *folder;
    int ranks_per_node, threads;
    struct program program;
};

static const char *pattern_name(int choice)
{
    return patterns[choice].name;
}

static error_t take_option(int key, char *value, struct argp_state *state)
{
    struct options *options = state->input;

    switch (key) {
    case 'n':
        options->program.size = number_option(state, "--ranks", value, 1, MOST_RANKS);
        break;
    case 's':
        options->program.steps = number_option(state, "--steps", value, 0, INT32_MAX);
        break;
    case 'b':
        options->program.bytes = number_option(state, "--bytes", value, 0, MOST_BYTES);
        break;
    case OPTION_PPN:
        options->ranks_per_node = number_option(state, "--ppn", value, 1, MOST_RANKS);
        break;
    case 'j':
        options->threads = threads_option(state, value);
        break;
    case 'o':
        options->folder = value;
        break;
    case ARGP_KEY_ARG:
        if (options->pattern)
            argp_error(state, "one pattern at a time, please");
        options->pattern =
            &patterns[choice_option(state, "there is no pattern", value, pattern_name)];
        break;
    case ARGP_KEY_END:
        if (!options->pattern || !options->folder)
            argp_error(state, "a pattern and -o FOLDER are needed");
        break;
    default:
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"ranks", 'n', "N", 0, "The size of the world (default 8)", 0},
            {"steps", 's', "N", 0, "How often the pattern repeats (default 10)", 0},
            {"bytes", 'b', "N", 0, "The size of a typical message (default 4096)", 0},
            {"ppn", OPTION_PPN, "N", 0, "Ranks that share a host name (default 1)", 0},
            {"output", 'o', "FOLDER", 0, "Where trace.meta and its rank files go", 0},
            THREADS_OPTION,
            {}},
    .parser = take_option,
    .args_doc = "PATTERN -o FOLDER",
    .doc = "Write the DUMPI trace of a made-up program.\v"
           "Patterns:\n"
           "  stencil  halo exchanges on a periodic 3-D grid, and an MPI_Allreduce\n"
           "  box      the same on a grid with borders, where the peer is MPI_PROC_NULL\n"
           "  anyone   the stencil with MPI_ANY_SOURCE, and without statuses\n"
           "  eager    the stencil with blocking sends first, which MPI has to buffer\n"
           "  fft      MPI_Alltoall within the rows and columns of split communicators\n"
           "  splits   in each step, new groups of 16 ranks make an MPI_Allreduce\n"
           "  shuffle  MPI_Alltoallv on the world, with uneven counts\n"
           "  sweep    all 16 collectives, with changing roots and sizes\n"
           "  workers  rank 0 serves the others through wildcard receives"};

struct trace {
    const struct options *options;
    char prefix[PATH_MAX];
    atomic_bool failed;
};

static void write_rank(int rank, int thread, void *user)
{
    struct trace *trace = user;
    const struct options *options = trace->options;
    struct program program = options->program;
    char host[32];

    if (trace->failed)
        return;
    snprintf(host, sizeof host, "node%03d", rank / options->ranks_per_node);
    program.rank = rank;
    program.writer = cortex_dumpi_create(trace->prefix, rank, host);
    if (program.writer)
        run_pattern(options->pattern, &program);
    if (!program.writer || cortex_dumpi_finish(program.writer) != 0)
        trace->failed = true;
    if (thread == 0)
        show_progress((double)rank / program.size);
}

static bool write_trace(const struct options *options, const char *folder)
{
    struct trace trace = {.options = options};

    snprintf(trace.prefix, sizeof trace.prefix, "%s/trace", folder);
    cortex_in_parallel(options->threads, options->program.size, write_rank, &trace);
    hide_progress();
    return !trace.failed && cortex_dumpi_write_meta(trace.prefix, options->program.size) == 0;
}

int main(int argc, char **argv)
{
    struct options options = {.ranks_per_node = 1,
                              .threads = available_threads(1),
                              .program = {.size = 8, .steps = 10, .bytes = 4096}};

    start_command(&parser, argc, argv, &options);
    const char *folder = stage_folder(options.folder);
    return finish_staging(folder && write_trace(&options, folder), nullptr, nullptr) ? EXIT_SUCCESS
                                                                                     : EXIT_FAILURE;
}
