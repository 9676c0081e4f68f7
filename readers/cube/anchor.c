#include "readers/cube/anchor.h"

#include "readers/cube/xml.h"
#include "support/text.h"

#include <limits.h>

enum element { OTHER, DOCUMENT, ROOT, METRIC, REGION, NODE, GROUP, LOCATION, TEXT, RANK };

struct open_element {
    enum element element;
    int index; /* of the thing it defines, or the offset of the text it sets */
};

struct anchor {
    struct cube_xml xml;
    CX_VECTOR(struct open_element) open;
    CX_VECTOR(char) parameters; /* of the latest node */
};

static const struct open_element ignored = {OTHER, 0};

/* The elements that hold a text of their parent. */
static const struct {
    enum element parent;
    int offset;
    const char *name;
} texts[] = {
    {REGION, offsetof(struct cube_region, name), "name"},
    {REGION, offsetof(struct cube_region, mangled_name), "mangled_name"},
    {REGION, offsetof(struct cube_region, paradigm), "paradigm"},
    {REGION, offsetof(struct cube_region, role), "role"},
    {REGION, offsetof(struct cube_region, url), "url"},
    {REGION, offsetof(struct cube_region, description), "descr"},
    {GROUP, offsetof(struct cube_place, name), "name"},
    {GROUP, offsetof(struct cube_place, type), "type"},
    {LOCATION, offsetof(struct cube_place, name), "name"},
    {LOCATION, offsetof(struct cube_place, type), "type"},
    {METRIC, offsetof(struct cube_metric, name), "uniq_name"},
    {METRIC, offsetof(struct cube_metric, title), "disp_name"},
    {METRIC, offsetof(struct cube_metric, dtype), "dtype"},
    {METRIC, offsetof(struct cube_metric, unit), "uom"},
    {METRIC, offsetof(struct cube_metric, value), "val"},
    {METRIC, offsetof(struct cube_metric, url), "url"},
    {METRIC, offsetof(struct cube_metric, description), "descr"},
    {METRIC, offsetof(struct cube_metric, expression), "cubepl"},
    {METRIC, offsetof(struct cube_metric, initialization), "cubeplinit"},
    {METRIC, offsetof(struct cube_metric, aggregation), "cubeplaggr"},
};

static bool is(const char *text, const char *other)
{
    return strcmp(text, other) == 0;
}

static void *thing_of(struct cube *cube, struct open_element open)
{
    switch (open.element) {
    case METRIC:
        return &cube->metrics.items[open.index];
    case REGION:
        return &cube->regions.items[open.index];
    case GROUP:
        return &cube->groups.items[open.index];
    default:
        return &cube->locations.items[open.index];
    }
}

static void set_text(struct cube *cube, struct open_element owner, int offset, const char *text)
{
    memcpy((char *)thing_of(cube, owner) + offset, &text, sizeof text);
}

static const char *kept_attribute(struct cube_xml *xml, const char *name)
{
    const char *text = cx_cube_xml_text(xml, name);

    return cx_cube_keep(xml->cube, text, strlen(text));
}

static int line_attribute(struct cube_xml *xml, const char *name)
{
    int line;

    return cx_parse_int(cx_cube_xml_text(xml, name), 0, INT_MAX, &line) ? line : CORTEX_NONE;
}

/* What became of appending a thing to a vector that then has `count`. Its texts start empty. */
static struct open_element added(struct cube_xml *xml, enum element element, bool appended,
                                 size_t count)
{
    struct open_element open = {element, (int)count - 1};
    size_t most = element == METRIC ? CUBE_MOST_METRICS : CUBE_MOST_THINGS;

    if (!appended) {
        cx_cube_out_of_memory(xml->cube);
        return ignored;
    }
    if (count > most)
        cx_cube_xml_fail(xml, "there are more than %zu elements of this kind", most);
    for (size_t i = 0; i < CX_COUNT(texts); i++)
        if (texts[i].parent == element)
            set_text(xml->cube, open, texts[i].offset, "");
    return open;
}

static int new_id(struct cube_xml *xml, enum cube_kind kind, size_t index)
{
    int id = cx_cube_xml_id(xml, "id");

    if (!cx_cube_note_id(xml->cube, kind, id, (int)index))
        cx_cube_xml_fail(xml, "id=\"%d\" is used twice", id);
    return id;
}

static int index_if(struct open_element open, enum element element)
{
    return open.element == element ? open.index : CORTEX_NONE;
}

static struct open_element begin_metric(struct cube_xml *xml, struct open_element parent)
{
    struct cube *cube = xml->cube;
    const char *type = kept_attribute(xml, "type");
    bool inclusive =
        cube->is_archive && (is(type, "INCLUSIVE") || is(type, "PREDERIVED_INCLUSIVE"));
    struct cube_metric metric = {.parent = index_if(parent, METRIC),
                                 .stored = inclusive ? CORTEX_INCLUSIVE : CORTEX_EXCLUSIVE,
                                 .unavailable = ""};

