/* Preloaded into a command, this makes one thing go wrong. FAULT names the kind, and FAULT_AT says
 * at which of its occasions, counted from 1:
 *
 *     allocation   that allocation fails
 *     exhaustion   it and all later ones fail
 *     shrinking    before that read of FAULT_FILE, the file is cut to FAULT_SIZE bytes
 *     signal       after that write or renaming, the process gets FAULT_SIGNAL
 *
 * Without FAULT_AT nothing goes wrong, and the number of occasions goes to stderr at the end. */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define NEXT(function)                                                  \
    ({                                                                  \
        static typeof(function) *next;                                  \
        next = next ? next : (typeof(next))dlsym(RTLD_NEXT, #function); \
    })

static const char *kind = "";
static long fault_at;
static atomic_long occasions;
static thread_local bool spared;

static long number(const char *variable)
{
    const char *text = getenv(variable);

    return text ? strtol(text, nullptr, 10) : 0;
}

/* A child has its own memory. */
static void spare_child(void)
{
    kind = "";
}

[[gnu::constructor]] static void begin(void)
{
    const char *asked = getenv("FAULT");

    pthread_atfork(nullptr, nullptr, spare_child);
    fault_at = number("FAULT_AT");
    kind = asked ? asked : "";
}

[[gnu::destructor]] static void end(void)
{
    if (!fault_at)
        fprintf(stderr, "occasions: %ld\n", (long)occasions);
}

static bool is_due(const char *occasion)
{
    return strcmp(kind, occasion) == 0 && ++occasions == fault_at;
}

static bool lacks_memory(void)
{
    if (spared)
        return false;

    bool is_exhausted = strcmp(kind, "exhaustion") == 0 && ++occasions >= fault_at && fault_at;

    if (!is_exhausted && !is_due("allocation"))
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

void *malloc(size_t size)
{
    return lacks_memory() ? nullptr : NEXT(malloc)(size);
}

void *memalign(size_t alignment, size_t size)
{
    return lacks_memory() ? nullptr : NEXT(memalign)(alignment, size);
}

void *calloc(size_t count, size_t size)
{
    return lacks_memory() ? nullptr : NEXT(calloc)(count, size);
}

void *realloc(void *memory, size_t size)
{
    return lacks_memory() ? nullptr : NEXT(realloc)(memory, size);
}

void *reallocarray(void *memory, size_t count, size_t size)
{
    return lacks_memory() ? nullptr : NEXT(reallocarray)(memory, count, size);
}

/* ASan asks this as a thread starts, and aborts if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    spared = true;
    int error = NEXT(pthread_getattr_np)(thread, attributes);
    spared = false;
    return error;
}

static void before_reading(int descriptor)
{
    const char *path = getenv("FAULT_FILE");
    struct stat opened, named;

    if (path && fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
        opened.st_ino == named.st_ino && opened.st_dev == named.st_dev && is_due("shrinking") &&
        truncate(path, number("FAULT_SIZE")) != 0)
        abort();
}

ssize_t read(int descriptor, void *data, size_t size)
{
    before_reading(descriptor);
    return NEXT(read)(descriptor, data, size);
}

ssize_t pread(int descriptor, void *data, size_t size, off_t offset)
{
    before_reading(descriptor);
    return NEXT(pread)(descriptor, data, size, offset);
}

static ssize_t after_writing(ssize_t result)
{
    if (is_due("signal"))
        kill(getpid(), (int)number("FAULT_SIGNAL"));
    return result;
}

ssize_t write(int descriptor, const void *data, size_t size)
{
    return after_writing(NEXT(write)(descriptor, data, size));
}

int rename(const char *old, const char *new)
{
    return (int)after_writing(NEXT(rename)(old, new));
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
