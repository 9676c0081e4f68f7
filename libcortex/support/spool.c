#include "support/spool.h"

#include "support/temporary.h"

#include <errno.h>
#include <unistd.h>

enum { RECORDS_PER_PAGE = 256 };

static bool failed(struct cx_spool_file *file, int error)
{
    if (!file->error)
        file->error = error;
    return false;
}

static bool create(struct cx_spool_file *file)
{
    file->descriptor = cx_open_temporary();
    if (file->descriptor < 0)
        return failed(file, errno);
    file->open = true;
    return true;
}

static size_t page_size(const struct cx_spool *spool)
{
    return spool->record_size * RECORDS_PER_PAGE;
}

static bool store(struct cx_spool *spool, const char *page, int64_t offset)
{
    ssize_t written = pwrite(spool->file->descriptor, page, page_size(spool), offset);
    return written == (ssize_t)page_size(spool) ||
           failed(spool->file, written < 0 ? errno : ENOSPC);
}

static uint64_t key_at(const char *record)
{
    uint64_t key;
    memcpy(&key, record, sizeof key);
    return key;
}

static bool store_tail(struct cx_spool *spool)
{
    struct cx_spool_file *file = spool->file;
    struct cx_spool_page page = {key_at(spool->tail.items), file->size};

    if ((!file->open && !create(file)) || !store(spool, spool->tail.items, page.offset))
        return false;
    file->size += (int64_t)page_size(spool);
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

static bool load(struct cx_spool *spool, size_t page)
{
    const struct cx_spool_page *pages = spool->pages.items;

    if (spool->changed && !store(spool, spool->loaded, pages[spool->loaded_page - 1].offset))
        return false;
    spool->changed = false;
    spool->loaded_page = 0;
    if (!spool->loaded)
        spool->loaded = malloc(page_size(spool));
    if (!spool->loaded)
        return failed(spool->file, ENOMEM);
    if (pread(spool->file->descriptor, spool->loaded, page_size(spool), pages[page - 1].offset) !=
        (ssize_t)page_size(spool))
        return failed(spool->file, EIO);
    spool->loaded_page = page;
    return true;
}

/* How many of the ascending records have a key up to `key`. Readers mostly go forward, so `hint`
 * is tried first. */
static size_t count_up_to(uint64_t key, const void *records, size_t count, size_t size, size_t hint)
{
    const char *first = records;
    size_t low = 0, high = count;

    if (hint > 0 && hint < count && key_at(first + (hint - 1) * size) <= key &&
        key < key_at(first + hint * size))
        return hint;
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
    size_t size = spool->record_size, count = RECORDS_PER_PAGE;

    if (spool->tail.count > 0 && key >= key_at(records)) {
        count = spool->tail.count / size;
    } else {
        size_t page = count_up_to(key, spool->pages.items, spool->pages.count,
                                  sizeof *spool->pages.items, spool->loaded_page);
        if (page == 0 || (page != spool->loaded_page && !load(spool, page)))
            return NULL;
        records = spool->loaded;
        spool->changed |= change;
    }
    size_t reached = count_up_to(key, records, count, size, spool->hint);
    char *record = records + (reached - 1) * size;
    spool->hint = reached + 1;
    return key_at(record) == key ? record : NULL;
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
