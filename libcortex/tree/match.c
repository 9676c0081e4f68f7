#include "tree/match.h"

enum kind { ATTRIBUTE, MODULE, REGION, LOOK, PARAMETERS };

/* So many children of a node are found by walking their list, which beats a hash table. */
enum { NEAR_CHILDREN = 16 };

/* Things of one source that look alike stay apart: its nth matches the tree's nth. */
struct lookalikes {
    struct cx_entry entry;
    CX_VECTOR(int) ids;
    int look;     /* counted from 1 */
    int part;     /* the same */
    size_t taken; /* by that part */
    char key[];
};

static void extend_key(cortex_tree *tree, const void *bytes, size_t size)
{
    if (!CX_RESERVE(tree->key, tree->key.count + size)) {
        cx_tree_exhausted(tree);
        return;
    }
    memcpy(tree->key.items + tree->key.count, bytes, size);
    tree->key.count += size;
}

/* NULL when memory runs out. */
static struct lookalikes *lookalikes_of(cortex_tree *tree, enum kind kind, int64_t first,
                                        uint64_t second, const char *const texts[3])
{
    tree->key.count = 0;
    extend_key(tree, (uint64_t[]){kind, (uint64_t)first, second}, sizeof(uint64_t[3]));
    for (int i = 0; i < 3 && texts[i]; i++)
        extend_key(tree, texts[i], strlen(texts[i]) + 1);

    struct lookalikes *found = cx_table_find(&tree->known, tree->key.items, tree->key.count);
    if (found || tree->exhausted)
        return found;
    found = calloc(1, sizeof *found + tree->key.count);
    if (found &&
        cx_table_add(&tree->known, found, memcpy(found->key, tree->key.items, tree->key.count),
                     tree->key.count))
        return found;
    free(found);
    cx_tree_exhausted(tree);
    return nullptr;
}

static int current_part(const cortex_tree *tree)
{
    return tree->current ? (int)tree->parts.count : 1;
}

static int match(cortex_tree *tree, enum kind kind, int64_t first, uint64_t second,
                 const char *const texts[3], int fresh)
{
    struct lookalikes *alike =
        tree->parts.count > 1 ? lookalikes_of(tree, kind, first, second, texts) : nullptr;

    if (!alike)
        return fresh;
    if (alike->part != current_part(tree))
        alike->taken = 0;
    alike->part = current_part(tree);
    if (alike->taken == alike->ids.count && !CX_TREE_ADD(tree, alike->ids, fresh))
        return fresh;
    return alike->ids.items[alike->taken++];
}

/* A number that stands for the key. */
static int look_of(cortex_tree *tree, enum kind kind, int64_t first, uint64_t second,
                   const char *const texts[3])
{
    struct lookalikes *alike = lookalikes_of(tree, kind, first, second, texts);

    if (alike && !alike->look)
        alike->look = (int)tree->known.count;
    return alike ? alike->look : 0;
}

int cx_match_attribute(cortex_tree *tree, cortex_attribute attribute, int fresh)
{
    return match(tree, ATTRIBUTE, 0, 0, (const char *[3]){attribute.name, attribute.value}, fresh);
}

int cx_match_module(cortex_tree *tree, const char *path, int fresh)
{
    return match(tree, MODULE, 0, 0, (const char *[3]){path}, fresh);
}

/* A function looks the same in another file or line, so that two versions of a program can be
 * compared. At an address, the line tells a call from the instruction to which it returns. */
int cx_match_region(cortex_tree *tree, const cortex_region *region, int fresh)
{
    int id = match(tree, REGION, region->line, region->address,
                   (const char *[3]){region->name, region->file, region->module}, fresh);

    if (id == fresh && tree->parts.count > 1) {
        int look =
            look_of(tree, LOOK, region->address ? region->line : 0, region->address,
                    (const char *[3]){region->name, region->address ? region->module : nullptr});
        (void)CX_TREE_ADD(tree, tree->region_looks, look);
    }
    return id;
}

/* The nth child of a parent that has some look, among those that are not near. */
struct far_child {
    struct cx_link link;
    int id;
    int part, taken; /* as for lookalikes; only in the first */
};

static struct far_child *far_child(cortex_tree *tree, struct cx_key key, int fresh)
{
    if (!tree->far_children.room && !cx_index_grow(&tree->far_children))
        return nullptr;
    struct cx_link **place = cx_index_find(&tree->far_children, key);
    struct far_child *child = (struct far_child *)*place;

    if (!child && (child = cx_arena_take(&tree->far_memory, sizeof *child))) {
        *child = (struct far_child){.id = fresh};
        cx_index_add(&tree->far_children, place, &child->link, key);
    }
    return child;
}

static int match_far_child(cortex_tree *tree, int parent, int look, int fresh)
{
    struct cx_key key = {0, cx_word_of(parent, look)};
    struct far_child *child = far_child(tree, key, fresh);

    if (child && child->part == current_part(tree)) {
        key.high = (uint64_t)child->taken++;
        child = far_child(tree, key, fresh);
    } else if (child) {
        child->part = current_part(tree);
        child->taken = 1;
    }
    if (!child)
        cx_tree_exhausted(tree);
    return child ? child->id : fresh;
}

/* Among the first children of the parent, or else in the table. */
static int match_child(cortex_tree *tree, int parent, int look, int fresh)
{
    int child = tree->links.items[parent + 1].first_child;

    for (int passed = 0; passed < NEAR_CHILDREN; passed++) {
        if (child == CORTEX_NONE || child == fresh)
            return fresh;
        struct cx_likeness *likeness = &tree->likenesses.items[child];
        if (likeness->look == look && likeness->part != current_part(tree)) {
            likeness->part = current_part(tree);
            return child;
        }
        child = tree->links.items[child + 1].next_sibling;
    }
    return match_far_child(tree, parent, look, fresh);
}

int cx_match_node(cortex_tree *tree, const cortex_node *node, int fresh)
{
    if (tree->parts.count == 1 || tree->exhausted)
        return fresh;
    int look = tree->region_looks.items[node->region];
    if (*node->parameters)
        look = look_of(tree, PARAMETERS, look, 0, (const char *[3]){node->parameters});

    int id = match_child(tree, node->parent, look, fresh);
    if (id == fresh)
        (void)CX_TREE_ADD(tree, tree->likenesses, (struct cx_likeness){look, current_part(tree)});
    return id;
}

void cx_note_first_source(cortex_tree *tree)
{
    for (size_t i = 0; i < tree->attributes.count; i++)
        cx_match_attribute(tree, tree->attributes.items[i], (int)i);
    for (size_t i = 0; i < tree->modules.count; i++)
        cx_match_module(tree, tree->modules.items[i], (int)i);
    CX_EACH (region, tree->regions)
        cx_match_region(tree, region, region->id);
    CX_EACH (node, tree->nodes)
        cx_match_node(tree, node, node->id);
}

static void free_lookalikes(void *alike)
{
    free(((struct lookalikes *)alike)->ids.items);
    free(alike);
}

void cx_matching_free(cortex_tree *tree)
{
    cx_table_clear(&tree->known, free_lookalikes);
    free(tree->far_children.buckets);
    cx_arena_free(&tree->far_memory);
    free(tree->key.items);
    free(tree->region_looks.items);
    free(tree->likenesses.items);
}