    metric.id = new_id(xml, CUBE_METRIC, cube->metrics.count);
    metric.ghost = is(cx_cube_xml_text(xml, "viztype"), "GHOST");
    if (is(type, "POSTDERIVED"))
        metric.origin = CUBE_POSTDERIVED;
    else if (is(type, "PREDERIVED_INCLUSIVE") || is(type, "PREDERIVED_EXCLUSIVE"))
        metric.origin = CUBE_PREDERIVED;
    else if (*type && !is(type, "INCLUSIVE") && !is(type, "EXCLUSIVE") && !is(type, "SIMPLE"))
        metric.unavailable = "its type attribute is not one that Cortex knows";

    bool appended = CX_APPEND(cube->metrics, metric);
    return added(xml, METRIC, appended, cube->metrics.count);
}

static struct open_element begin_region(struct cube_xml *xml)
{
    struct cube *cube = xml->cube;
    struct cube_region region = {.file = kept_attribute(xml, "mod")};

    new_id(xml, CUBE_REGION, cube->regions.count);
    region.line = line_attribute(xml, "begin");
    region.last_line = line_attribute(xml, "end");

    bool appended = CX_APPEND(cube->regions, region);
    return added(xml, REGION, appended, cube->regions.count);
}

/* A node's parameters come before its children. */
static void finish_parameters(struct anchor *anchor)
{
    struct cube *cube = anchor->xml.cube;

    if (anchor->parameters.count)
        cube->nodes.items[cube->nodes.count - 1].parameters =
            cx_cube_keep(cube, anchor->parameters.items, anchor->parameters.count);
    anchor->parameters.count = 0;
}

static void append_to_parameters(struct anchor *anchor, const char *separator, const char *name)
{
    const char *text = cx_cube_xml_text(&anchor->xml, name);
    size_t count = anchor->parameters.count + strlen(separator) + strlen(text);

    if (count > CUBE_MOST_THINGS) {
        cx_cube_xml_fail(&anchor->xml, "parameters are longer than %d bytes", CUBE_MOST_THINGS);
    } else if (!CX_RESERVE(anchor->parameters, count + 1)) {
        cx_cube_out_of_memory(anchor->xml.cube);
    } else {
        stpcpy(stpcpy(anchor->parameters.items + anchor->parameters.count, separator), text);
        anchor->parameters.count = count;
    }
}

static struct open_element begin_node(struct anchor *anchor, struct open_element parent)
{
    struct cube_xml *xml = &anchor->xml;
    struct cube *cube = xml->cube;
    struct cube_node node = {.parent = index_if(parent, NODE), .parameters = ""};

    finish_parameters(anchor);
    node.id = new_id(xml, CUBE_NODE, cube->nodes.count);
    node.region = cx_cube_xml_reference(xml, "calleeId", CUBE_REGION);
    node.line = line_attribute(xml, "line");
    node.file = kept_attribute(xml, "mod");
    if (node.parent != CORTEX_NONE)
        cube->nodes.items[node.parent].children++;

    bool appended = CX_APPEND(cube->nodes, node);
    return added(xml, NODE, appended, cube->nodes.count);
}

static struct open_element begin_place(struct cube_xml *xml, enum element element,
                                       struct open_element parent)
{
    typeof(xml->cube->groups) *places =
        element == GROUP ? &xml->cube->groups : &xml->cube->locations;
    struct cube_place place = {.rank = CORTEX_NONE, .parent = index_if(parent, GROUP)};

    place.id = cx_cube_xml_id(xml, "Id");

    bool appended = CX_APPEND(*places, place);
    return added(xml, element, appended, places->count);
}

static void add_attribute(struct cube_xml *xml)
{
    struct cube_attribute attribute = {.name = kept_attribute(xml, "key")};

    attribute.value = kept_attribute(xml, "value");

    bool appended = CX_APPEND(xml->cube->attributes, attribute);
    added(xml, OTHER, appended, xml->cube->attributes.count);
}

static struct open_element begin_root(struct cube_xml *xml, const char *name)
{
    const char *version = cx_cube_xml_text(xml, "version");

    if (!is(name, "cube"))
        cx_cube_xml_fail(xml, "a CUBE profile starts with <cube>, not <%.40s>", name);
    else if (*version != (xml->cube->is_archive ? '4' : '3'))
        cx_cube_xml_fail(xml,
                         "the version is \"%.20s\", and Cortex reads version 4 in a .cubex "
                         "archive and version 3 as plain XML",
                         version);
    return (struct open_element){ROOT, 0};
}

