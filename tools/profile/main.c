/* cortex-profile: where the time went. */
#include "tools/common/command.h"
#include "tools/common/staging.h"
#include "tools/profile/work.h"

#include <cortex/cortex-mpich.h>
#include <cortex/parallel.h>

static bool is_input(const char *path, void *context)
{
    const struct work *work = context;

    for (int i = 0; i < work->request->path_count; i++)
        if (cortex_reads_file(work->sources[i], path))
            return true;
    return cortex_mpich_reads_file(path) || is_same_file(path, (void *)work->request->regions.file);
}

/* A path that joins the one before it leaves the request. A folder among other paths merges its own
 * files by name. */
static bool open_sources(struct request *request, cortex_source **sources)
{
    bool joins = request->command != &diff_command && request->command != &info_command;
    int given = request->path_count;

    request->path_count = 0;
    for (int i = 0; i < given; i++) {
        cortex_source *source = cortex_open(request->paths[i]);
        if (!source)
            return false;
        if (request->merging != CORTEX_MERGE_BY_NAME &&
            (given == 1 || !cortex_part_path(source, 1)))
            cortex_keep_parts_apart(source);
        if (joins && i > 0 && cortex_join(sources[request->path_count - 1], source)) {
            cortex_close(source);
        } else {
            request->paths[request->path_count] = request->paths[i];
            sources[request->path_count++] = source;
        }
    }
    return true;
}

static int apply_choices(struct work *work)
{
    const struct request *request = work->request;

    for (int i = 0; i < request->path_count; i++) {
        cortex_set_threads(work->sources[i], request->threads);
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
    const char *path = nullptr;
    int status = apply_choices(work);

    if (status == EXIT_SUCCESS && request->command->appetite != NO_TREE)
        status = build_tree(work);
    if (status != EXIT_SUCCESS)
        return status;
    if (request->command == &to_hpcrun_folder) {
        bool whole = (work->folder = stage_folder(request->output)) &&
                     request->command->run(work) && !work->damaged;
        return finish_staging(whole, is_input, work) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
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
    int status = open_sources(&request, work.sources) ? run(&work) : EXIT_FAILURE;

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
