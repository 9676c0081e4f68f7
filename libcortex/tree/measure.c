/* Working out the view that is not stored. A node takes its own values, and then adds or subtracts
 * the inclusive ones of its children from the last to the first, whichever thread does that. */
#include "tree/model.h"

#include <stdatomic.h>
#include <sys/param.h>

struct derivation {
    const cortex_tree *tree;
    const cortex_arithmetic *arithmetic;
    cx_operation *operate;
    const struct cx_plane *stored, *inclusive;
    struct cx_plane *derived;
    atomic_int *awaited; /* by node: its children that have children and are not done */
};

/* Going backwards, a node is complete before its parent gets it. */
static bool derive_totals(const struct derivation *all)
{
    const cortex_arithmetic *arithmetic = all->arithmetic;
    struct cx_plane *derived = all->derived;
    size_t length = cx_total_at(arithmetic, (int)all->tree->nodes.count);

    if (!CX_REACH(derived->totals, length - 1))
        return false;
    memcpy(derived->totals.items, all->stored->totals.items,
           MIN(length, all->stored->totals.count) * sizeof(cortex_word));
    for (int node = (int)all->tree->nodes.count - 1; node >= 0; node--) {
        const struct cx_total *total = cx_total_of(all->inclusive, arithmetic, node);
        int parent = all->tree->nodes.items[node].parent;

        if (total && parent != CORTEX_NONE)
            cx_combine(arithmetic, all->operate,
                       cx_open_total(derived, arithmetic, parent, total->end), true, total->sum, 1);
    }
    return true;
}

static const struct cx_links *links_of(const struct derivation *all, int node)
{
    return &all->tree->links.items[node + 1];
}

/* Both views of a leaf are the same row. */
static bool is_leaf(const struct derivation *all, int node)
{
    return links_of(all, node)->first_child == CORTEX_NONE;
}

static bool derive_row(const struct derivation *all, struct cx_merger *merger, int node)
{
    merger->pieces.count = 0;
    if (!CX_APPEND(merger->pieces, cx_grid_row(&all->stored->grid, node)))
        return false;
    for (int child = links_of(all, node)->first_child; child != CORTEX_NONE;
         child = links_of(all, child)->next_sibling) {
        const struct cx_plane *plane = is_leaf(all, child) ? all->stored : all->inclusive;
        if (!CX_APPEND(merger->pieces, cx_grid_row(&plane->grid, child)))
            return false;
    }
    struct cx_row *pieces = merger->pieces.items;
    for (size_t early = 1, late = merger->pieces.count - 1; early < late; early++, late--) {
        struct cx_row piece = pieces[early];
        pieces[early] = pieces[late];
        pieces[late] = piece;
    }
    return cx_merge_rows(merger, pieces, merger->pieces.count, all->operate,
                         &all->derived->grid.rows.items[node]);
}

/* A node awaits the turn of its block too. The thread that ends the wait works it out. */
static bool derive_block(size_t block, struct cx_merger *merger, void *user)
{
    const struct derivation *all = user;
    int end = (int)(all->tree->nodes.count - block * CX_BLOCK_NODES);

    for (int node = end - 1; node >= MAX(end - CX_BLOCK_NODES, 0); node--) {
        if (is_leaf(all, node)) {
            all->derived->grid.rows.items[node] = cx_grid_row(&all->stored->grid, node);
            continue;
        }
        for (int at = node; at != CORTEX_NONE && all->awaited[at]-- == 0;
             at = all->tree->nodes.items[at].parent)
            if (!derive_row(all, merger, at))
                return false;
    }
    return true;
}

static bool derive_rows(struct derivation *all, int threads)
{
    size_t count = all->tree->nodes.count;

    if (!(all->awaited = calloc(count, sizeof *all->awaited)))
        return false;
    CX_EACH (node, all->tree->nodes)
        if (!is_leaf(all, node->id) && node->parent != CORTEX_NONE)
            all->awaited[node->parent]++;
    bool fits = cx_grid_make(
        &all->derived->grid, threads,
        (struct cx_grid_work){all->arithmetic, count, all->stored->grid.size, derive_block, all});
    free(all->awaited);
    return fits;
}

static void clear_plane(struct cx_plane *plane)
{
    free(plane->totals.items);
    cx_grid_clear(&plane->grid);
    *plane = (struct cx_plane){};
}

bool cx_measure_complete(struct cx_measure *measure, const cortex_metric *metric,
                         const cortex_tree *tree, int threads)
{
    const cortex_arithmetic *arithmetic = metric->arithmetic;
    bool adds = metric->stored == CORTEX_EXCLUSIVE;
    cortex_view other = adds ? CORTEX_INCLUSIVE : CORTEX_EXCLUSIVE;
    struct derivation all = {tree,
                             arithmetic,
                             adds ? arithmetic->add : arithmetic->subtract,
                             &measure->views[metric->stored],
                             &measure->views[CORTEX_INCLUSIVE],
                             .derived = &measure->views[other]};

    clear_plane(all.derived);
    if (!cx_grid_settle(&measure->views[metric->stored].grid, arithmetic, threads))
        return false;
    if (metric->formula || !cortex_has_view(metric, other) || all.stored->totals.count == 0)
        return true;
    return derive_totals(&all) && (!tree->options.per_location || derive_rows(&all, threads));
}

void cx_measure_clear(struct cx_measure *measure)
{
    clear_plane(&measure->views[CORTEX_EXCLUSIVE]);
    clear_plane(&measure->views[CORTEX_INCLUSIVE]);
    measure->loaded = false;
}
