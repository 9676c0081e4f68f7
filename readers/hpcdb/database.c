/* HPCToolkit's version 4 databases: finding the files, and the order in which they are read. */
#include "readers/formats.h"
#include "readers/hpcdb/reading.h"
#include "support/text.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct database {
    struct cx_run run;
    char paths[CX_HPCDB_KINDS][PATH_MAX];
};

static bool define_attributes(struct cx_hpcdb_file *meta)
{
    const uint8_t *general = cx_hpcdb_section(meta, CX_HPCDB_GENERAL, 16, "the title");

    if (!general)
        return false;
    cx_define_attribute(meta->profile, "title", cx_hpcdb_string(meta, U64(general)));
    cx_define_attribute(meta->profile, "description", cx_hpcdb_string(meta, U64(general + 8)));
    return cx_goes_on(meta->profile);
}

static bool define_modules(struct cx_hpcdb_file *meta)
{
    const uint8_t *header = cx_hpcdb_section(meta, CX_HPCDB_MODULES, 14, "the load modules");

    if (!header)
        return false;
    struct cx_hpcdb_array modules = {U64(header), U32(header + 8), U16(header + 12)};
    cx_hpcdb_check(meta, modules, 16, "the load modules");
    for (uint64_t i = 0; i < modules.count && cx_goes_on(meta->profile); i++) {
        const uint8_t *module = meta->whole + cx_hpcdb_item(modules, i);
        cx_define_module(meta->profile, cx_hpcdb_string(meta, U64(module + 8)));
    }
    return cx_goes_on(meta->profile);
}

static void read_profile(struct cx_run *run, struct cx_profile *profile)
{
    const struct database *database = (const struct database *)run;
    const char (*paths)[PATH_MAX] = database->paths;
    struct cx_hpcdb_reading reading = {.profile = profile,
                                       .has_traces = access(paths[CX_HPCDB_TRACE], F_OK) == 0};

    if (cx_hpcdb_open(&reading.meta, profile, paths[CX_HPCDB_META], CX_HPCDB_META) &&
        cx_hpcdb_open(&reading.values, profile, paths[CX_HPCDB_PROFILE], CX_HPCDB_PROFILE) &&
        define_attributes(&reading.meta) && define_modules(&reading.meta) &&
        cx_hpcdb_define_locations(&reading) && cx_hpcdb_define_metrics(&reading) &&
        cx_hpcdb_define_tree(&reading) && cx_hpcdb_deliver_values(&reading) &&
        profile->callbacks->on_sample && reading.has_traces &&
        cx_hpcdb_open(&reading.traces, profile, paths[CX_HPCDB_TRACE], CX_HPCDB_TRACE))
        cx_hpcdb_deliver_samples(&reading);

    cx_hpcdb_close(&reading.meta);
    cx_hpcdb_close(&reading.values);
    cx_hpcdb_close(&reading.traces);
    cx_arena_free(&reading.links);
    cx_arena_free(&reading.names);
    free(reading.threads.items);
    free(reading.locations.items);
    free(reading.metrics.items);
    free(reading.nodes.buckets);
    free(reading.parents.items);
}

static void list_files(const struct cx_run *run, struct cx_files *files)
{
    for (int kind = 0; kind < CX_HPCDB_KINDS; kind++)
        cx_add_path(files, ((const struct database *)run)->paths[kind]);
}

static void close_database(struct cx_run *run)
{
    free(run);
}

static bool has_magic(const char *path)
{
    struct cx_input input;
    char magic[sizeof CX_HPCDB_MAGIC - 1];
    bool found = !cx_input_open(&input, path) && !cx_input_read(&input, 0, magic, sizeof magic) &&
                 memcmp(magic, CX_HPCDB_MAGIC, sizeof magic) == 0;

    cx_input_close(&input);
    return found;
}

/* `given` is the folder or a file in it. False if the result is too long. */
static bool find_file(char path[PATH_MAX], const char *given, enum cx_hpcdb_kind kind)
{
    const char *slash = strrchr(given, '/');
    size_t length = !has_magic(given) ? strlen(given) : slash ? (size_t)(slash + 1 - given) : 0;

    return snprintf(path, PATH_MAX, "%.*s%s%s", (int)length, given,
                    length && given[length - 1] != '/' ? "/" : "",
                    cx_hpcdb_file_name(kind)) < PATH_MAX;
}

static int bid(const char *given)
{
    char path[PATH_MAX];

    for (int kind = 0; *given && kind < CX_HPCDB_KINDS; kind++)
        if (find_file(path, given, kind) && has_magic(path))
            return CX_CERTAIN;
    return has_magic(given) ? CX_CERTAIN : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): no file is one rank's part. */
static struct cx_run *open_database(const char *given, int *, char **error)
{
    static const struct cx_run_methods methods = {.format_name = "hpctoolkit-db",
                                                  .close = close_database,
                                                  .read_profile = read_profile,
                                                  .list_files = list_files};
    struct database *database = calloc(1, sizeof *database);
    bool found = database != nullptr;

    for (int kind = 0; found && kind < CX_HPCDB_KINDS; kind++)
        found = find_file(database->paths[kind], given, kind);
    if (!found) {
        *error = cx_text("%s: %s", given, database ? "the path is too long" : "out of memory");
        free(database);
        return nullptr;
    }
    database->run.methods = &methods;
    return &database->run;
}

const struct cx_format cx_hpcdb_format = {.bid = bid, .open = open_database};
