#include "readers/caliper/file.h"

#include "readers/caliper/numbers.h"
#include "support/text.h"

#include <inttypes.h>

enum { NAME_KEY = 8, TYPE_KEY, FLAGS_KEY, LAST_BUILT_IN, MOST_PROPERTIES = 256 };

struct name {
    struct cx_entry entry;
    struct cx_cali_node *node;
};

bool cx_cali_refuse(struct cx_cali_file *file, char *cause)
{
    return cx_keep_first(&file->error, cx_placed(cause, "%s: line %" PRId64 ", byte %" PRId64,
                                                 file->path, cx_cali_line_number(&file->lines),
                                                 cx_cali_line_offset(&file->lines)));
}

bool cx_cali_out_of_memory(struct cx_cali_file *file)
{
    file->lines.mishap |= !file->error;
    return cx_cali_fail(file, "out of memory");
}

/* ---- Nodes ---- */

static inline struct cx_cali_node *need_node(struct cx_cali_file *file, uint64_t id)
{
    struct cx_cali_node *node = cx_catalog_find(&file->nodes, id);

    if (!node)
        cx_cali_fail(file, "node %" PRIu64 " is used, but has not been defined", id);
    return node;
}

static bool add_name(struct cx_cali_file *file, struct cx_cali_node *node)
{
    size_t length = strlen(node->text);

    if (cx_table_find(&file->names, node->text, length))
        return true;
    struct name *name = cx_arena_copy(&file->arena, &(struct name){.node = node}, sizeof *name);
    return name && cx_table_add(&file->names, name, node->text, length);
}

static bool add_node(struct cx_cali_file *file, uint64_t id, uint64_t key_id, uint64_t parent_id,
                     struct cx_cali_datum datum)
{
    struct cx_cali_node *node = cx_catalog_find(&file->nodes, id);
    size_t size = strlen(datum.text) + 1;

    if (node && node->key_id == key_id && node->parent_id == parent_id &&
        !strcmp(node->text, datum.text))
        return true;
    if (node && id > LAST_BUILT_IN)
        return cx_cali_fail(file, "node %" PRIu64 " is defined twice, in different ways", id);
    node = cx_arena_take(&file->arena, sizeof *node + size);
    if (!node)
        return cx_cali_out_of_memory(file);
    *node = (struct cx_cali_node){.id = id,
                                  .key_id = key_id,
                                  .parent_id = parent_id,
                                  .value = {.datum = datum, .node = node}};
    node->value.datum.text = memcpy(node->text, datum.text, size);
    return (cx_catalog_put(&file->nodes, id, node) &&
            (key_id != NAME_KEY || add_name(file, node))) ||
           cx_cali_out_of_memory(file);
}

static void add_built_in_nodes(struct cx_cali_file *file)
{
    static const struct {
        uint64_t key, parent;
        const char *text;
    } nodes[LAST_BUILT_IN + 1] = {
        {TYPE_KEY, CX_CALI_NO_ID, "usr"},     {TYPE_KEY, CX_CALI_NO_ID, "int"},
        {TYPE_KEY, CX_CALI_NO_ID, "uint"},    {TYPE_KEY, CX_CALI_NO_ID, "string"},
        {TYPE_KEY, CX_CALI_NO_ID, "addr"},    {TYPE_KEY, CX_CALI_NO_ID, "double"},
        {TYPE_KEY, CX_CALI_NO_ID, "bool"},    {TYPE_KEY, CX_CALI_NO_ID, "type"},
        {NAME_KEY, 3, "cali.attribute.name"}, {NAME_KEY, 7, "cali.attribute.type"},
        {NAME_KEY, 1, "cali.attribute.prop"}, {TYPE_KEY, CX_CALI_NO_ID, "ptr"}};

    for (size_t id = 0; id < CX_COUNT(nodes); id++)
        add_node(file, id, nodes[id].key, nodes[id].parent,
                 (struct cx_cali_datum){.text = nodes[id].text});
}

static bool read_node(struct cx_cali_file *file)
{
    const struct cx_cali_lines *lines = &file->lines;

    file->immediates.count = 0; /* it may replace one of their keys */
    file->early |= lines->refs[0] == NAME_KEY;
    return add_node(file, lines->refs[0], lines->attrs[0], lines->refs[1], lines->data[0]);
}

