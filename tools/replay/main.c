/* cortex-replay: the messages that MPICH would send for a trace. */
#include "tools/common/command.h"
#include "tools/common/staging.h"
#include "tools/replay/feed.h"
#include "tools/replay/options.h"

#include <cortex/cortex-mpich.h>

#include <inttypes.h>

struct inputs {
    const struct options *options;
    cortex_source *source;
};

static bool is_input(const char *path, void *context)
{
    const struct inputs *inputs = context;

    for (int i = 0; i < inputs->options->settings_file_count; i++)
        if (is_same_file(path, (void *)inputs->options->settings_files[i]))
            return true;
    return is_same_file(path, (void *)inputs->options->nodes) ||
           cortex_reads_file(inputs->source, path);
}

static bool check(const struct options *options, cortex_source *source)
{
    cortex_verdict verdict;

    if (cortex_check(source, CORTEX_MPICH_TRANSLATION, &verdict) != 0) {
        complain("%s does not pass the check", options->trace);
        return false;
    }
    if (options->writer)
        return true;
    printf("The stream runs to the end: %d ranks, %" PRId64 " messages%s.\n",
           cortex_world_size(source), verdict.messages,
           verdict.buffered ? ", where sends are buffered" : ", none of them buffered");
    if (fflush(stdout) != 0)
        complain("standard output cannot be written");
    return !ferror(stdout);
}

static bool write_stream(const struct options *options, cortex_source *source)
{
    static struct output out;
    struct replay replay = {.source = source, .out = &out};
    const char *path = NULL;

    bool complete = (!options->output || (path = stage_file(options->output))) &&
                    open_output(&out, path, options->output);
    if (complete) {
        complete = feed_writer(options->writer, &replay,
                               options->no_translation ? CORTEX_PLAIN_TRANSLATION
                                                       : CORTEX_MPICH_TRANSLATION);
        complete &= close_output(&out);
    }
    return finish_staging(complete, is_input, &(struct inputs){options, source});
}

static int run(const struct options *options, cortex_source *source)
{
    if (options->ranks && cortex_select_ranks(source, options->ranks) != 0)
        return EXIT_USAGE;
    if ((options->nodes || options->ranks_per_node) &&
        cortex_place_ranks(source, options->ranks_per_node, options->nodes) != 0)
        return EXIT_FAILURE;
    if (options->partial)
        cortex_allow_partial(source);
    bool done = (!options->check || check(options, source)) &&
                (!options->writer || write_stream(options, source));
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct options options = parse_options(argc, argv);
    cortex_source *source = cortex_open(options.trace);
    int status = source ? run(&options, source) : EXIT_FAILURE;

    cortex_close(source);
    return status;
}
