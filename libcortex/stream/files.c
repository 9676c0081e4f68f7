#include "stream/files.h"

void cx_add_file(struct cx_files *files, dev_t device, ino_t inode)
{
    files->exhausted |= !CX_APPEND(*files, ((struct cx_file_identity){device, inode}));
    files->sorted = false;
}

void cx_add_path(struct cx_files *files, const char *path)
{
    struct stat status;

    if (path && stat(path, &status) == 0)
        cx_add_file(files, status.st_dev, status.st_ino);
}

static int by_identity(const void *first, const void *second)
{
    const struct cx_file_identity *a = first, *b = second;

    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

bool cx_has_file(struct cx_files *files, const struct stat *wanted)
{
    struct cx_file_identity key = {wanted->st_dev, wanted->st_ino};

    if (files->count == 0 || files->exhausted)
        return files->exhausted;
    if (!files->sorted)
        qsort(files->items, files->count, sizeof key, by_identity);
    files->sorted = true;
    return bsearch(&key, files->items, files->count, sizeof key, by_identity) != nullptr;
}