/* ---- Attributes ---- */

/* An attribute's type, flags and properties are the nodes above its name. The nearest counts. */
static bool describe(struct cx_cali_file *file, const struct cx_cali_node *node, cortex_key *key)
{
    cortex_property properties[MOST_PROPERTIES];
    const char *flags = nullptr;
    int64_t bits = 0;

    *key = (cortex_key){.name = node->text};
    for (int steps = 0; node->parent_id != CX_CALI_NO_ID; steps++) {
        if (steps == MOST_PROPERTIES)
            return cx_cali_fail(file, "attribute '%s' has more than %d properties, or a cycle",
                                key->name, MOST_PROPERTIES);
        node = need_node(file, node->parent_id);
        if (!node)
            return false;
        const struct cx_cali_node *name = cx_catalog_find(&file->nodes, node->key_id);
        if (node->key_id == TYPE_KEY)
            key->type = key->type ? key->type : node->text;
        else if (node->key_id == FLAGS_KEY)
            flags = flags ? flags : node->text;
        else if (name)
            properties[key->property_count++] = (cortex_property){name->text, node->text};
    }
    if (!key->type || (flags && !cx_cali_integer(flags, &bits)))
        return cx_cali_fail(file, "attribute '%s' has no type, or unreadable flags", key->name);
    key->flags = (unsigned)bits;
    key->properties =
        cx_arena_copy(&file->arena, properties, (size_t)key->property_count * sizeof *properties);
    return key->properties || cx_cali_out_of_memory(file);
}

static struct cx_cali_key *define_key(struct cx_cali_file *file, struct cx_cali_node *node)
{
    struct cx_cali_key key = {.id = node->id};

    if (node->key_id != NAME_KEY) {
        cx_cali_fail(file, "node %" PRIu64 " is used as an attribute, but is none", node->id);
    } else if (describe(file, node, &key.public)) {
        cx_cali_classify(&key, file->early);
        node->defines = cx_arena_copy(&file->arena, &key, sizeof key);
        if (!node->defines)
            cx_cali_out_of_memory(file);
    }
    return node->defines;
}

static inline struct cx_cali_key *key_of(struct cx_cali_file *file, struct cx_cali_node *node)
{
    return !node ? nullptr : node->defines ? node->defines : define_key(file, node);
}

struct cx_cali_key *cx_cali_key_named(struct cx_cali_file *file, const char *name)
{
    struct name *found = cx_table_find(&file->names, name, strlen(name));
    return found ? key_of(file, found->node) : nullptr;
}

struct cx_cali_key *cx_cali_next_key(struct cx_cali_file *file, void **cursor)
{
    struct name *name = *cursor = *cursor ? cx_table_next(*cursor) : file->names.first;
    return name ? key_of(file, name->node) : nullptr;
}

/* ---- Snapshots ---- */

/* Its parent is linked already. */
static bool link_node(struct cx_cali_file *file, struct cx_cali_node *node)
{
    struct cx_cali_key *key = nullptr;

    if (node->key_id != CX_CALI_NO_ID && !(key = key_of(file, need_node(file, node->key_id))))
        return false;
    node->value.key = key;
    if (node->parent) {
        memcpy(node->top, node->parent->top, sizeof node->top);
        node->marks = node->parent->marks;
        node->notable = node->parent->notable;
    }
    if (key && key->stack != CX_CALI_STACKS) {
        node->top[key->stack] = node;
        node->marks |= CX_CALI_STACK_MARK(key->stack);
    }
    if (key && key->role) {
        struct cx_cali_node *above = node->notable;
        node->next_notable =
            above && above->value.key->role == key->role ? above->next_notable : above;
        node->notable = node;
        node->marks |= 1U << key->role;
    }
    node->linked = true;
    return true;
}

static bool link_chain(struct cx_cali_file *file, struct cx_cali_node *node)
{
    for (; !node->linked; node = node->parent) {
        if (file->unlinked.count > file->nodes.count)
            return cx_cali_fail(file, "node %" PRIu64 " is its own ancestor", node->id);
        if (!CX_APPEND(file->unlinked, node))
            return cx_cali_out_of_memory(file);
        if (node->parent_id == CX_CALI_NO_ID)
            break;
        node->parent = need_node(file, node->parent_id);
        if (!node->parent)
            return false;
    }
    while (file->unlinked.count > 0)
        if (!link_node(file, file->unlinked.items[--file->unlinked.count]))
            return false;
    return true;
}

