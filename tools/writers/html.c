/* html: the report, with the traffic that the options select. */
#include "tools/report/report.h"

static void end(struct replay *replay)
{
    replay->failed |= !write_report(replay->out, replay->title, &replay->source, 1);
}

const struct writer html_writer = {.name = "html", .message = count_traffic, .end = end};
