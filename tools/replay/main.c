/* cortex-replay: the messages that MPICH would send for a trace. */
#include "tools/common/command.h"
#include "tools/common/staging.h"
#include "tools/replay/check.h"
#include "tools/replay/feed.h"
#include "tools/replay/options.h"
#include "tools/replay/python.h"

#include <cortex/cortex-mpich.h>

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

static bool write_to(const char *path, const struct options *options, cortex_source *source,
                     struct diet *diet)
{
    static struct output out;
    struct replay replay = {
        .source = source, .title = options->trace, .out = &out, .per_node = options->per_node};

    if (options->writer->writes_folder) {
        replay.folder = path;
        return feed_writer(options->writer, &replay, diet);
    }
    if (!open_output(&out, path, options->output))
        return false;
    bool complete = feed_writer(options->writer, &replay, diet);
    return close_output(&out) && complete;
}

static bool write_stream(struct check *check, struct diet *diet)
{
    const struct options *options = check->options;
    const char *path = options->output;

    if (path && !(path = options->writer->writes_folder ? stage_folder(path) : stage_file(path)))
        return false;
    bool is_staged = path != options->output;
    bool may_write = !(options->check || options->writer->runs) ||
                     (is_staged && start_check(check)) || run_check(check);
    bool complete = may_write && finish_check(check, write_to(path, options, check->source, diet));
    return finish_staging(complete, is_input, &(struct inputs){options, check->source});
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
    struct check check = {options, source, .translation = diet->translation};
    bool done = writer ? write_stream(&check, diet) : run_check(&check);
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
