/* info: what a source holds, apart from its values. */
#include "tools/common/locations.h"
#include "tools/profile/work.h"

enum { LOCATIONS_IN_TEXT = 8, LONGEST_DETAIL = 1024 };

static void row(struct sheet *sheet, const char *kind, const char *name, const char *value)
{
    text_cell(sheet, kind);
    text_cell(sheet, name);
    text_cell(sheet, value);
}

static void count_row(struct sheet *sheet, const char *name, int count)
{
    char text[16];

    snprintf(text, sizeof text, "%d", count);
    row(sheet, "count", name, text);
}

static void metric_row(struct sheet *sheet, const struct work *work, const cortex_metric *metric)
{
    bool titled = *metric->title && strcmp(metric->title, metric->name) != 0,
         nested = metric->parent != CORTEX_NONE;
    char text[LONGEST_DETAIL];

    snprintf(text, sizeof text, "%s%s%s%s%s%s%s%s%s", titled ? metric->title : "",
             titled ? ", " : "", metric->unit, *metric->unit ? ", " : "",
             *metric->unavailable                 ? "unavailable: "
             : metric->formula                    ? "derived"
             : metric->stored == CORTEX_INCLUSIVE ? "stored inclusive"
                                                  : "stored exclusive",
             metric->unavailable, nested ? ", part of " : "",
             nested ? work->has->metrics[metric->parent].name : "",
             metric->hidden ? ", hidden" : "");
    row(sheet, "metric", metric->name, text);
}

static void location_row(struct sheet *sheet, const cortex_location *location)
{
    char id[16], name[LONGEST_LOCATION], text[LONGEST_DETAIL];

    snprintf(id, sizeof id, "%d", location->id);
    snprintf(text, sizeof text, "%s%s%s", name_location(location, name),
             *location->host ? " on " : "", location->host);
    row(sheet, "location", id, text);
}

static bool write_info(struct work *work)
{
    static const struct column columns[] = {{"kind", -9}, {"name", -32}, {"value", TO_THE_END}, {}};
    const cortex_definitions *has = work->has;
    struct sheet sheet = begin_sheet(work->out, work->request->style, columns);
    bool cut = sheet.style == TEXT && has->location_count > LOCATIONS_IN_TEXT;

    for (int i = 0; i < work->request->path_count; i++)
        row(&sheet, "source", cortex_format_name(work->sources[i]), work->request->paths[i]);
    count_row(&sheet, "locations", has->location_count);
    count_row(&sheet, "regions", has->region_count);
    count_row(&sheet, "nodes", has->node_count);
    for (int i = 0; i < has->attribute_count; i++)
        row(&sheet, "attribute", has->attributes[i].name, has->attributes[i].value);
    for (int i = 0; i < has->metric_count; i++)
        metric_row(&sheet, work, &has->metrics[i]);
    for (int i = 0; i < has->module_count; i++) {
        const char *slash = strrchr(has->modules[i], '/');
        row(&sheet, "module", slash ? slash + 1 : has->modules[i], has->modules[i]);
    }
    for (int i = 0; i < (cut ? LOCATIONS_IN_TEXT : has->location_count); i++)
        location_row(&sheet, &has->locations[i]);
    if (cut)
        row(&sheet, "location", "...", "--format tsv lists them all");
    return true;
}

const struct command info_command = {"info", NO_METRIC, false, write_info};
