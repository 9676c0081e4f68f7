/* CUBE profiles: a .cubex archive, or the single XML file of CUBE3. */
#include "readers/cube/anchor.h"
#include "readers/cube/archive.h"
#include "readers/cube/clusters.h"
#include "readers/cube/derived.h"
#include "readers/cube/rows.h"
#include "readers/cube/severity.h"
#include "readers/cube/sweep.h"
#include "readers/formats.h"
#include "support/text.h"

#include <sys/stat.h>
#include <zlib.h>

enum content { FOREIGN, ARCHIVE, ZIPPED_ARCHIVE, XML };

static enum content content_of(const char *path)
{
    char start[2 * CUBE_TAR_BLOCK] = {};
    struct stat status;
    gzFile file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gzopen(path, "re") : nullptr;

    if (!file)
        return FOREIGN;
    gzread(file, start, sizeof start - 1);

    bool is_plain = gzdirect(file);
    gzclose(file);
    if (cx_cube_is_tar_header(start))
        return is_plain ? ARCHIVE : ZIPPED_ARCHIVE;
    return start[strspn(start, " \t\r\n\xef\xbb\xbf")] == '<' && strstr(start, "<cube") ? XML
                                                                                        : FOREIGN;
}

/* Score-P leaves its profile in an experiment folder. Gives the file's path, from cx_text. */
static char *profile_at(const char *path)
{
    char *inside = cx_exact(cx_text("%s/profile.cubex", path));

    if (inside && content_of(inside) == ARCHIVE)
        return inside;
    cx_text_free(inside);
    return cx_text("%s", path);
}

static int bid(const char *path)
{
    char *file = profile_at(path);
    enum content content = content_of(file);

    cx_text_free(file);
    return content == FOREIGN ? 0 : CX_CERTAIN;
}

static void define_metrics(const struct cube *cube, struct cx_profile *profile)
{
    CX_EACH (metric, cube->metrics)
        cx_define_metric(profile, (cortex_metric){.parent = metric->parent,
                                                  .name = metric->name,
                                                  .title = metric->title,
                                                  .unit = metric->unit,
                                                  .description = metric->description,
                                                  .arithmetic = metric->type.arithmetic,
                                                  .stored = metric->stored,
                                                  .formula = cx_cube_formula(metric),
                                                  .unavailable = metric->unavailable,
                                                  .hidden = metric->ghost,
                                                  .preferred = strcmp(metric->name, "time") == 0});
}

static void define_places(const struct cube *cube, struct cx_profile *profile)
{
    CX_EACH (location, cube->locations) {
        const struct cube_place *process = &cube->groups.items[location->parent];
        const char *host = process->parent < 0 ? "" : cube->groups.items[process->parent].name;

        cx_define_location(profile, (cortex_location){.rank = process->rank,
                                                      .thread = location->rank,
                                                      .name = location->name,
                                                      .host = host});
    }
    CX_EACH (region, cube->regions)
        cx_define_region(
            profile,
            (cortex_region){.name = region->name, .file = region->file, .line = region->line});
    CX_EACH (node, cube->nodes)
        cx_define_node(profile, (cortex_node){.parent = node->parent,
                                              .region = node->region,
                                              .number = node->id,
                                              .line = node->line,
                                              .parameters = node->parameters});
}

static void deliver_members(struct cube *cube, struct cx_profile *profile)
{
    for (int metric = 0; metric < (int)cube->metrics.count && !cube->error; metric++)
        if (cx_cube_reads(cube, profile, metric)) {
            cx_profile_progress(profile, metric / (double)cube->metrics.count);
            cx_cube_deliver_rows(cube, profile, metric);
        }
    if (!cube->error)
        cx_cube_deliver_prederived(cube, profile);
}

