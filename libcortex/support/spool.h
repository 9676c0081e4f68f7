/* A list of records that keeps two pages in memory, and the rest in a temporary file.
 *
 * It holds what a job has to remember about a rank, which grows with the length of the trace.
 * Records have one size and start with a uint64_t key. They are appended in ascending order. */
#ifndef CX_SUPPORT_SPOOL_H
#define CX_SUPPORT_SPOOL_H

#include "support/vector.h"

#include <stdatomic.h>

/* The file that many spools share, and threads with a spool each. A zeroed one is made on first
 * need. */
struct cx_spool_file {
    bool open;
    int descriptor;
    int64_t size;
    atomic_int error; /* the errno of the first failure */
};

/* For those who keep pages of their own there. These fail with `file->error` set: the first gives
 * the offset or -1, and the second allocates `*buffer` with so much `room` if it is NULL. */
int64_t cx_spool_file_add(struct cx_spool_file *file, const void *bytes, size_t size);
bool cx_spool_file_fetch(struct cx_spool_file *file, int64_t offset, size_t size, void **buffer,
                         size_t room);

struct cx_spool_page {
    uint64_t first_key;
    int64_t offset;
};

struct cx_spool {
    struct cx_spool_file *file;
    size_t record_size, records_per_page;
    CX_VECTOR(char) tail;
    CX_VECTOR(struct cx_spool_page) pages;
    void *loaded;
    size_t loaded_page; /* counted from 1 */
    bool changed;
    size_t hint; /* where in its page the last record was found, from 1 */
};

/* An empty one for a rank. The more ranks there are, the smaller are its pages. */
struct cx_spool cx_spool_for(struct cx_spool_file *file, size_t record_size, int ranks);

/* These fail with `file->error` set. Not finding a key is no failure. */
bool cx_spool_append(struct cx_spool *spool, const void *record);

/* Valid until the spool is used again. With `change`, what the caller writes there is kept. */
void *cx_spool_find(struct cx_spool *spool, uint64_t key, bool change);

/* By position, from 0. */
const void *cx_spool_at(struct cx_spool *spool, size_t position);

static inline size_t cx_spool_count(const struct cx_spool *spool)
{
    return spool->pages.count * spool->records_per_page + spool->tail.count / spool->record_size;
}

void cx_spool_clear(struct cx_spool *spool);
void cx_spool_free(struct cx_spool *spool);
void cx_spool_file_close(struct cx_spool_file *file);

#endif
