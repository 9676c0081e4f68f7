#include "tools/common/command.h"
#include "tools/common/locations.h"
#include "tools/report/sections.h"

enum { MOST_ATTRIBUTES = 200, METRICS_READ_AT_ONCE = 8 };

static const unsigned char page[] = {
#include "tools/report/page.inc"
    0};

int *selected_locations(const cortex_tree *tree, int *count)
{
    const cortex_definitions *has = cortex_tree_definitions(tree);
    int *ids = allocate((size_t)has->location_count, sizeof *ids);

    *count = 0;
    for (int id = 0; id < has->location_count; id++)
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

static bool wants(const cortex_metric *metric, void *user)
{
    (void)user;
    return metric->preferred || metric->id < METRICS_READ_AT_ONCE;
}

bool write_report(struct output *out, const char *title, struct traffic *traffic,
                  struct sources all)
{
    cortex_source *const *sources = all.items;
    static const char marker[] = "@DATA@";
    const char *gap = strstr((const char *)page, marker);
    cortex_tree *tree =
        cortex_tree_new(&(cortex_tree_options){.per_location = true, .wants = wants});
    bool whole = true;

    if (!tree)
        return false;
    for (const char *at = (const char *)page; at < gap; at++)
        commit(out, put_char(reserve(out), *at));
    json_open(out, NULL, '{');
    json_text(out, "title", title);
    json_text(out, "format", cortex_format_name(sources[0]));
    json_number(out, "sources", all.count);
    write_traffic(out, traffic);
    for (int i = 0; i < all.count; i++) {
        whole &= cortex_tree_add(tree, sources[i]) == 0;
        if (i == 0 && whole)
            whole = write_timeline(out, tree, sources[0]);
    }
    whole &= write_calls(out, tree);
    write_attributes(out, cortex_tree_definitions(tree));
    write_notes(out);
    json_close(out, '}');
    write_text(out, gap + strlen(marker));
    cortex_tree_free(tree);
    return whole;
}
