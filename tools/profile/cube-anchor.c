#include "tools/profile/cube-anchor.h"

#include "tools/common/command.h"
#include "tools/common/quoting.h"

#include <cortex/cube.h>

/* What XML cannot hold becomes U+FFFD. White space is escaped only where a parser would change it,
 * since CubeLib does not read character references. */
static void write_part(FILE *xml, const char *text, size_t size, bool in_attribute)
{
    for (const char *end = text + size; text < end;) {
        unsigned char first = (unsigned char)*text;
        int length = first < 0x80 ? 1 : character_length((const unsigned char *)text);
        const char *entity = first == '&'   ? "&amp;"
                             : first == '<' ? "&lt;"
                             : first == '>' ? "&gt;"
                             : first == '"' ? "&quot;"
                                            : nullptr;
        if (entity)
            fputs(entity, xml);
        else if (first == '\t' || first == '\n' || first == '\r')
            fprintf(xml, in_attribute || first == '\r' ? "&#%d;" : "%c", first);
        else if (first < ' ' || length == 0 || strncmp(text, "\xef\xbf\xbe", 3) == 0 ||
                 strncmp(text, "\xef\xbf\xbf", 3) == 0)
            fputs("\xef\xbf\xbd", xml);
        else
            fwrite_unlocked(text, 1, (size_t)length, xml);
        text += length ? length : 1;
    }
}

static void write_attribute(FILE *xml, const char *name, const char *text, size_t size)
{
    fprintf(xml, " %s=\"", name);
    write_part(xml, text, size, true);
    fputc('"', xml);
}

static void write_element(FILE *xml, const char *name, const char *text)
{
    fprintf(xml, "<%s>", name);
    write_part(xml, text, strlen(text), false);
    fprintf(xml, "</%s>\n", name);
}

static void write_attributes(FILE *xml, const cortex_definitions *has)
{
    for (int i = 0; i < has->attribute_count; i++) {
        const cortex_attribute *attribute = &has->attributes[i];

        if (strncmp(attribute->name, "CLUSTER", strlen("CLUSTER")) == 0) /* they are expanded */
            continue;
        fputs("<attr", xml);
        write_attribute(xml, "key", attribute->name, strlen(attribute->name));
        write_attribute(xml, "value", attribute->value, strlen(attribute->value));
        fputs("/>\n", xml);
    }
}

bool keeps_words(const cortex_metric *metric)
{
    return metric->arithmetic == &cortex_real_mean || cortex_cube_dtype(metric->arithmetic);
}

static void open_metric(FILE *xml, const cortex_metric *metric)
{
    const char *dtype = metric->arithmetic == &cortex_real_mean ? "RATE"
                        : keeps_words(metric) ? cortex_cube_dtype(metric->arithmetic)
                                              : "DOUBLE";

    fprintf(xml, "<metric id=\"%d\" type=\"%s\"%s>\n", metric->id,
            metric->formula                      ? "POSTDERIVED"
            : metric->stored == CORTEX_INCLUSIVE ? "INCLUSIVE"
                                                 : "EXCLUSIVE",
            metric->hidden ? " viztype=\"GHOST\"" : "");
    write_element(xml, "disp_name", *metric->title ? metric->title : metric->name);
    write_element(xml, "uniq_name", metric->name);
    write_element(xml, "dtype", dtype);
    write_element(xml, "uom", metric->unit);
    write_element(xml, "url", "");
    write_element(xml, "descr", metric->description);
    if (metric->formula)
        write_element(xml, "cubepl", cortex_cube_program(metric->formula));
}

/* Finds the next metric after `after` that has this parent, or gives the number of metrics. */
static int next_part(const cortex_definitions *has, int parent, int after)
{
    while (++after < has->metric_count && has->metrics[after].parent != parent)
        continue;
    return after;
}

/* The parts of a metric that is left out move up. */
static void write_metrics(FILE *xml, const cortex_definitions *has, const bool *written)
{
    fputs("<metrics>\n", xml);
    for (int open = CORTEX_NONE, latest = CORTEX_NONE;;) {
        int part = next_part(has, open, latest);

        if (part < has->metric_count) {
            open = latest = part;
            if (written[part])
                open_metric(xml, &has->metrics[part]);
        } else if (open != CORTEX_NONE) {
            fputs(written[open] ? "</metric>\n" : "", xml);
            latest = open;
            open = has->metrics[open].parent;
        } else {
            break;
        }
    }
    fputs("</metrics>\n", xml);
}

static void write_region(FILE *xml, const cortex_region *region)
{
    fprintf(xml, "<region id=\"%d\"", region->id);
    write_attribute(xml, "mod", region->file, strlen(region->file));
    fprintf(xml, " begin=\"%d\" end=\"-1\">\n", region->line);
    write_element(xml, "name", region->name);
    fputs("<url></url>\n<descr></descr>\n</region>\n", xml);
}

