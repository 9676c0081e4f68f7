#include "tools/common/command.h"
#include "tools/common/locations.h"
#include "tools/report/page.h"
#include "tools/report/sections.h"

enum { MOST_ATTRIBUTES = 200, METRICS_READ_AT_ONCE = 8 };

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

    json_text(out, nullptr, name_location(location, name));
}

static void write_attributes(struct output *out, const cortex_definitions *has)
{
    json_number(out, "attributeCount", has->attribute_count);
    json_open(out, "attributes", '[');
    for (int i = 0; i < has->attribute_count && i < MOST_ATTRIBUTES; i++) {
        json_open(out, nullptr, '[');
        json_text(out, nullptr, has->attributes[i].name);
        json_long_text(out, nullptr, has->attributes[i].value);
        json_close(out, ']');
    }
    json_close(out, ']');
}

static void write_notes(struct output *out)
{
    json_open(out, "notes", '[');
    for (int i = 0; earlier_message(i); i++)
        json_long_text(out, nullptr, earlier_message(i));
    json_close(out, ']');
}

bool is_read_for_report(const cortex_metric *metric, void *)
{
    return metric->preferred || metric->id < METRICS_READ_AT_ONCE;
}

bool write_report(struct output *out, const char *title, struct traffic *traffic,
                  const struct subject *subject)
{
    write_page_before_data(out);
    json_open(out, nullptr, '{');
    json_text(out, "title", title);
    json_text(out, "format", cortex_format_name(subject->first));
    json_number(out, "sources", subject->source_count);
    write_traffic(out, traffic);
    bool whole = !subject->damaged && write_timeline(out, subject);
    whole &= write_calls(out, subject);
    write_attributes(out, cortex_tree_definitions(subject->tree));
    write_notes(out);
    json_close(out, '}');
    write_page_after_data(out);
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
