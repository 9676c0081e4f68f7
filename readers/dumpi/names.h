/* The names of a trace's files: PREFIX.meta and PREFIX-RRRR.bin. Any may be gzipped. */
#ifndef CX_READERS_DUMPI_NAMES_H
#define CX_READERS_DUMPI_NAMES_H

#include "support/vector.h"

#include <limits.h>
#include <sys/stat.h>

#define CX_GZIP_SUFFIX ".gz"

/* Rank files that differ in their number alone. */
struct cx_rank_files {
    char prefix[PATH_MAX];
    char suffix[sizeof ".bin" CX_GZIP_SUFFIX]; /* in the letter case that they have */
    int width;                                 /* numbers are padded with zeros to this */
    int lowest, highest;                       /* in the folder, once it has been listed */
};

struct cx_listing {
    CX_VECTOR(char *) metas; /* paths, sorted */
    CX_VECTOR(struct cx_rank_files) sets;
    int other_bins;           /* .bin files without a number, */
    char other_bin[PATH_MAX]; /* and one of them */
};

/* Where `name` ends in `suffix`, in any letter case and perhaps with .gz after it; or NULL. */
const char *cx_suffix(const char *name, const char *suffix);

/* Takes .gz off a path or else adds it, for which there must be room. Gives `path`. */
char *cx_other_form(char *path);

/* Whether a file is there. If only its other form is, `path` becomes that. */
bool cx_find_form(char path[PATH_MAX], struct stat *status);

/* Gives the rank that the name holds, or -1. */
int cx_parse_rank_file(const char *path, struct cx_rank_files *files);

/* False if the path is too long. */
bool cx_rank_file_path(const struct cx_rank_files *files, int rank, char path[PATH_MAX]);

/* The length of the folder part of a path, with its slash. */
size_t cx_folder_length(const char *path);

/* Lists the folder that the first `length` characters of `path` name. Gives NULL, or the cause. */
const char *cx_list_folder(const char *path, size_t length, struct cx_listing *listing);
void cx_listing_free(struct cx_listing *listing);

/* Whether there are rank files with this prefix. Only `list` makes sure of their range. */
bool cx_find_rank_files(const char *prefix, bool list, struct cx_rank_files *files);

#endif
