#include "tools/common/command.h"
#include "tools/common/locations.h"
#include "tools/report/sections.h"

enum { MOST_ATTRIBUTES = 200, METRICS_READ_AT_ONCE = 8 };

static const unsigned char page[] = {
#include "tools/report/page.inc"
    0};

int *selected_locations(const cortex_tree *tree, int end, int *count)
{
    const cortex_definitions *has = cortex_tree_definitions(tree);
    int *ids = allocate((size_t)end, sizeof *ids);

    *count = 0;
    for (int id = 0; id < end; id++)
        if (has->locations[id].selected)
            ids[(*count)++] = id;
    return ids;
}

void write_location(struct output *out, const cortex_location *location)
{
    char name[LONGEST_LOCATION];

    json_text(out, NULL, name_location(location, name));
}

static void write_attributes(struct output *out, const cortex_definitions *has)
{
    json_number(out, "attributeCount", has->attribute_count);
    json_open(out, "attributes", '[');
    for (int i = 0; i < has->attribute_count && i < MOST_ATTRIBUTES; i++) {
        json_open(out, NULL, '[');
        json_text(out, NULL, has->attributes[i].name);
        json_long_text(out, NULL, has->attributes[i].value);
        json_close(out, ']');
    }
    json_close(out, ']');
}

static void write_notes(struct output *out)
{
    json_open(out, "notes", '[');
    for (int i = 0; earlier_message(i); i++)
        json_long_text(out, NULL, earlier_message(i));
    json_close(out, ']');
}

bool is_read_for_report(const cortex_metric *metric, void *user)
{
    (void)user;
    return metric->preferred || metric->id < METRICS_READ_AT_ONCE;
}

bool write_report(struct output *out, const char *title, struct traffic *traffic,
                  const struct subject *subject)
{
    static const char marker[] = "@DATA@";
    const char *gap = strstr((const char *)page, marker);

    for (const char *at = (const char *)page; at < gap; at++)
        commit(out, put_char(reserve(out), *at));
    json_open(out, NULL, '{');
    json_text(out, "title", title);
    json_text(out, "format", cortex_format_name(subject->first));
    json_number(out, "sources", subject->source_count);
    write_traffic(out, traffic);
    bool whole = !subject->damaged && write_timeline(out, subject);
    whole &= write_calls(out, subject);
    write_attributes(out, cortex_tree_definitions(subject->tree));
    write_notes(out);
    json_close(out, '}');
    write_text(out, gap + strlen(marker));
    return whole;
}

bool write_report_of(struct output *out, const char *title, struct traffic *traffic,
                     cortex_source *source)
{
    cortex_tree_options options = {.per_location = true, .wants = is_read_for_report};
    struct subject subject = {source, 1, .tree = cortex_tree_new(&options)};

    if (!subject.tree)
        return false;
    subject.damaged = cortex_tree_add(subject.tree, source) != 0;
    subject.first_locations = cortex_tree_definitions(subject.tree)->location_count;
    bool whole = write_report(out, title, traffic, &subject);
    cortex_tree_free(subject.tree);
    return whole;
}
