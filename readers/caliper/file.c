#include "readers/caliper/file.h"

#include "readers/caliper/numbers.h"
#include "support/text.h"

#include <inttypes.h>

enum { NAME_KEY = 8, TYPE_KEY, FLAGS_KEY, LAST_BUILT_IN, MOST_PROPERTIES = 256 };
enum { FIRST_CACHE = 512 };

#define NO_ID UINT64_MAX
#define LATEST_TIME 2e18 /* nanoseconds; 63 years */

struct name {
    struct cx_entry entry;
    struct cx_cali_node *node;
};

bool cx_cali_fail(struct cx_cali_file *file, const char *format, ...)
{
    va_list arguments;

    if (file->error)
        return false;
    va_start(arguments, format);
    char *cause = cx_vtext(format, arguments);
    va_end(arguments);
    file->error = cx_text("%s: line %" PRId64 ", byte %" PRId64 ": %s", file->path,
                          file->lines.number, file->lines.offset, cause);
    cx_text_free(cause);
    return false;
}

bool cx_cali_out_of_memory(struct cx_cali_file *file)
{
    file->lines.mishap |= !file->error;
    return cx_cali_fail(file, "out of memory");
}

/* ---- Nodes ---- */

static inline struct cx_cali_node *find_node(struct cx_cali_file *file, uint64_t id)
{
    struct cx_cali_node **cached = &file->by_id[id & file->id_mask];

    if (*cached && (*cached)->id == id)
        return *cached;
    return id > file->highest_id ? NULL : (*cached = cx_table_find(&file->nodes, &id, sizeof id));
}

/* Writers number their nodes as they make them, so with enough room ids seldom collide. */
static bool fit_cache(struct cx_cali_file *file)
{
    size_t room = file->by_id ? 2 * (file->id_mask + 1) : FIRST_CACHE;

    if (file->by_id && HASH_COUNT(file->nodes.first) <= file->id_mask / 4)
        return true;
    struct cx_cali_node **by_id = calloc(room, sizeof(struct cx_cali_node *));
    if (!by_id)
        return cx_cali_out_of_memory(file);
    for (struct cx_cali_node *node = (void *)file->nodes.first; node; node = cx_table_next(node))
        by_id[node->id & (room - 1)] = node;
    free(file->by_id);
    file->by_id = by_id;
    file->id_mask = room - 1;
    return true;
}

static inline struct cx_cali_node *need_node(struct cx_cali_file *file, uint64_t id)
{
    struct cx_cali_node *node = find_node(file, id);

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
                     const char *text)
{
    if (!fit_cache(file))
        return false;
    struct cx_cali_node *node = find_node(file, id);
    size_t size = strlen(text) + 1;

    if (node && node->key_id == key_id && node->parent_id == parent_id && !strcmp(node->text, text))
        return true;
    if (node && id > LAST_BUILT_IN)
        return cx_cali_fail(file, "node %" PRIu64 " is defined twice, in different ways", id);
    if (node)
        cx_table_remove(&file->nodes, node);
    file->highest_id = id > file->highest_id ? id : file->highest_id;
    file->by_id[id & file->id_mask] = node = cx_arena_take(&file->arena, sizeof *node + size);
    if (!node)
        return cx_cali_out_of_memory(file);
    *node = (struct cx_cali_node){.id = id, .key_id = key_id, .parent_id = parent_id};
    memcpy(node->text, text, size);
    return (cx_table_add(&file->nodes, node, &node->id, sizeof node->id) &&
            (key_id != NAME_KEY || add_name(file, node))) ||
           cx_cali_out_of_memory(file);
}

static void add_built_in_nodes(struct cx_cali_file *file)
{
    static const char *const types[] = {"usr",  "int",    "uint", "string",
                                        "addr", "double", "bool", "type"};

    for (size_t id = 0; id < CX_COUNT(types); id++)
        add_node(file, id, TYPE_KEY, NO_ID, types[id]);
    add_node(file, NAME_KEY, NAME_KEY, 3, "cali.attribute.name");
    add_node(file, TYPE_KEY, NAME_KEY, 7, "cali.attribute.type");
    add_node(file, FLAGS_KEY, NAME_KEY, 1, "cali.attribute.prop");
    add_node(file, LAST_BUILT_IN, TYPE_KEY, NO_ID, "ptr");
}

static bool read_node(struct cx_cali_file *file)
{
    const struct cx_cali_lines *line = &file->lines;

    if (line->id.count != 1 || line->attr.count != 1 || line->parent.count > 1)
        return cx_cali_fail(file, "a node needs one id, one attr and at most one parent");
    file->early |= line->id.items[0] == NAME_KEY;
    return add_node(file, line->id.items[0], line->attr.items[0],
                    line->parent.count ? line->parent.items[0] : NO_ID, line->data.items[0]);
}

/* ---- Attributes ---- */

