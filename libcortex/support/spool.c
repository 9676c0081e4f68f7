#include "support/spool.h"

#include "support/buffer.h"

#include <cortex/parallel.h>

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

enum { LONGEST_PAGE = 256, SHORTEST_PAGE = 4, BYTES_OF_ALL_RANKS = 64 << 20 };

struct cx_spool cx_spool_for(struct cx_spool_file *file, size_t record_size, int ranks)
{
    size_t records = LONGEST_PAGE;

    while (records > SHORTEST_PAGE && records * record_size * (size_t)ranks > BYTES_OF_ALL_RANKS)
        records /= 2;
    return (struct cx_spool){.file = file, .record_size = record_size, .records_per_page = records};
}

static bool failed(struct cx_spool_file *file, int error)
{
    if (!file->error)
        file->error = error;
    return false;
}

static bool create(struct cx_spool_file *file)
{
    file->descriptor = cortex_temporary_file();
    file->open = file->descriptor >= 0;
    return file->open || failed(file, errno);
}

static size_t page_size(const struct cx_spool *spool)
{
    return spool->record_size * spool->records_per_page;
}

static bool store(struct cx_spool_file *file, const void *bytes, size_t size, int64_t offset)
{
    ssize_t written = pwrite(file->descriptor, bytes, size, offset);
    return written == (ssize_t)size || failed(file, written < 0 ? errno : ENOSPC);
}

static uint64_t key_at(const char *record)
{
    uint64_t key;
    memcpy(&key, record, sizeof key);
    return key;
}

int64_t cx_spool_file_add(struct cx_spool_file *file, const void *bytes, size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    int64_t offset = file->open || create(file) ? file->size : -1;
    file->size += (int64_t)size;
    pthread_mutex_unlock(&lock);
    return offset >= 0 && store(file, bytes, size, offset) ? offset : -1;
}

static bool store_tail(struct cx_spool *spool)
{
    struct cx_spool_file *file = spool->file;
    struct cx_spool_page page = {key_at(spool->tail.items),
                                 cx_spool_file_add(file, spool->tail.items, page_size(spool))};

    if (page.offset < 0)
        return false;
    spool->tail.count = 0;
    return CX_APPEND(spool->pages, page) || failed(file, ENOMEM);
}

bool cx_spool_append(struct cx_spool *spool, const void *record)
{
    if (spool->tail.count == page_size(spool) && !store_tail(spool))
        return false;
    if (!CX_RESERVE(spool->tail, spool->tail.count + spool->record_size))
        return failed(spool->file, ENOMEM);
    memcpy(spool->tail.items + spool->tail.count, record, spool->record_size);
    spool->tail.count += spool->record_size;
    return true;
}

bool cx_spool_file_fetch(struct cx_spool_file *file, int64_t offset, size_t size, void **buffer,
                         size_t room)
{
    if (!*buffer && !(*buffer = cx_new_buffer(room)))
        return failed(file, ENOMEM);
    return pread(file->descriptor, *buffer, size, offset) == (ssize_t)size || failed(file, EIO);
}

static bool load(struct cx_spool *spool, size_t page)
{
    const struct cx_spool_page *pages = spool->pages.items;
    size_t size = page_size(spool);

    if (spool->changed &&
        !store(spool->file, spool->loaded, size, pages[spool->loaded_page - 1].offset))
        return false;
    spool->changed = false;
    spool->loaded_page = 0;
    if (!cx_spool_file_fetch(spool->file, pages[page - 1].offset, size, &spool->loaded, size))
        return false;
    spool->loaded_page = page;
    return true;
}

/* How many of the ascending records have a key up to `key`. Readers mostly stay or go forward, so
 * `last` and the count after it are tried first. */
static size_t count_up_to(uint64_t key, const void *records, size_t count, size_t size, size_t last)
{
    const char *first = records;
    size_t low = 0, high = count;

    for (size_t guess = last; guess > 0 && guess <= last + 1 && guess <= count; guess++)
        if ((guess == count || key < key_at(first + guess * size)) &&
            key_at(first + (guess - 1) * size) <= key)
            return guess;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (key_at(first + middle * size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *cx_spool_find(struct cx_spool *spool, uint64_t key, bool change)
{
    char *records = spool->tail.items;
    size_t size = spool->record_size, count = spool->records_per_page;

    if (spool->tail.count > 0 && key >= key_at(records)) {
        count = spool->tail.count / size;
    } else {
        size_t page = count_up_to(key, spool->pages.items, spool->pages.count,
                                  sizeof *spool->pages.items, spool->loaded_page);
        if (page == 0 || (page != spool->loaded_page && !load(spool, page)))
            return nullptr;
        records = spool->loaded;
        spool->changed |= change;
    }
    size_t reached = count_up_to(key, records, count, size, spool->hint);
    char *record = records + (reached - 1) * size;
    spool->hint = reached;
    return key_at(record) == key ? record : nullptr;
}

const void *cx_spool_at(struct cx_spool *spool, size_t position)
{
    size_t page = position / spool->records_per_page + 1,
           offset = position % spool->records_per_page * spool->record_size;

    if (page > spool->pages.count)
        return spool->tail.items + offset;
    return page == spool->loaded_page || load(spool, page) ? (char *)spool->loaded + offset
                                                           : nullptr;
}

void cx_spool_clear(struct cx_spool *spool)
{
    spool->tail.count = spool->pages.count = spool->loaded_page = 0;
    spool->changed = false;
}

void cx_spool_free(struct cx_spool *spool)
{
    free(spool->tail.items);
    free(spool->pages.items);
    free(spool->loaded);
}

void cx_spool_file_close(struct cx_spool_file *file)
{
    if (file->open)
        close(file->descriptor);
}