static void read_profile(struct cx_run *run, struct cx_profile *profile)
{
    struct cube *cube = (struct cube *)run;

    CX_EACH (attribute, cube->attributes)
        cx_define_attribute(profile, attribute->name, attribute->value);
    define_metrics(cube, profile);
    define_places(cube, profile);
    if (cube->is_archive)
        deliver_members(cube, profile);
    else
        cx_cube_deliver_severity(cube, profile);
    if (cube->error)
        cx_profile_fail(profile, cube->error);
    cube->error = nullptr;
}

static void list_files(const struct cx_run *run, struct cx_files *files)
{
    const struct cube *cube = (const struct cube *)run;
    cx_add_file(files, cube->device, cube->inode);
}

static void close_cube(struct cx_run *run)
{
    struct cube *cube = (struct cube *)run;

    cx_cube_free_derived(cube);
    cx_table_clear(&cube->members, free);
    for (int kind = 0; kind < CUBE_KINDS; kind++)
        cx_catalog_free(&cube->ids[kind]);
    cx_table_clear(&cube->metric_names, nullptr);
    free(cube->attributes.items);
    free(cube->metrics.items);
    free(cube->regions.items);
    free(cube->nodes.items);
    free(cube->groups.items);
    free(cube->locations.items);
    cx_arena_free(&cube->arena);
    cx_input_close(&cube->input);
    cx_text_free(cube->path);
    free(cube);
}

static bool open_file(struct cube *cube)
{
    const char *cause = cx_input_open(&cube->input, cube->path);
    enum content content = content_of(cube->path);
    struct stat status;

    if (cause || stat(cube->path, &status) != 0)
        return cx_cube_fail(cube, "%s", cause ? cause : "it has gone");
    if (content == FOREIGN) /* the bid took it for a profile */
        return cx_cube_fail(cube, "its start can no longer be read");
    if (content == ZIPPED_ARCHIVE)
        return cx_cube_fail(cube, "the whole archive is gzipped; unpack it with gunzip first");
    cube->device = status.st_dev;
    cube->inode = status.st_ino;
    cube->is_archive = content == ARCHIVE;
    cube->anchor.size = cube->input.size;
    return !cube->is_archive || cx_cube_list_members(cube);
}

/* Shares of clusters, results of programs and the texts of CUBE3 are not whole numbers. */
static bool find_types(struct cube *cube)
{
    CX_EACH (metric, cube->metrics) {
        bool is_number = !cube->is_archive || metric->origin != CUBE_STORED;
        const char *cause = nullptr;

        if (!cx_cube_find_type(cube, metric->dtype, is_number || cube->clusters, &metric->type) ||
            (is_number && metric->type.arithmetic->words > 1))
            cause = "Cortex cannot read values of the type";
        else if (cube_row_words(cube, metric) > CUBE_LONGEST_ROW / sizeof(cortex_word))
            cause = "a node would take more than 256 MiB in the type";
        if (cause) {
            char *text = cx_text("%s %.40s", cause, metric->dtype);

            metric->unavailable = cx_cube_keep(cube, text, strlen(text));
            metric->type = (struct cube_type){&cortex_real_sum, CUBE_REALS, sizeof(double)};
            cx_text_free(text);
        }
    }
    return !cube->error;
}

static struct cx_run *open_cube(const char *path, int *, char **error)
{
    static const struct cx_run_methods methods = {.format_name = "CUBE",
                                                  .close = close_cube,
                                                  .read_profile = read_profile,
                                                  .list_files = list_files};
    struct cube *cube = calloc(1, sizeof *cube);

    if (!cube) {
        *error = cx_text("%s: out of memory", path);
        return nullptr;
    }
    cube->run.methods = &methods;
    cube->path = profile_at(path);
    if (open_file(cube) && cx_cube_read_anchor(cube) && cx_cube_expand_clusters(cube) &&
        find_types(cube) && cx_cube_prepare_derived(cube))
        return &cube->run;
    *error = cube->error;
    close_cube(&cube->run);
    return nullptr;
}

const struct cx_format cx_cube_format = {.bid = bid, .open = open_cube};
