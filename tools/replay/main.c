/* cortex-replay: the messages that MPICH would send for a trace. */
#include "tools/common/command.h"
#include "tools/common/staging.h"
#include "tools/replay/feed.h"
#include "tools/replay/options.h"
#include "tools/replay/python.h"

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
           is_same_file(path, (void *)inputs->options->script) ||
           cortex_reads_file(inputs->source, path);
}

static bool check(const struct options *options, cortex_source *source, const struct diet *diet)
{
    cortex_verdict verdict;

    if (options->writer && options->writer->sent_sizes)
        cortex_keep_sent_sizes(source);
    if (cortex_check(source, diet->translation, &verdict) != 0) {
        complain("%s does not pass the check%s", options->trace,
                 options->writer ? ", so nothing is written" : "");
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

static bool write_stream(const struct options *options, cortex_source *source, struct diet *diet)
{
    static struct output out;
    struct replay replay = {.source = source, .out = &out, .per_node = options->per_node};
    const char *path = NULL;
    bool complete = false;

    if (options->writer->writes_folder) {
        replay.folder = stage_folder(options->output);
        complete = replay.folder && feed_writer(options->writer, &replay, diet);
    } else if ((!options->output || (path = stage_file(options->output))) &&
               open_output(&out, path, options->output)) {
        complete = feed_writer(options->writer, &replay, diet);
        complete &= close_output(&out);
    }
    return finish_staging(complete, is_input, &(struct inputs){options, source});
}

static int run(const struct options *options, cortex_source *source, struct diet *diet)
{
    const struct writer *writer = options->writer;

    if (options->script &&
        !(diet->translation = load_python(options->script, options->script_class)))
        return EXIT_FAILURE;
    if ((options->nodes || options->ranks_per_node) &&
        cortex_place_ranks(source, options->ranks_per_node, options->nodes) != 0)
        return EXIT_FAILURE;
    if (options->partial)
        cortex_allow_partial(source);
    if (writer && !survey_window(diet, source))
        return EXIT_FAILURE;
    if (options->ranks && cortex_select_ranks(source, options->ranks) != 0)
        return EXIT_USAGE;
    bool checks = options->check || (writer && writer->runs);
    bool done = (!checks || check(options, source, diet)) &&
                (!writer || write_stream(options, source, diet));
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    hand_over_for_python(argv);
    struct options options = parse_options(argc, argv);
    struct diet diet = {.translation = options.no_translation ? CORTEX_PLAIN_TRANSLATION
                                                              : CORTEX_MPICH_TRANSLATION,
                        .from = options.from,
                        .until = options.until,
                        .compute_scale = options.compute_scale,
                        .min_bytes = options.min_bytes};
    cortex_source *source = cortex_open(options.trace);
    int status = source ? run(&options, source, &diet) : EXIT_FAILURE;

    free_channels(&diet.channels);
    cortex_close(source);
    return status;
}
