/* Finding the files of a run. */
#include "readers/hpcrun/run.h"

#include "readers/formats.h"
#include "readers/hpcrun/file.h"
#include "stream/input.h"
#include "support/text.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

enum kind { NEITHER, PROFILE, TRACE };

static enum kind kind_by_content(const char *path)
{
    struct cx_input input;
    char magic[CX_HPCRUN_MAGIC_SIZE];

    if (cx_input_open(&input, path))
        return NEITHER;
    const char *cause = cx_input_read(&input, 0, magic, sizeof magic);
    cx_input_close(&input);
    return cause                                                 ? NEITHER
           : memcmp(magic, CX_HPCRUN_MAGIC, sizeof magic) == 0   ? PROFILE
           : memcmp(magic, CX_HPCTRACE_MAGIC, sizeof magic) == 0 ? TRACE
                                                                 : NEITHER;
}

static enum kind kind_by_name(const char *name)
{
    const char *dot = strrchr(name, '.');

    return !dot                            ? NEITHER
           : strcmp(dot, ".hpcrun") == 0   ? PROFILE
           : strcmp(dot, ".hpctrace") == 0 ? TRACE
                                           : NEITHER;
}

static const char *keep(struct cx_hpcrun_run *run, const char *path)
{
    return cx_arena_copy(&run->arena, path, strlen(path) + 1);
}

/* The path with the same stem and the other ending. False if there can be none. */
static bool name_partner(const char *path, enum kind kind, char partner[PATH_MAX])
{
    return kind_by_name(path) == kind &&
           snprintf(partner, PATH_MAX, "%.*s.%s", (int)(strrchr(path, '.') - path), path,
                    kind == PROFILE ? "hpctrace" : "hpcrun") < PATH_MAX;
}

/* `partner` may be NULL. */
static bool add_thread(struct cx_hpcrun_run *run, const char *path, enum kind kind,
                       const char *partner)
{
    const char *own = keep(run, path), *other = partner ? keep(run, partner) : nullptr;
    struct cx_hpcrun_thread thread = {.profile = kind == PROFILE ? own : other,
                                      .trace = kind == PROFILE ? other : own};

    return own && (other || !partner) && CX_APPEND(run->threads, thread);
}

static bool add_file(struct cx_hpcrun_run *run, const char *path, enum kind kind)
{
    char partner[PATH_MAX];
    bool paired = name_partner(path, kind, partner) && access(partner, F_OK) == 0;

    return add_thread(run, path, kind, paired ? partner : nullptr);
}

static int is_measurement(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && kind_by_name(entry->d_name) != NEITHER;
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static int has_name(const void *name, const void *entry)
{
    return strcmp(name, (*(const struct dirent *const *)entry)->d_name);
}

static bool add_folder(struct cx_hpcrun_run *run, const char *folder)
{
    struct dirent **entries = nullptr;
    int count = scandir(folder, &entries, is_measurement, by_name);
    bool fits = count >= 0;

    for (int i = 0; fits && i < count; i++) {
        char *path = cx_text("%s/%s", folder, entries[i]->d_name), partner[PATH_MAX];
        enum kind kind = kind_by_name(entries[i]->d_name);
        bool paired = name_partner(path, kind, partner) &&
                      bsearch(partner + strlen(folder) + 1, entries, (size_t)count,
                              sizeof(struct dirent *), has_name);
        fits = cx_exact(path) && ((paired && kind == TRACE) ||
                                  add_thread(run, path, kind, paired ? partner : nullptr));
        cx_text_free(path);
    }
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return fits;
}

/* ---- The format ---- */

static void list_files(const struct cx_run *base, struct cx_files *files)
{
    const struct cx_hpcrun_run *run = (const struct cx_hpcrun_run *)base;

    CX_EACH (thread, run->threads) {
        cx_add_path(files, thread->profile);
        cx_add_path(files, thread->trace);
    }
    for (size_t i = 0; i < run->names->structures.gl_pathc; i++)
        cx_add_path(files, run->names->structures.gl_pathv[i]);
}

static const char *part_path(const struct cx_run *base, size_t index)
{
    const struct cx_hpcrun_run *run = (const struct cx_hpcrun_run *)base;

    return index < run->threads.count ? cx_hpcrun_path_of(&run->threads.items[index]) : nullptr;
}

static bool join(struct cx_run *base, const struct cx_run *other_base)
{
    struct cx_hpcrun_run *run = (struct cx_hpcrun_run *)base;
    const struct cx_hpcrun_run *other = (const struct cx_hpcrun_run *)other_base;
    const struct cx_hpcrun_thread *thread = other->threads.items;

    return run->names == other->names && !run->is_folder && !other->is_folder &&
           other->threads.count == 1 &&
           add_file(run, cx_hpcrun_path_of(thread), thread->profile ? PROFILE : TRACE);
}

static void close_run(struct cx_run *base)
{
    struct cx_hpcrun_run *run = (struct cx_hpcrun_run *)base;

    cx_hpcrun_names_close(run->names);
    cx_arena_free(&run->arena);
    free(run->threads.items);
    free(run);
}

/* The name counts too, so that an empty or damaged file gets a message of this format. */
static int bid(const char *path)
{
    DIR *folder = opendir(path);
    const struct dirent *entry;

    if (!folder)
        return kind_by_content(path) ? CX_CERTAIN : kind_by_name(path) ? CX_CERTAIN / 10 : 0;
    while ((entry = readdir(folder)) && !is_measurement(entry))
        continue;
    closedir(folder);
    return entry ? CX_CERTAIN / 2 : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the signature is given */
static struct cx_run *open_run(const char *path, int *, char **error)
{
    static const struct cx_run_methods methods = {.format_name = "hpcrun",
                                                  .close = close_run,
                                                  .read_profile = cx_hpcrun_read,
                                                  .list_files = list_files,
                                                  .part_path = part_path,
                                                  .join = join};
    struct stat status;

    if (stat(path, &status) != 0) {
        *error = cx_text("%s: %m", path);
        return nullptr;
    }
    struct cx_hpcrun_run *run = calloc(1, sizeof *run);
    bool is_folder = S_ISDIR(status.st_mode);
    enum kind kind = is_folder ? NEITHER : kind_by_content(path);
    char *copy = cx_text("%s", path);

    if (run && cx_exact(copy))
        run->names = cx_hpcrun_names_open(is_folder ? path : dirname(copy));
    cx_text_free(copy);
    if (run && run->names &&
        (is_folder ? add_folder(run, path)
                   : add_file(run, path, kind ? kind : kind_by_name(path)))) {
        run->base.methods = &methods;
        run->is_folder = is_folder;
        return &run->base;
    }
    if (run)
        close_run(&run->base);
    *error = cx_text("%s: out of memory", path);
    return nullptr;
}

const struct cx_format cx_hpcrun_format = {.bid = bid, .open = open_run};
