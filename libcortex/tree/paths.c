/* Finding one's way in a tree. Nothing here recurses, as a tree may be very deep. */
#include "support/locale.h"
#include "tree/model.h"

#include <strings.h>

enum { DEEPEST_INDENT = 100 };

int cortex_tree_first_child(const cortex_tree *tree, int node)
{
    return tree->links.items[node + 1].first_child;
}

int cortex_tree_next_sibling(const cortex_tree *tree, int node)
{
    return tree->links.items[node + 1].next_sibling;
}

int cortex_tree_depth(const cortex_tree *tree, int node)
{
    return tree->links.items[node + 1].depth;
}

const char *cortex_tree_name(const cortex_tree *tree, int node)
{
    return tree->regions.items[tree->nodes.items[node].region].name;
}

int cortex_tree_next(const cortex_tree *tree, int top, int node)
{
    if (node == CORTEX_NONE && top != CORTEX_NONE)
        return top;
    int next = cortex_tree_first_child(tree, node);
    for (; next == CORTEX_NONE && node != top; node = tree->nodes.items[node].parent)
        next = cortex_tree_next_sibling(tree, node);
    return next;
}

int cortex_tree_find_node(const cortex_tree *tree, const char *name, int node)
{
    while ((size_t)++node < tree->nodes.count)
        if (strcmp(cortex_tree_name(tree, node), name) == 0)
            return node;
    return CORTEX_NONE;
}

int cortex_tree_find_metric(const cortex_tree *tree, const char *name)
{
    for (int attempt = 0; *name && attempt < 4; attempt++) {
        CX_EACH (metric, tree->metrics) {
            const char *own = attempt % 2 ? metric->title : metric->name;
            if ((attempt < 2 ? strcmp(own, name) : strcasecmp_l(own, name, cx_plain_locale())) == 0)
                return metric->id;
        }
    }
    return CORTEX_NONE;
}

int cortex_tree_main_metric(const cortex_tree *tree)
{
    int best = CORTEX_NONE;

    CX_EACH (metric, tree->metrics) {
        if (*metric->unavailable || metric->hidden)
            continue;
        if (metric->preferred)
            return metric->id;
        best = best == CORTEX_NONE ? metric->id : best;
    }
    return best;
}

char *cortex_tree_path(const cortex_tree *tree, int node, const char *separator)
{
    size_t gap = strlen(separator), length = 0;

    for (int at = node; at != CORTEX_NONE; at = tree->nodes.items[at].parent)
        length += strlen(cortex_tree_name(tree, at)) + (at == node ? 0 : gap);
    char *path = calloc(length + 1, 1);
    for (int at = node; path && at != CORTEX_NONE; at = tree->nodes.items[at].parent) {
        const char *pieces[] = {at == node ? "" : separator, cortex_tree_name(tree, at)};
        for (size_t i = 0; i < CX_COUNT(pieces); i++) {
            size_t size = strlen(pieces[i]);
            length -= size;
            memcpy(path + length, pieces[i], size);
        }
    }
    return path;
}

int cortex_tree_print(const cortex_tree *tree, int top, int metric, FILE *file)
{
    int above = top == CORTEX_NONE ? 0 : cortex_tree_depth(tree, top);
    locale_t own = uselocale(cx_plain_locale());
    int written = 0;

    for (int node = CORTEX_NONE;
         written >= 0 && (node = cortex_tree_next(tree, top, node)) != CORTEX_NONE;) {
        int depth = cortex_tree_depth(tree, node) - above;
        written = fprintf(file, "%12.6g %12.6g  %*s%s\n",
                          cortex_tree_value(tree, metric, node, CORTEX_ALL, CORTEX_INCLUSIVE),
                          cortex_tree_value(tree, metric, node, CORTEX_ALL, CORTEX_EXCLUSIVE),
                          2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "",
                          cortex_tree_name(tree, node));
    }
    uselocale(own);
    if (written < 0)
        cortex_log(CORTEX_LOG_ERROR, "the tree cannot be written");
    return written < 0 ? -1 : 0;
}