/* Most records have the attributes of the one before. */
static inline bool has_same_keys(const struct cx_cali_file *file)
{
    if (file->lines.line.attr_count != file->immediates.count || file->immediates.count == 0)
        return false;
    for (size_t i = 0; i < file->immediates.count; i++)
        if (file->immediates.items[i].key->id != file->lines.attrs[i])
            return false;
    return true;
}

static bool find_keys(struct cx_cali_file *file)
{
    size_t count = file->lines.line.attr_count;

    if (!CX_RESERVE(file->immediates, count))
        return cx_cali_out_of_memory(file);
    file->immediates.count = count;
    file->immediate_roles = 0;
    for (size_t i = 0; i < count; i++) {
        struct cx_cali_value *value = &file->immediates.items[i];
        if (!(value->key = key_of(file, need_node(file, file->lines.attrs[i]))))
            return false;
        if (!(file->immediate_roles >> value->key->role & 1))
            file->by_role[value->key->role] = value;
        file->immediate_roles |= 1U << value->key->role;
    }
    return true;
}

static bool read_snapshot(struct cx_cali_file *file)
{
    const struct cx_cali_lines *lines = &file->lines;
    size_t ref_count = lines->line.ref_count, attr_count = lines->line.attr_count;

    if (!CX_RESERVE(file->chains, ref_count))
        return cx_cali_out_of_memory(file);
    if (!has_same_keys(file) && !find_keys(file))
        return false;
    struct cx_cali_node **chains = file->chains.items;
    struct cx_cali_value *immediates = file->immediates.items;
    uint32_t marks = file->immediate_roles;

    for (size_t i = 0; i < ref_count; i++) {
        struct cx_cali_node *node = chains[i] = need_node(file, lines->refs[i]);
        if (!node || (!node->linked && !link_chain(file, node)))
            return false;
        marks |= node->marks;
    }
    for (size_t i = 0; i < attr_count; i++)
        immediates[i].datum = lines->data[i];
    file->index += lines->line.kind == CX_CALI_SNAPSHOT;
    file->chains.count = ref_count;
    file->marks = marks;
    return true;
}

bool cx_cali_next(struct cx_cali_file *file)
{
    while (!file->error) {
        const char *cause = cx_cali_next_line(&file->lines);
        if (cause)
            return cx_cali_fail(file, "%s", cause);
        if (file->lines.line.kind != CX_CALI_NODE)
            return file->lines.line.kind != CX_CALI_END && read_snapshot(file);
        read_node(file);
    }
    return false;
}

bool cx_cali_refuse_int(struct cx_cali_file *file, const struct cx_cali_value *found, int lowest,
                        int highest)
{
    return cx_cali_fail(file, "%s is '%.40s', and not a number from %d to %d",
                        found->key->public.name, found->datum.text, lowest, highest);
}

bool cx_cali_real_time(struct cx_cali_file *file, const struct cx_cali_value *found,
                       int64_t *nanoseconds)
{
    double tick = (double)found->key->tick, real;

    if (!(cx_cali_as_real(&found->datum, &real) && real >= 0 &&
          real * tick <= (double)CX_CALI_LATEST_TIME))
        return cx_cali_fail(file, "%s is '%.40s', and not a time from 0 to 63 years",
                            found->key->public.name, found->datum.text);
    *nanoseconds = (int64_t)(real * tick + 0.5);
    return true;
}

void cx_cali_open(struct cx_cali_file *file, const char *path, int64_t earlier_size)
{
    *file = (struct cx_cali_file){.path = path, .index = -1};
    const char *cause = cx_cali_lines_open(&file->lines, path, earlier_size);

    if (cause)
        file->error = cx_text("%s: %s", path, cause);
    else
        add_built_in_nodes(file);
}

void cx_cali_close(struct cx_cali_file *file)
{
    cx_cali_lines_close(&file->lines);
    cx_catalog_free(&file->nodes);
    cx_table_clear(&file->names, nullptr);
    cx_arena_free(&file->arena);
    cx_text_free(file->error);
    free(file->chains.items);
    free(file->immediates.items);
    free(file->unlinked.items);
}