/* An attribute's type, flags and properties are the nodes above its name. The nearest counts. */
static bool describe(struct cx_cali_file *file, const struct cx_cali_node *node, cortex_key *key)
{
    cortex_property properties[MOST_PROPERTIES];
    const char *flags = NULL;
    int64_t bits = 0;

    *key = (cortex_key){.name = node->text};
    for (int steps = 0; node->parent_id != NO_ID; steps++) {
        if (steps == MOST_PROPERTIES)
            return cx_cali_fail(file, "attribute '%s' has more than %d properties, or a cycle",
                                key->name, MOST_PROPERTIES);
        node = need_node(file, node->parent_id);
        if (!node)
            return false;
        const struct cx_cali_node *name = find_node(file, node->key_id);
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
    struct cx_cali_key key = {0};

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
    return !node ? NULL : node->defines ? node->defines : define_key(file, node);
}

struct cx_cali_key *cx_cali_key_named(struct cx_cali_file *file, const char *name)
{
    struct name *found = cx_table_find(&file->names, name, strlen(name));
    return found ? key_of(file, found->node) : NULL;
}

struct cx_cali_key *cx_cali_next_key(struct cx_cali_file *file, void **cursor)
{
    struct name *name = *cursor = *cursor ? cx_table_next(*cursor) : file->names.first;
    return name ? key_of(file, name->node) : NULL;
}

/* ---- Snapshots ---- */

/* Its parent is linked already. */
static bool link_node(struct cx_cali_file *file, struct cx_cali_node *node)
{
    if (node->key_id != NO_ID) {
        node->key = key_of(file, need_node(file, node->key_id));
        if (!node->key)
            return false;
    }
    if (node->parent) {
        memcpy(node->top, node->parent->top, sizeof node->top);
        node->notable = node->parent->notable;
    }
    if (node->key && node->key->stack != CX_CALI_STACKS)
        node->top[node->key->stack] = node;
    if (node->key && node->key->role) {
        struct cx_cali_node *above = node->notable;
        node->next_notable =
            above && above->key->role == node->key->role ? above->next_notable : above;
        node->notable = node;
    }
    node->linked = true;
    return true;
}

static bool link_chain(struct cx_cali_file *file, struct cx_cali_node *node)
{
    size_t defined = HASH_COUNT(file->nodes.first);

    for (; !node->linked; node = node->parent) {
        if (file->unlinked.count > defined)
            return cx_cali_fail(file, "node %" PRIu64 " is its own ancestor", node->id);
        if (!CX_APPEND(file->unlinked, node))
            return cx_cali_out_of_memory(file);
        if (node->parent_id == NO_ID)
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

static inline void note(struct cx_cali_file *file, struct cx_cali_value value)
{
    if (value.key->role && !cx_cali_get(file, value.key->role)) {
        file->roles |= UINT32_C(1) << value.key->role;
        file->by_role[value.key->role] = value;
    }
}

static bool read_snapshot(struct cx_cali_file *file)
{
    const struct cx_cali_lines *line = &file->lines;

    if (!CX_RESERVE(file->chains, line->ref.count) ||
        !CX_RESERVE(file->immediates, line->attr.count))
        return cx_cali_out_of_memory(file);
    file->index += line->kind == CX_CALI_SNAPSHOT;
    file->roles = 0;
    file->chains.count = line->ref.count;
    file->immediates.count = line->attr.count;
    for (size_t i = 0; i < line->attr.count; i++) {
        struct cx_cali_value value = {key_of(file, need_node(file, line->attr.items[i])),
                                      line->data.items[i], NULL};
        if (!value.key)
            return false;
        note(file, file->immediates.items[i] = value);
    }
    for (size_t i = 0; i < line->ref.count; i++) {
        struct cx_cali_node *node = file->chains.items[i] = need_node(file, line->ref.items[i]);
        if (!node || (!node->linked && !link_chain(file, node)))
            return false;
        for (node = node->notable; node; node = node->next_notable)
            note(file, (struct cx_cali_value){node->key, node->text, node});
    }
    return true;
}

bool cx_cali_next(struct cx_cali_file *file)
{
    while (!file->error) {
        const char *cause = cx_cali_next_line(&file->lines);
        if (cause)
            return cx_cali_fail(file, "%s", cause);
        if (file->lines.kind != CX_CALI_NODE)
            return file->lines.kind != CX_CALI_END && read_snapshot(file);
        read_node(file);
    }
    return false;
}

bool cx_cali_get_int(struct cx_cali_file *file, enum cx_cali_role role, int lowest, int highest,
                     int *value)
{
    const struct cx_cali_value *found = cx_cali_get(file, role);
    int64_t number;

    if (!found)
        return true;
    if (!cx_cali_integer(found->text, &number) || number < lowest || number > highest)
        return cx_cali_fail(file, "%s is '%.40s', and not a number from %d to %d",
                            found->key->public.name, found->text, lowest, highest);
    *value = (int)number;
    return true;
}

bool cx_cali_get_time(struct cx_cali_file *file, enum cx_cali_role role, int64_t *nanoseconds)
{
    const struct cx_cali_value *found = cx_cali_get(file, role);
    int64_t whole;
    double real;

    if (!found)
        return true;
    double tick = found->key->tick;
    if (cx_cali_integer(found->text, &whole) && whole >= 0 && (double)whole * tick <= LATEST_TIME)
        *nanoseconds = whole * (int64_t)tick;
    else if (cx_cali_real(found->text, &real) && real >= 0 && real * tick <= LATEST_TIME)
        *nanoseconds = (int64_t)(real * tick + 0.5);
    else
        return cx_cali_fail(file, "%s is '%.40s', and not a time from 0 to 63 years",
                            found->key->public.name, found->text);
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
    cx_table_clear(&file->nodes, NULL);
    cx_table_clear(&file->names, NULL);
    cx_arena_free(&file->arena);
    cx_text_free(file->error);
    free(file->by_id);
    free(file->chains.items);
    free(file->immediates.items);
    free(file->unlinked.items);
}