/* `text` is such as "size=3, kind=odd". A comma that no name follows is part of a value. */
static void write_parameters(FILE *xml, const char *text)
{
    while (*text) {
        const char *value = strchrnul(text, '='), *end = value;

        while ((end = strstr(end, ", ")) && end[2 + strcspn(end + 2, ",=")] != '=')
            end += 2;
        end = end ? end : text + strlen(text);
        fputs("<parameter partype=\"string\"", xml);
        write_attribute(xml, "parkey", text, (size_t)(value - text));
        value += *value == '=';
        write_attribute(xml, "parvalue", value, (size_t)(end - value));
        fputs("/>\n", xml);
        text = *end ? end + 2 : end;
    }
}

/* CUBE wants the ids to be 0 to n - 1, in any order. */
static bool keeps_numbers(const struct work *work)
{
    int count = work->has->node_count, node = 0;
    bool *taken = allocate((size_t)count + 1, sizeof(bool));

    for (; node < count; node++) {
        int64_t number = number_of(work, node);

        if (number < 0 || number >= count || taken[number])
            break;
        taken[number] = true;
    }
    free(taken);
    return node == count;
}

static void write_program(FILE *xml, const struct work *work)
{
    bool has_numbers = keeps_numbers(work);
    int open = 0;

    fputs("<program>\n", xml);
    for (int i = 0; i < work->has->region_count; i++)
        write_region(xml, &work->has->regions[i]);
    for (int id = cortex_tree_next(work->tree, CORTEX_NONE, CORTEX_NONE); id != CORTEX_NONE;) {
        const cortex_node *node = &work->has->nodes[id];

        fprintf(xml, "<cnode id=\"%d\"", has_numbers ? (int)number_of(work, id) : id);
        if (node->line != CORTEX_NONE)
            fprintf(xml, " line=\"%d\"", node->line);
        fprintf(xml, " calleeId=\"%d\">\n", node->region);
        write_parameters(xml, node->parameters);
        id = cortex_tree_next(work->tree, CORTEX_NONE, id);
        for (open++; open > (id == CORTEX_NONE ? 0 : cortex_tree_depth(work->tree, id)); open--)
            fputs("</cnode>\n", xml);
    }
    fputs("</program>\n", xml);
}

static int compare_places(const void *first, const void *second)
{
    const cortex_location *one = first, *other = second;
    int hosts = strcmp(one->host, other->host);

    return hosts ? hosts : one->rank != other->rank ? one->rank - other->rank : one->id - other->id;
}

static void write_system(FILE *xml, const cortex_definitions *has)
{
    size_t count = (size_t)has->location_count;
    cortex_location *sorted = allocate(count, sizeof *sorted);
    int hosts = 0, processes = 0;

    qsort(memcpy(sorted, has->locations, count * sizeof *sorted), count, sizeof *sorted,
          compare_places);
    fputs("<system>\n<systemtreenode Id=\"0\">\n<name>machine</name>\n<class>machine</class>\n",
          xml);
    for (const cortex_location *at = sorted; at < sorted + count; at++) {
        bool new_host = at == sorted || strcmp(at->host, at[-1].host) != 0;
        bool new_process = new_host || at->rank != at[-1].rank;
        int rank = at->rank < 0 ? 0 : at->rank;

        fputs(new_process && at > sorted ? "</locationgroup>\n" : "", xml);
        if (new_host) {
            fprintf(xml, "%s<systemtreenode Id=\"%d\">\n", at > sorted ? "</systemtreenode>\n" : "",
                    ++hosts);
            write_element(xml, "name", at->host);
            write_element(xml, "class", "node");
        }
        if (new_process)
            fprintf(xml,
                    "<locationgroup Id=\"%d\">\n<name>MPI Rank %d</name>\n<rank>%d</rank>\n"
                    "<type>process</type>\n",
                    processes++, rank, rank);
        fprintf(xml, "<location Id=\"%d\">\n", at->id);
        write_element(xml, "name", at->name);
        fprintf(xml, "<rank>%d</rank>\n<type>thread</type>\n</location>\n",
                at->thread < 0 ? 0 : at->thread);
    }
    fputs("</locationgroup>\n</systemtreenode>\n</systemtreenode>\n"
          "<topologies>\n</topologies>\n</system>\n",
          xml);
    free(sorted);
}

char *cube_anchor(const struct work *work, const bool *written, size_t *size)
{
    char *text = nullptr;
    FILE *xml = open_memstream(&text, size);

    if (!xml)
        return nullptr;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<cube version=\"4.4\">\n", xml);
    write_attributes(xml, work->has);
    fputs("<doc>\n<mirrors>\n</mirrors>\n</doc>\n", xml);
    write_metrics(xml, work->has, written);
    write_program(xml, work);
    write_system(xml, work->has);
    fputs("</cube>\n", xml);

    bool failed = ferror(xml);
    if (fclose(xml) == 0 && !failed)
        return text;
    free(text);
    return nullptr;
}