static struct open_element begin_element(struct anchor *anchor, struct open_element parent,
                                         const char *name)
{
    struct cube_xml *xml = &anchor->xml;

    if (parent.element == DOCUMENT)
        return begin_root(xml, name);
    if (is(name, "cnode"))
        return begin_node(anchor, parent);
    for (size_t i = 0; i < CX_COUNT(texts); i++)
        if (texts[i].parent == parent.element && is(texts[i].name, name))
            return (struct open_element){TEXT, texts[i].offset};
    if (is(name, "rank") && (parent.element == GROUP || parent.element == LOCATION))
        return (struct open_element){RANK, 0};
    if (is(name, "region"))
        return begin_region(xml);
    if (is(name, "metric"))
        return begin_metric(xml, parent);
    if (parent.element == GROUP && (is(name, "location") || is(name, "thread")))
        return begin_place(xml, LOCATION, parent);
    if (is(name, "systemtreenode") || is(name, "locationgroup") || is(name, "machine") ||
        is(name, "node") || is(name, "process"))
        return begin_place(xml, GROUP, parent);
    if (is(name, "parameter") && parent.element == NODE &&
        (size_t)parent.index + 1 == xml->cube->nodes.count) {
        append_to_parameters(anchor, anchor->parameters.count ? ", " : "", "parkey");
        append_to_parameters(anchor, "=", "parvalue");
    }
    if (is(name, "attr") && parent.element == ROOT)
        add_attribute(xml);
    xml->done = is(name, "severity");
    return ignored;
}

static void begin(struct cube_xml *xml, const char *name)
{
    struct anchor *anchor = (struct anchor *)xml;
    struct open_element parent = {DOCUMENT, 0};

    if (anchor->open.count)
        parent = anchor->open.items[anchor->open.count - 1];

    struct open_element open = begin_element(anchor, parent, name);
    bool appended = CX_APPEND(anchor->open, open);
    added(xml, OTHER, appended, anchor->open.count);
    xml->wants_text = open.element == TEXT || open.element == RANK;
}

static void end(struct cube_xml *xml, char *text)
{
    struct anchor *anchor = (struct anchor *)xml;
    const struct open_element *open = &anchor->open.items[--anchor->open.count];

    if (open->element == TEXT) {
        set_text(xml->cube, open[-1], open->index, cx_cube_keep(xml->cube, text, strlen(text)));
    } else if (open->element == RANK) {
        struct cube_place *place = thing_of(xml->cube, open[-1]);
        int most = open[-1].element == GROUP ? CX_MOST_RANKS - 1 : INT_MAX;

        if (!cx_parse_int(cx_trim(text), CORTEX_NONE, most, &place->rank))
            cx_cube_xml_fail(xml, "the rank \"%.40s\" is not a number up to %d", text, most);
    } else if (open->element == NODE) {
        finish_parameters(anchor);
    }
}

static int compare_ids(const void *one, const void *other)
{
    return ((const struct cube_place *)one)->id - ((const struct cube_place *)other)->id;
}

/* A location's column is its id, wherever the document has it. */
static bool order_locations(struct cube *cube)
{
    if (!cube->locations.count)
        return cx_cube_fail(cube, "the system tree has no location");
    qsort(cube->locations.items, cube->locations.count, sizeof(struct cube_place), compare_ids);
    for (int i = 0; i < (int)cube->locations.count; i++) {
        int rank = cube_process_of(cube, (size_t)i)->rank;

        if (cube->locations.items[i].id != i)
            return cx_cube_fail(cube, "the locations' ids do not count from 0 to %zu",
                                cube->locations.count - 1);
        if (rank >= cube->run.size)
            cube->run.size = rank + 1;
    }
    return true;
}

/* Inclusive metrics list a root, and then the children of each of its nodes in preorder. */
static bool order_inclusive_rows(struct cube *cube)
{
    int *next_child = cx_cube_take(cube, cube->nodes.count, sizeof(int)), position = 0;

    cube->stored_nodes = (int)cube->nodes.count;
    cube->inclusive_order = cx_cube_take(cube, cube->nodes.count, sizeof(int));
    if (!next_child || !cube->inclusive_order)
        return false;
    for (int i = 0; i < cube->stored_nodes; i++) {
        const struct cube_node *node = &cube->nodes.items[i];

        cube->inclusive_order[node->parent < 0 ? position++ : next_child[node->parent]++] = i;
        next_child[i] = position;
        position += node->children;
    }
    return true;
}

bool cx_cube_read_anchor(struct cube *cube)
{
    struct anchor anchor = {.xml = {.cube = cube, .begin = begin, .end = end}};
    bool read = cx_cube_parse_xml(&anchor.xml);

    free(anchor.open.items);
    free(anchor.parameters.items);
    for (int i = 0; read && i < (int)cube->metrics.count; i++)
        read = cx_cube_note_metric_name(cube, i);
    return read && order_locations(cube) && order_inclusive_rows(cube);
}
