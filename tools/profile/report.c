/* report: one HTML file. The traffic is MPICH's with its default settings. */
#include "tools/report/report.h"

#include "tools/profile/work.h"
#include "tools/replay/feed.h"

#include <cortex/cortex-mpich.h>

static bool make_report(struct work *work)
{
    static const struct writer counter = {.message = count_traffic};
    struct replay replay = {.source = work->sources[0], .out = work->out};
    struct diet all = {CORTEX_MPICH_TRANSLATION, INT64_MIN, INT64_MAX, .compute_scale = 1};
    bool whole = !cortex_has_calls(replay.source) || feed_writer(&counter, &replay, &all);

    return write_report(work->out, work->request->paths[0], work->sources,
                        work->request->path_count) &&
           whole;
}

const struct command report_command = {"report", NO_TREE, false, make_report};
