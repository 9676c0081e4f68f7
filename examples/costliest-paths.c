/* Prints the ten costliest call paths of a profile or trace in any format.
 *
 *     cc costliest-paths.c $(pkg-config --cflags --libs cortex) -o costliest-paths
 *     ./costliest-paths PATH */
#include <cortex/tree.h>

struct path {
    int node;
    double cost;
};

static int costliest_first(const void *first, const void *second)
{
    const struct path *a = first, *b = second;
    return a->cost != b->cost ? (a->cost < b->cost) - (a->cost > b->cost) : a->node - b->node;
}

/* A path's cost is what it spent itself, if the metric can tell that. */
static bool print_paths(const cortex_tree *tree, int id)
{
    const cortex_definitions *has = cortex_tree_definitions(tree);
    const cortex_metric *metric = &has->metrics[id];
    cortex_view view =
        cortex_has_view(metric, CORTEX_EXCLUSIVE) ? CORTEX_EXCLUSIVE : CORTEX_INCLUSIVE;
    struct path *paths = calloc((size_t)has->node_count + 1, sizeof *paths);
    int count = 0;

    if (!paths)
        return false;
    for (int node = 0; node < has->node_count; node++) {
        double cost = cortex_tree_value(tree, id, node, CORTEX_ALL, view);
        if (cost > 0)
            paths[count++] = (struct path){node, cost};
    }
    qsort(paths, (size_t)count, sizeof *paths, costliest_first);
    printf("%s\n", metric->name);
    for (int i = 0; i < count && i < 10; i++) {
        char *names = cortex_tree_path(tree, paths[i].node, " > ");
        printf("%12g  %s\n", paths[i].cost, names ? names : "?");
        free(names);
    }
    free(paths);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s PATH\n", argv[0]);
        return 2;
    }
    cortex_source *source = cortex_open(argv[1]);
    cortex_tree *tree = source ? cortex_tree_new(NULL) : NULL;
    bool done = tree && cortex_tree_add(tree, source) == 0 &&
                cortex_tree_load(tree, cortex_tree_main_metric(tree)) == 0 &&
                print_paths(tree, cortex_tree_main_metric(tree));

    cortex_tree_free(tree);
    cortex_close(source);
    return done ? 0 : 1;
}
