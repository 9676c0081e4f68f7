/* The names of a trace's files: PREFIX.meta and PREFIX-RRRR.bin. */
#ifndef CX_READERS_DUMPI_NAMES_H
#define CX_READERS_DUMPI_NAMES_H

#include "support/vector.h"

#include <limits.h>

/* Rank files that differ in their number alone. */
struct cx_rank_files {
    char prefix[PATH_MAX];
    char suffix[sizeof ".bin"]; /* in the letter case that they have */
    int width;                  /* numbers are padded with zeros to this */
    int count, highest;         /* of those in the folder, once it has been listed */
};

struct cx_listing {
    CX_VECTOR(char *) metas; /* paths, sorted */
    CX_VECTOR(struct cx_rank_files) sets;
    int other_bins;           /* .bin files without a number, */
    char other_bin[PATH_MAX]; /* and one of them */
};

bool cx_ends_with(const char *name, const char *suffix);

/* Gives the rank that the name holds, or -1. */
int cx_parse_rank_file(const char *path, struct cx_rank_files *files);

/* False if the path is too long. */
bool cx_rank_file_path(const struct cx_rank_files *files, int rank, char path[PATH_MAX]);

/* The length of the folder part of a path, with its slash. */
size_t cx_folder_length(const char *path);

/* Lists the folder that the first `length` characters of `path` name. Gives NULL, or the cause. */
const char *cx_list_folder(const char *path, size_t length, struct cx_listing *listing);
void cx_listing_free(struct cx_listing *listing);

/* Whether there are rank files with this prefix. Only with `count` are they counted. */
bool cx_find_rank_files(const char *prefix, bool count, struct cx_rank_files *files);

#endif
