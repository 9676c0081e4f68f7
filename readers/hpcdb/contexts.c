/* The context tree of meta.db. Its roots are entry points, and below them are functions, loops,
 * source lines and instructions. Each becomes a node. */
#include "readers/hpcdb/reading.h"
#include "support/text.h"

#include <inttypes.h>
#include <limits.h>

enum { ENTRY_SIZE = 32, CONTEXT_SIZE = 32, FUNCTION_SIZE = 36, PATH_SIZE = 16, WORD = 8 };
enum { HAS_FUNCTION = 1, HAS_LINE = 2, HAS_ADDRESS = 4 };
enum { FUNCTION, LOOP, LINE, INSTRUCTION };
enum { NOT_CALLED = 0 };

/* What a context stands for. The function, file and module are offsets, or 0. */
struct place {
    uint64_t type, function, file, line, module, address;
};

struct known_place {
    struct cx_entry entry;
    struct place place;
    int region; /* counted from 1 */
};

/* The children of a node that are still to be read. */
struct siblings {
    uint64_t next, bytes;
    int parent, parent_line;
};

struct walk {
    struct cx_hpcdb_reading *reading;
    struct cx_hpcdb_file *meta;
    struct cx_table places;
    CX_VECTOR(struct siblings) stack;
};

/* ---- Regions ---- */

static int line_or_none(uint64_t line)
{
    return line > 0 && line <= INT_MAX ? (int)line : CORTEX_NONE;
}

static const char *path_at(struct cx_hpcdb_file *meta, uint64_t offset)
{
    const uint8_t *item =
        offset ? cx_hpcdb_load(meta, offset, 1, PATH_SIZE, "a source file or load module")
               : nullptr;

    return item ? cx_hpcdb_string(meta, U64(item + 8)) : "";
}

