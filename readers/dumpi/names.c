#include "readers/dumpi/names.h"

#include "stream/reader.h"
#include "support/locale.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <strings.h>

enum { USUAL_WIDTH = 4, WIDEST = 9, MOST_SETS = 1024 };

/* Of the first `length` characters of `name`. */
static bool ends_with(const char *name, size_t length, const char *suffix)
{
    size_t wanted = strlen(suffix);
    return length >= wanted &&
           strncasecmp_l(name + length - wanted, suffix, wanted, cx_plain_locale()) == 0;
}

static size_t unpacked_length(const char *name)
{
    size_t length = strlen(name);
    return length - (ends_with(name, length, CX_GZIP_SUFFIX) ? strlen(CX_GZIP_SUFFIX) : 0);
}

const char *cx_suffix(const char *name, const char *suffix)
{
    size_t length = unpacked_length(name);
    return ends_with(name, length, suffix) ? name + length - strlen(suffix) : nullptr;
}

char *cx_other_form(char *path)
{
    char *end = path + unpacked_length(path);

    if (*end)
        *end = '\0';
    else
        memcpy(end, CX_GZIP_SUFFIX, sizeof CX_GZIP_SUFFIX);
    return path;
}

bool cx_find_form(char path[PATH_MAX], struct stat *status)
{
    return stat(path, status) == 0 ||
           (errno == ENOENT && strlen(path) + strlen(CX_GZIP_SUFFIX) < PATH_MAX &&
            stat(cx_other_form(path), status) == 0);
}

size_t cx_folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

int cx_parse_rank_file(const char *path, struct cx_rank_files *files)
{
    const char *suffix = cx_suffix(path, ".bin"), *digits = suffix;

    if (!suffix || strlen(path) >= PATH_MAX)
        return -1;
    while (digits > path && isdigit((unsigned char)digits[-1]))
        digits--;
    int width = (int)(suffix - digits);
    long rank = strtol(digits, nullptr, 10);
    if (width == 0 || width > WIDEST || digits == path || digits[-1] != '-' ||
        rank >= CX_MOST_RANKS)
        return -1;
    snprintf(files->prefix, sizeof files->prefix, "%.*s", (int)(digits - 1 - path), path);
    memcpy(files->suffix, suffix, strlen(suffix) + 1);
    files->width = width;
    files->lowest = files->highest = (int)rank;
    return (int)rank;
}

bool cx_rank_file_path(const struct cx_rank_files *files, int rank, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s-%0*d%s", files->prefix, files->width, rank, files->suffix) <
           PATH_MAX;
}

static bool add_rank_file(struct cx_listing *listing, const struct cx_rank_files *one)
{
    CX_EACH (set, listing->sets) {
        if (strcmp(set->prefix, one->prefix) == 0) {
            if (strlen(one->suffix) < strlen(set->suffix))
                memcpy(set->suffix, one->suffix, sizeof set->suffix);
            set->lowest = one->lowest < set->lowest ? one->lowest : set->lowest;
            set->width = one->width < set->width ? one->width : set->width;
            set->highest = one->highest > set->highest ? one->highest : set->highest;
            return true;
        }
    }
    return listing->sets.count == MOST_SETS || CX_APPEND(listing->sets, *one);
}

/* As `gzip --keep` leaves. */
static bool is_packed_double(const char *path)
{
    char unpacked[PATH_MAX];
    size_t length = unpacked_length(path);
    struct stat status;

    snprintf(unpacked, sizeof unpacked, "%.*s", (int)length, path);
    return length < strlen(path) && stat(unpacked, &status) == 0;
}

static bool add_file(struct cx_listing *listing, const char *path)
{
    struct cx_rank_files one;

    if (cx_parse_rank_file(path, &one) >= 0)
        return add_rank_file(listing, &one);
    if (cx_suffix(path, ".bin") && !is_packed_double(path) && listing->other_bins++ == 0)
        snprintf(listing->other_bin, sizeof listing->other_bin, "%s", path);
    if (!cx_suffix(path, ".meta") || is_packed_double(path))
        return true;
    char *copy = strdup(path);
    if (copy && CX_APPEND(listing->metas, copy))
        return true;
    free(copy);
    return false;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *cx_list_folder(const char *path, size_t length, struct cx_listing *listing)
{
    char name[PATH_MAX];
    const char *slash = length > 0 && path[length - 1] != '/' ? "/" : "", *error = nullptr;

    *listing = (struct cx_listing){};
    snprintf(name, sizeof name, "%.*s", (int)length, path);
    DIR *folder = opendir(length > 0 ? name : ".");
    if (!folder)
        return strerror(errno);
    for (const struct dirent *entry; !error && (entry = readdir(folder));)
        if (strncmp(entry->d_name, "._", 2) != 0 && /* macOS leaves these beside copied files */
            snprintf(name, sizeof name, "%.*s%s%s", (int)length, path, slash, entry->d_name) <
                PATH_MAX &&
            !add_file(listing, name))
            error = strerror(ENOMEM);
    closedir(folder);
    if (listing->metas.count > 1)
        qsort(listing->metas.items, listing->metas.count, sizeof(char *), by_name);
    return error;
}

void cx_listing_free(struct cx_listing *listing)
{
    CX_EACH (meta, listing->metas)
        free(*meta);
    free(listing->metas.items);
    free(listing->sets.items);
}

bool cx_find_rank_files(const char *prefix, bool list, struct cx_rank_files *files)
{
    char path[PATH_MAX];
    struct cx_listing listing;
    struct stat status;
    bool found = false;

    *files = (struct cx_rank_files){.suffix = ".bin", .width = USUAL_WIDTH};
    snprintf(files->prefix, sizeof files->prefix, "%s", prefix);
    if (!list && cx_rank_file_path(files, 0, path) && cx_find_form(path, &status))
        return cx_parse_rank_file(path, files) == 0;
    cx_list_folder(prefix, cx_folder_length(prefix), &listing);
    CX_EACH (set, listing.sets) {
        if (strcmp(set->prefix, prefix) == 0) {
            *files = *set;
            found = true;
        }
    }
    cx_listing_free(&listing);
    return found;
}
