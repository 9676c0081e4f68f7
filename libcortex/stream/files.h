/* The files of a run, under whatever name. */
#ifndef CX_STREAM_FILES_H
#define CX_STREAM_FILES_H

#include "support/vector.h"

#include <sys/stat.h>

/* A zeroed one is empty, and its owner frees `items`. */
struct cx_files {
    struct cx_file_identity {
        dev_t device;
        ino_t inode;
    } *items;
    size_t count, room;
    bool sorted;
    bool exhausted; /* memory ran out, so any file may be among them */
};

/* `path` may be NULL, or name nothing. */
void cx_add_path(struct cx_files *files, const char *path);
void cx_add_file(struct cx_files *files, dev_t device, ino_t inode);

bool cx_has_file(struct cx_files *files, const struct stat *wanted);

#endif
