/* report: one HTML file. The traffic is MPICH's with its default settings. */
#include "tools/report/report.h"

#include "tools/profile/work.h"
#include "tools/replay/crew.h"

#include <cortex/cortex-mpich.h>

static bool make_report(struct work *work)
{
    struct subject subject = {.first = work->sources[0],
                              .source_count = work->request->path_count,
                              .tree = work->tree,
                              .first_locations = work->second_locations,
                              .damaged = work->damaged,
                              .metrics = work->metrics,
                              .metric_count = work->request->metric_count};
    struct replay replay = {.source = work->sources[0],
                            .title = work->request->paths[0],
                            .out = work->out,
                            .context = &subject};
    struct diet all = whole_diet(CORTEX_MPICH_TRANSLATION);

    if (!cortex_has_calls(replay.source))
        return write_report(replay.out, replay.title, nullptr, &subject);
    return cortex_mpich_place(replay.source) == 0 && run_writer(&html_writer, &replay, &all);
}

const struct command report_command = {"report", MAIN_METRIC, true, make_report};
