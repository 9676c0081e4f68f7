#include "stream/gzip.h"

#include "support/table.h"
#include "support/vector.h"

#include <cortex/parallel.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

enum { BLOCK = 128 << 10, MOST_IDLE = 1 << 30 };

/* A temporary file, which only grows. Once too much of it is idle, new opens go to a new one. */
struct store {
    int descriptor;
    pid_t writer; /* the child of a fork shares the file, and must not append to it */
    _Atomic int64_t size;
    int64_t idle; /* the bytes of the copies that nobody has open */
    size_t users;
    struct cx_table copies;
};

struct identity {
    int64_t device, inode, size, seconds, nanoseconds;
};

struct copy {
    struct cx_entry entry;
    struct identity identity;
    struct store *store;
    size_t users;

    pthread_mutex_t filling; /* guards the rest until `filled` */
    bool filled;
    const char *damage;
    struct cx_inflated content;
    CX_VECTOR(int64_t) blocks; /* their offsets in the store, where threads append in turn */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct store *current; /* this counts as a user */

static struct copy *copy_of(const struct cx_inflated *content)
{
    return (struct copy *)((char *)content - offsetof(struct copy, content));
}

/* ---- Stores. The lock is held. ---- */

static void free_copy(void *element)
{
    struct copy *copy = element;

    pthread_mutex_destroy(&copy->filling);
    free(copy->blocks.items);
    free(copy);
}

static void leave(struct store *store)
{
    if (--store->users > 0)
        return;
    cx_table_clear(&store->copies, free_copy);
    close(store->descriptor);
    free(store);
}

[[gnu::destructor]] static void retire(void)
{
    if (current)
        leave(current);
    current = nullptr;
}

static struct store *new_store(void)
{
    struct store *store = calloc(1, sizeof *store);

    if (store && (store->descriptor = cortex_temporary_file()) >= 0) {
        store->writer = getpid();
        store->users = 1;
        return store;
    }
    free(store);
    return nullptr;
}

/* On failure gives NULL and sets errno. */
static struct copy *hold(const struct identity *identity)
{
    if (current && current->writer != getpid())
        retire();
    if (!current && !(current = new_store()))
        return nullptr;
    struct copy *copy = cx_table_obtain(&current->copies, identity, sizeof *identity, sizeof *copy);
    if (!copy)
        return nullptr;
    if (!copy->store)
        pthread_mutex_init(&copy->filling, nullptr);
    copy->store = current;
    current->users++;
    if (copy->users++ == 0)
        current->idle -= copy->content.size;
    return copy;
}

/* The file that was closed last stays whatever its size, as it is the likeliest to be opened. */
static void release(struct copy *copy, bool failed)
{
    struct store *store = copy->store;
    bool spent = store == current && (failed || store->idle > MOST_IDLE);

    if (--copy->users == 0)
        store->idle += copy->content.size;
    leave(store);
    if (spent)
        retire();
}

/* ---- Inflating ---- */

static bool append_block(struct copy *copy, const char *data, int size)
{
    int64_t offset = atomic_fetch_add(&copy->store->size, size);

    for (ssize_t done = 0, written; done < size; done += written) {
        written =
            pwrite(copy->store->descriptor, data + done, (size_t)(size - done), offset + done);
        if (written < 0)
            return false;
    }
    copy->content.size += size;
    return CX_APPEND(copy->blocks, offset);
}

/* False, with errno set, if the system fails. What is wrong with the file goes into the copy. */
static bool append_all(struct copy *copy, gzFile file, char *block)
{
    int status = Z_OK;

    for (int size = BLOCK; size == BLOCK && !copy->damage;) {
        size = gzread(file, block, BLOCK);
        gzerror(file, &status);
        if (size > 0 && !append_block(copy, block, size))
            return false;
        if (cx_inflates_too_much(gzoffset(file), copy->content.size))
            copy->damage = "it inflates to over 256 MiB and over 200 times its size, which is the "
                           "limit; gunzip it first";
    }
    copy->content.cut = status == Z_BUF_ERROR;
    if (status == Z_DATA_ERROR)
        copy->damage = "its gzip data is damaged";
    return status != Z_ERRNO && status != Z_MEM_ERROR;
}

/* Gives 0 or an errno. */
static int fill(struct copy *copy, int descriptor)
{
    int own = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    gzFile file = own < 0 ? nullptr : gzdopen(own, "r");
    char *block = file ? malloc(BLOCK) : nullptr;

    copy->content.size = 0;
    copy->blocks.count = 0;
    copy->filled = block && append_all(copy, file, block);
    int error = copy->filled ? 0 : errno;
    free(block);
    if (file)
        gzclose(file);
    else if (own >= 0)
        close(own);
    return error;
}

static const char *system_failure(int error)
{
    static thread_local char text[128];

    snprintf(text, sizeof text, "it cannot be inflated into a temporary file in TMPDIR: %s",
             strerror(error));
    return text;
}

static struct cx_inflated *open_copy(int descriptor, const struct stat *status, const char **cause)
{
    struct identity identity = {(int64_t)status->st_dev, (int64_t)status->st_ino, status->st_size,
                                status->st_ctim.tv_sec, status->st_ctim.tv_nsec};

    pthread_mutex_lock(&lock);
    struct copy *copy = hold(&identity);
    *cause = copy ? nullptr : system_failure(errno);
    pthread_mutex_unlock(&lock);
    if (!copy)
        return nullptr;

    pthread_mutex_lock(&copy->filling);
    int error = copy->filled ? 0 : fill(copy, descriptor);
    *cause = copy->filled ? copy->damage : system_failure(error);
    pthread_mutex_unlock(&copy->filling);
    if (!*cause)
        return &copy->content;

    pthread_mutex_lock(&lock);
    release(copy, error != 0);
    pthread_mutex_unlock(&lock);
    return nullptr;
}

static ssize_t read_copy(const struct cx_inflated *file, void *data, size_t size, int64_t offset)
{
    const struct copy *copy = copy_of(file);
    int64_t within = offset % BLOCK,
            left = file->size - offset < BLOCK - within ? file->size - offset : BLOCK - within;

    if (offset < 0 || left <= 0)
        return 0;
    return pread(copy->store->descriptor, data, size < (size_t)left ? size : (size_t)left,
                 copy->blocks.items[offset / BLOCK] + within);
}

static void close_copy(struct cx_inflated *file)
{
    pthread_mutex_lock(&lock);
    release(copy_of(file), false);
    pthread_mutex_unlock(&lock);
}

const struct cx_gzip_methods cx_gzip = {.open = open_copy, .read = read_copy, .close = close_copy};

int cx_peek(const char *path, char *start, size_t size)
{
    struct stat status;
    gzFile file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) ? gzopen(path, "re") : nullptr;

    memset(start, 0, size);
    if (!file)
        return -1;
    int length = gzread(file, start, (unsigned)size - 1);
    gzclose(file);
    return length;
}
