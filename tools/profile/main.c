/* cortex-profile: where the time went. */
#include "tools/common/command.h"
#include "tools/common/staging.h"
#include "tools/profile/work.h"

static bool is_input(const char *path, void *context)
{
    const struct work *work = context;

    for (int i = 0; i < work->request->path_count; i++)
        if (cortex_reads_file(work->sources[i], path))
            return true;
    return false;
}

static int open_sources(struct work *work)
{
    const struct request *request = work->request;

    for (int i = 0; i < request->path_count; i++) {
        if (!(work->sources[i] = cortex_open(request->paths[i])))
            return EXIT_FAILURE;
        if (request->partial)
            cortex_allow_partial(work->sources[i]);
        if (request->ranks && cortex_select_ranks(work->sources[i], request->ranks) != 0)
            return EXIT_USAGE;
        if (chooses_regions(request) &&
            cortex_select_regions(work->sources[i], &request->regions) != 0)
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static int run(struct work *work)
{
    const struct request *request = work->request;
    const char *path = NULL;
    int status = open_sources(work);

    if (status == EXIT_SUCCESS && request->command->appetite != NO_TREE)
        status = build_tree(work);
    if (status != EXIT_SUCCESS)
        return status;
    bool complete = (!request->output || (path = stage_file(request->output))) &&
                    open_output(work->out, path, request->output);
    if (complete) {
        complete = request->command->run(work);
        complete &= close_output(work->out) && !work->damaged;
    }
    return finish_staging(complete, is_input, work) ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static struct output out;
    struct request request = parse_request(argc, argv);
    struct work work = {.request = &request,
                        .out = &out,
                        .sources = allocate((size_t)request.path_count, sizeof(cortex_source *))};
    int status = run(&work);

    cortex_tree_free(work.tree);
    for (int i = 0; i < request.path_count; i++)
        cortex_close(work.sources[i]);
    free(work.sources);
    free(work.metrics);
    free(request.paths);
    free(request.metrics);
    free(request.regions.included);
    free(request.regions.excluded);
    return status;
}