static const char *last_part(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* For a region without a name of its own. From cx_text. */
static char *describe(const cortex_region *region, uint64_t type)
{
    const char *prefix = type == LOOP ? "loop at " : type == FUNCTION ? "function at " : "";
    bool by_address = type == INSTRUCTION || !*region->file || region->line == CORTEX_NONE;

    if (by_address && *region->module)
        return cx_text("%s%s+0x%" PRIx64, prefix, last_part(region->module), region->address);
    if (*region->file)
        return cx_text("%s%s:%d", prefix, last_part(region->file),
                       region->line == CORTEX_NONE ? 0 : region->line);
    return cx_text("<unknown %s>", type == LOOP ? "loop" : type == FUNCTION ? "function" : "code");
}

static int define_region(struct cx_hpcdb_file *meta, struct place place)
{
    const uint8_t *function =
        place.function ? cx_hpcdb_load(meta, place.function, 1, FUNCTION_SIZE, "a function")
                       : nullptr;
    const char *name = "";

    if (function && place.type == FUNCTION) {
        name = cx_hpcdb_string(meta, U64(function));
        place.module = U64(function + 8);
        place.address = U64(function + 16);
        place.file = U64(function + 24);
        place.line = U32(function + 32);
    }
    cortex_region region = {.file = path_at(meta, place.file),
                            .line = line_or_none(place.line),
                            .module = path_at(meta, place.module),
                            .address = place.address};
    char *description = *name ? nullptr : describe(&region, place.type);
    if (description && !cx_exact(description))
        cx_profile_out_of_memory(meta->profile);
    region.name = description ? description : name;
    int id = cx_define_region(meta->profile, region);
    cx_text_free(description);
    return id;
}

static int region_of(struct walk *walk, const struct place *place)
{
    struct known_place *known = cx_table_obtain(&walk->places, place, sizeof *place, sizeof *known);

    if (!known)
        return cx_profile_out_of_memory(walk->meta->profile);
    if (known->region == 0)
        known->region = 1 + define_region(walk->meta, *place);
    return known->region - 1;
}

/* A context ends in words that hold what its flags announce. False if there are too few. */
static bool read_place(const uint8_t *context, struct place *place)
{
    uint8_t flags = context[20];
    const uint8_t *word = context + CONTEXT_SIZE;

    *place = (struct place){.type = context[22]};
    if (context[23] <
        (flags & HAS_FUNCTION ? 1 : 0) + (flags & HAS_LINE ? 2 : 0) + (flags & HAS_ADDRESS ? 2 : 0))
        return false;
    if (flags & HAS_FUNCTION) {
        place->function = U64(word);
        word += WORD;
    }
    if (flags & HAS_LINE) {
        place->file = U64(word);
        place->line = U32(word + WORD);
        word += WORD + WORD;
    }
    if (flags & HAS_ADDRESS) {
        place->module = U64(word);
        place->address = U64(word + WORD);
    }
    return true;
}

/* ---- Nodes ---- */

static int define_node(struct cx_hpcdb_reading *reading, cortex_node node)
{
    struct cx_key key = {0, (uint64_t)node.number / CX_HPCDB_NEIGHBOURS};
    struct cx_link **place = cx_index_find(&reading->nodes, key);
    struct cx_hpcdb_contexts *known = (struct cx_hpcdb_contexts *)*place;

    if (!known && (known = cx_arena_take(&reading->links, sizeof *known))) {
        *known = (struct cx_hpcdb_contexts){};
        cx_index_add(&reading->nodes, place, &known->link, key);
    }
    if (!known || !CX_APPEND(reading->parents, node.parent))
        return cx_profile_out_of_memory(reading->profile);
    int id = cx_define_node(reading->profile, node);
    known->nodes[node.number % CX_HPCDB_NEIGHBOURS] = id + 1;
    return id;
}

/* Entry points and contexts both begin with their children and their id. Since no id may come
 * twice, children that lead back to an ancestor end the walk. */
static void enter(struct walk *walk, uint64_t offset, cortex_node node, int own_line)
{
    const uint8_t *context = walk->meta->whole + offset;
    uint32_t id = U32(context + 16);

    if (id == 0 || cx_hpcdb_node(walk->reading, id) != CORTEX_NONE) {
        cx_hpcdb_fail(walk->meta, offset, "the context id %" PRIu32 " is already in use", id);
        return;
    }
    node.number = id;
    struct siblings children = {U64(context + 8), U64(context), define_node(walk->reading, node),
                                own_line};
    if (!CX_APPEND(walk->stack, children))
        cx_profile_out_of_memory(walk->meta->profile);
}

static void enter_next(struct walk *walk, struct siblings *siblings)
{
    uint64_t offset = siblings->next;
    const uint8_t *context = cx_hpcdb_load(walk->meta, offset, 1, CONTEXT_SIZE, "a context");
    size_t size = context ? CONTEXT_SIZE + WORD * (size_t)context[23] : 0;
    struct place place;

    if (!context || !cx_hpcdb_load(walk->meta, offset, 1, size, "a context"))
        return;
    if (size > siblings->bytes || !read_place(context, &place)) {
        cx_hpcdb_fail(walk->meta, offset, "a context has the wrong length");
        return;
    }
    siblings->next += size;
    siblings->bytes -= size;
    enter(walk, offset,
          (cortex_node){.parent = siblings->parent,
                        .region = region_of(walk, &place),
                        .line = context[21] == NOT_CALLED ? CORTEX_NONE : siblings->parent_line},
          line_or_none(place.line));
}

static cortex_node root_named(struct cx_profile *profile, const char *name)
{
    return (cortex_node){
        .parent = CORTEX_NONE, .region = cx_region_named(profile, name), .line = CORTEX_NONE};
}

static void walk_entry_point(struct walk *walk, uint64_t offset)
{
    const char *name = cx_hpcdb_string(walk->meta, U64(walk->meta->whole + offset + 24));

    enter(walk, offset, root_named(walk->meta->profile, name), CORTEX_NONE);
    while (walk->stack.count > 0 && cx_goes_on(walk->meta->profile)) {
        struct siblings *siblings = &walk->stack.items[walk->stack.count - 1];
        if (siblings->bytes > 0)
            enter_next(walk, siblings);
        else
            walk->stack.count--;
    }
}

bool cx_hpcdb_define_tree(struct cx_hpcdb_reading *reading)
{
    struct walk walk = {.reading = reading, .meta = &reading->meta};
    const uint8_t *header = cx_hpcdb_section(walk.meta, CX_HPCDB_CONTEXTS, 11, "the context tree");

    if (!header)
        return false;
    if (!cx_index_grow(&reading->nodes))
        return cx_profile_out_of_memory(reading->profile);
    struct cx_hpcdb_array entries = {U64(header), U16(header + 8), header[10]};
    cx_hpcdb_check(walk.meta, entries, ENTRY_SIZE, "the entry points");
    for (uint64_t i = 0; i < entries.count && cx_goes_on(reading->profile); i++)
        walk_entry_point(&walk, cx_hpcdb_item(entries, i));
    cx_table_clear(&walk.places, free);
    free(walk.stack.items);

    /* Traces name context 0 while a thread is not running. */
    if (reading->has_traces)
        define_node(reading, root_named(reading->profile, "<no activity>"));
    return cx_goes_on(reading->profile);
}
