/* The BLProf format: finding and opening a folder. */
#include "readers/blprof/folder.h"

#include "readers/formats.h"
#include "support/text.h"

#include <limits.h>
#include <sys/stat.h>

const char *const cx_bl_top_headers[] = {"bl_prof_H", "bl_call_stats_H", "bl_comm_prof_H"};

static bool is_file_in(const char *folder, const char *name)
{
    struct stat status;
    char path[PATH_MAX];

    return snprintf(path, sizeof path, "%s/%s", folder, name) < PATH_MAX &&
           stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* `path` is the folder, or the top header of the one family to read. Gives the folder, for the
 * caller to free, or NULL if there is nothing to read. */
static char *locate(const char *path, bool has[CX_BL_FAMILIES])
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    bool any = false;

    for (int family = 0; family < CX_BL_FAMILIES; family++)
        any |= has[family] = is_file_in(path, cx_bl_top_headers[family]);
    if (any)
        return strdup(path);
    char *folder = slash ? strndup(path, (size_t)(slash - path)) : strdup(".");
    for (int family = 0; folder && family < CX_BL_FAMILIES; family++)
        any |= has[family] =
            strcmp(name, cx_bl_top_headers[family]) == 0 && is_file_in(folder, name);
    if (any)
        return folder;
    free(folder);
    return nullptr;
}

static int bid(const char *path)
{
    bool has[CX_BL_FAMILIES];
    char *folder = locate(path, has);
    int certainty = folder ? CX_CERTAIN : 0;

    free(folder);
    return certainty;
}

static void close_folder(struct cx_run *run)
{
    struct cx_bl_folder *folder = (struct cx_bl_folder *)run;

    for (int rank = 0; rank < run->size; rank++) {
        for (int family = 0; family < CX_BL_FAMILIES; family++)
            free(folder->ranks[rank].blocks[family].items);
        free(folder->ranks[rank].functions.items);
        free(folder->ranks[rank].barriers.items);
    }
    free(folder->ranks);
    free(folder->files.items);
    free(folder->base_functions.items);
    free(folder->regions.items);
    free(folder->attributes.items);
    free(folder->path);
    cx_table_clear(&folder->strings, free);
    cx_table_clear(&folder->functions, nullptr);
    cx_arena_free(&folder->arena);
    pthread_mutex_destroy(&folder->lock);
    free(folder);
}

static void list_files(const struct cx_run *run, struct cx_files *files)
{
    CX_EACH (file, ((const struct cx_bl_folder *)run)->files)
        cx_add_path(files, *file);
}

/* Older versions write every family, and leave those that were not compiled in without records. */
static bool has_records(const struct cx_bl_folder *folder, enum cx_bl_family family)
{
    for (int rank = 0; rank < folder->run.size; rank++)
        CX_EACH (block, folder->ranks[rank].blocks[family])
            if (block->records > 0)
                return true;
    return false;
}

static struct cx_run *open_folder(const char *path, int *only_rank, char **error)
{
    static const struct cx_run_methods without_calls = {.format_name = "BLProf",
                                                        .close = close_folder,
                                                        .read_profile = cx_bl_read_profile,
                                                        .read_rank_profile =
                                                            cx_bl_read_rank_profile,
                                                        .list_files = list_files},
                                       with_calls = {.format_name = "BLProf",
                                                     .close = close_folder,
                                                     .read_profile = cx_bl_read_profile,
                                                     .read_rank_profile = cx_bl_read_rank_profile,
                                                     .open_rank = cx_bl_open_rank,
                                                     .list_files = list_files};
    struct cx_bl_folder *folder = calloc(1, sizeof *folder);

    *only_rank = -1;
    if (!folder) {
        *error = cx_text("out of memory");
        return nullptr;
    }
    pthread_mutex_init(&folder->lock, nullptr);
    folder->path = locate(path, folder->has);
    *error = folder->path ? nullptr : cx_text("%s: it is not a bl_prof folder", path);
    for (int family = 0; !*error && family < CX_BL_FAMILIES; family++) {
        if (folder->has[family])
            *error = cx_bl_read_headers(folder, family);
        folder->has[family] = has_records(folder, family);
    }
    if (*error || (*error = cx_bl_infer_layout(folder))) {
        close_folder(&folder->run);
        return nullptr;
    }
    folder->run.methods = folder->has[CX_BL_COMM] ? &with_calls : &without_calls;
    return &folder->run;
}

const struct cx_format cx_blprof_format = {.bid = bid, .open = open_folder};
