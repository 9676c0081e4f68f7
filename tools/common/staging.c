#include "tools/common/staging.h"

#include "tools/common/command.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

static char target[PATH_MAX];
static char workshop[PATH_MAX]; /* a folder of our own, on the target's file system */
static char staged[PATH_MAX];   /* in there */
static bool joins_folder, is_new_folder;
static is_input_test *input_test;
static void *input_context;
static pid_t janitor;
static int lifeline = -1;

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* A signal handler may not walk a folder, and a kill has none. So a second process waits for this
 * one to end, however it does, and then clears up. */
static void start_janitor(void)
{
    int ends[2];
    char byte;

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    janitor = fork();
    if (janitor == 0) {
        setsid();
        close(ends[1]);
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
            continue;
        remove_folder(workshop);
        _exit(EXIT_SUCCESS);
    }
    close(ends[0]);
    lifeline = ends[1];
}

static const char *stage(const char *path, bool folder)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;

    if (exists && S_ISDIR(status.st_mode) != folder) {
        complain("%s: %s", path, strerror(folder ? ENOTDIR : EISDIR));
        return nullptr;
    }
    if (exists && !folder && !S_ISREG(status.st_mode))
        return path; /* a device or a pipe */
    if (!exists || !realpath(path, target))
        snprintf(target, sizeof target, "%s", path);
    for (size_t length = strlen(target); length > 1 && target[length - 1] == '/';)
        target[--length] = '\0';
    joins_folder = exists && folder;
    is_new_folder = !exists && folder; /* so it holds no input */
    errno = ENAMETOOLONG;
    if (snprintf(workshop, sizeof workshop, joins_folder ? "%s/.part-XXXXXX" : "%s.part-XXXXXX",
                 target) >= PATH_MAX ||
        !mkdtemp(workshop) || snprintf(staged, sizeof staged, "%s/new", workshop) >= PATH_MAX ||
        (folder && mkdir(staged, 0777) != 0)) {
        complain("%s: %s", path, strerror(errno));
        rmdir(workshop);
        *workshop = '\0';
        return nullptr;
    }
    start_janitor();
    return staged;
}

const char *stage_file(const char *path)
{
    return stage(path, false);
}

const char *stage_folder(const char *path)
{
    return stage(path, true);
}

bool is_same_file(const char *path, void *input)
{
    struct stat a, b;
    return input && stat(path, &a) == 0 && stat(input, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool destination_of(const char *path, char destination[PATH_MAX])
{
    errno = ENAMETOOLONG;
    return snprintf(destination, PATH_MAX, "%s%s", target, path + strlen(staged)) < PATH_MAX;
}

static int refuse_input(const char *path, const struct stat *, int kind, struct FTW *)
{
    char destination[PATH_MAX];

    if (kind != FTW_F || !destination_of(path, destination) ||
        !input_test(destination, input_context))
        return 0;
    complain("%s is an input, and is not replaced", destination);
    return 1;
}

static int move_entry(const char *path, const struct stat *, int kind, struct FTW *)
{
    char destination[PATH_MAX];

    if (destination_of(path, destination) &&
        (kind == FTW_D ? mkdir(destination, 0777) == 0 || errno == EEXIST
                       : rename(path, destination) == 0))
        return 0;
    complain("%s: %s", destination, strerror(errno));
    return 1;
}

/* A visit that gives 1 has complained. */
static bool visit_staged(int (*visit)(const char *, const struct stat *, int, struct FTW *))
{
    int result = nftw(staged, visit, OPEN_FOLDERS, FTW_PHYS);

    if (result < 0)
        complain("%s: %s", target, strerror(errno));
    return result == 0;
}

/* An interrupt waits, so that it does not leave a folder with half of the files. */
static bool move_into_place(void)
{
    sigset_t all, before;

    if (input_test && !is_new_folder && !visit_staged(refuse_input))
        return false;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool moved =
        joins_folder ? visit_staged(move_entry) : !move_entry(staged, nullptr, FTW_F, nullptr);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return moved;
}

bool finish_staging(bool complete, is_input_test *is_input, void *context)
{
    if (!*workshop)
        return complete;
    input_test = is_input;
    input_context = context;
    complete = complete && move_into_place();
    remove_folder(workshop);
    *workshop = '\0';
    if (lifeline >= 0)
        close(lifeline);
    if (janitor > 0)
        waitpid(janitor, nullptr, 0);
    return complete;
}
