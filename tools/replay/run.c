/* A step that may fail on one member only ends with an agreement, so that all go the same way. */
#include "tools/replay/run.h"

#include "tools/common/staging.h"
#include "tools/replay/clocks.h"
#include "tools/replay/crew.h"
#include "tools/replay/python.h"
#include "tools/replay/relay.h"
#include "tools/replay/window.h"

#include <cortex/cortex-mpich.h>

#include <inttypes.h>

struct run {
    const struct options *options;
    struct replay replay;
    struct diet diet;
};

static bool check(const struct run *run)
{
    const struct writer *writer = run->options->writer;
    cortex_source *source = run->replay.source;
    cortex_verdict verdict;

    if (writer && writer->sent_sizes)
        cortex_keep_sent_sizes(source);
    if (cortex_check(source, run->diet.translation, &verdict) != 0) {
        complain("%s does not pass the check%s", run->options->trace,
                 writer ? ", so nothing is written" : "");
        return false;
    }
    if (!writer && is_leader(run->replay.team))
        printf("The stream runs to the end: %d ranks, %" PRId64 " messages%s.\n",
               cortex_world_size(source), verdict.messages,
               verdict.buffered ? ", where sends are buffered" : ", none of them buffered");
    return true;
}

static bool is_input(const char *path, void *context)
{
    const struct run *run = context;
    const struct options *options = run->options;

    return cortex_mpich_reads_file(path) || is_same_file(path, (void *)options->nodes) ||
           is_same_file(path, (void *)options->script) ||
           cortex_reads_file(run->replay.source, path);
}

/* `path` is the leader's. */
static bool write_folder(struct run *run, const char *path)
{
    cortex_parcel name = {allocate(PATH_MAX, 1), PATH_MAX};

    snprintf((char *)name.data, PATH_MAX, "%s", path ? path : "");
    follow_leader(run->replay.team, &name);
    run->replay.folder = name.data;
    bool complete = run_writer(run->options->writer, &run->replay, &run->diet);
    free((void *)name.data);
    return complete;
}

static bool write_file(struct run *run, const char *path)
{
    struct output out;
    bool is_open = is_leader(run->replay.team) && open_output(&out, path, run->options->output);

    run->replay.out = is_open ? &out : nullptr;
    bool complete = cortex_all_agree(run->replay.team, is_open || !is_leader(run->replay.team)) &&
                    run_writer(run->options->writer, &run->replay, &run->diet);
    run->replay.out = nullptr;
    return (!is_open || close_output(&out)) && complete;
}

static bool write_output(struct run *run, const char *path, bool prepares_check)
{
    const struct writer *writer = run->options->writer;
    bool has_clocks = true;
    int64_t *offsets =
        writer->one_clock ? set_clocks(&run->replay, &run->diet, &has_clocks) : nullptr;

    run->replay.clock_offsets = offsets;
    if (prepares_check)
        cortex_prepare_check(run->replay.source, run->diet.translation);
    bool complete = writer->writes_folder ? write_folder(run, path) : write_file(run, path);
    free(offsets);
    if (complete && !has_clocks && is_leader(run->replay.team))
        complain("%s: a rank could not be read while the clocks were set, although it could later. "
                 "Memory or the file system may have failed for a moment; try again",
                 run->options->trace);
    return complete && has_clocks;
}

static bool write_stream(struct run *run)
{
    const struct options *options = run->options;
    const struct writer *writer = options->writer;
    bool stages = options->output && is_leader(run->replay.team);
    const char *path = !stages                 ? nullptr
                       : writer->writes_folder ? stage_folder(options->output)
                                               : stage_file(options->output);
    /* Nobody sees a folder before it is whole, so one reading can serve for it and for the check.
     */
    bool checks = options->check || writer->runs,
         checks_last = checks && writer->writes_folder && !writer->sent_sizes && !options->partial;
    bool complete = cortex_all_agree(run->replay.team, path || !stages) &&
                    (!checks || checks_last || check(run));

    complete = complete && write_output(run, path, checks_last);
    return finish_staging(complete && (!checks_last || check(run)), is_input, run);
}

static bool open_source(struct run *run)
{
    const struct options *options = run->options;
    cortex_source *source = run->replay.source = cortex_open(options->trace);

    if (!source)
        return false;
    if (options->script &&
        !(run->diet.translation = load_python(options->script, options->script_class)))
        return false;
    cortex_set_threads(source, options->script ? 1 : options->threads); /* it may keep state */
    if (options->partial)
        cortex_allow_partial(source);
    return true;
}

static bool place_ranks(const struct options *options, cortex_source *source)
{
    if (options->nodes || options->ranks_per_node)
        return cortex_place_ranks(source, options->ranks_per_node, options->nodes) == 0;
    return cortex_mpich_place(source) == 0;
}

static int carry_out(struct run *run)
{
    const struct options *options = run->options;
    cortex_team *team = run->replay.team;

    if (!cortex_all_agree(team, open_source(run)))
        return EXIT_FAILURE;
    cortex_source *source = run->replay.source;
    if ((team && cortex_share(source, team) != 0) ||
        !cortex_all_agree(team, place_ranks(options, source)) ||
        (options->writer && !survey_window(&run->replay, &run->diet)))
        return EXIT_FAILURE;
    if (!cortex_all_agree(team,
                          !options->ranks || cortex_select_ranks(source, options->ranks) == 0))
        return EXIT_USAGE;
    bool done = options->writer ? write_stream(run) : check(run);
    return cortex_all_agree(team, done) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int run_replay(const struct options *options, cortex_team *team)
{
    struct run run = {
        options,
        {.team = team, .title = options->trace, .per_node = options->per_node},
        {options->no_translation ? CORTEX_PLAIN_TRANSLATION : CORTEX_MPICH_TRANSLATION,
         options->from, options->until, options->compute_scale, options->min_bytes, nullptr}};
    int status = carry_out(&run);

    free_channels(&run.diet.surveyed);
    cortex_close(run.replay.source);
    return status;
}
