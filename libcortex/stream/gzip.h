/* Gzipped files, inflated for reading at any offset.
 *
 * A rank file has its index at the end and is opened several times, and a whole machine's ranks may
 * be open at once. So each file is inflated once, into a temporary file that all of them share. */
#ifndef CX_STREAM_GZIP_H
#define CX_STREAM_GZIP_H

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

#define CX_GZIP_MAGIC "\x1f\x8b"

enum { CX_ALWAYS_INFLATED = 256 << 20, CX_HIGHEST_RATIO = 200 };

static inline bool cx_inflates_too_much(int64_t packed, int64_t inflated)
{
    return inflated > CX_ALWAYS_INFLATED && inflated / CX_HIGHEST_RATIO > packed;
}

struct cx_inflated {
    int64_t size;
    bool cut; /* the gzip data ends too early, and this is what it gave */
};

struct cx_gzip_methods {
    /* On failure gives NULL and the cause. `descriptor` is at offset 0, and stays open. */
    struct cx_inflated *(*open)(int descriptor, const struct stat *status, const char **cause);

    /* As pread, so it may give less than there is. */
    ssize_t (*read)(const struct cx_inflated *file, void *data, size_t size, int64_t offset);
    void (*close)(struct cx_inflated *file);
};

extern const struct cx_gzip_methods cx_gzip;

/* Fills `start` with the first bytes of a regular file, inflated if need be, and then with zeros,
 * of which there is at least one. Gives the number of those bytes, or -1 if it is unreadable. */
int cx_peek(const char *path, char *start, size_t size);

#endif
