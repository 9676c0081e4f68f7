/* A host program in the user's locale. It prints every metric's tree, and then a half.
 *
 *     localized PATH [MPICH SETTING] */
#include <cortex/cortex-mpich.h>
#include <cortex/tree.h>

#include <locale.h>

static bool print_metrics(cortex_tree *tree)
{
    const cortex_definitions *has = cortex_tree_definitions(tree);

    for (int metric = 0; metric < has->metric_count; metric++) {
        if (*has->metrics[metric].unavailable)
            continue;
        printf("%s\n", has->metrics[metric].name);
        if (cortex_tree_load(tree, metric) != 0 ||
            cortex_tree_print(tree, CORTEX_NONE, metric, stdout) != 0)
            return false;
    }
    for (int location = 0; location < has->location_count; location++)
        printf("%s\n", has->locations[location].name);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2 || !setlocale(LC_ALL, "") || (argc > 2 && cortex_mpich_set(argv[2]) != 0))
        return 2;
    cortex_source *source = cortex_open(argv[1]);
    cortex_tree *tree = source ? cortex_tree_new(nullptr) : nullptr;
    bool done = tree && cortex_tree_add(tree, source) == 0 && print_metrics(tree);

    printf("%.1f\n", 0.5);
    cortex_tree_free(tree);
    cortex_close(source);
    return done ? 0 : 1;
}
