#include "tools/common/option-values.h"

#include <sched.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_THREADS = 1024 };

int number_option(struct argp_state *state, const char *name, const char *text, int lowest,
                  int highest)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (end == text || *end || number < lowest || number > highest)
        argp_error(state, "%s takes a number from %d to %d, not '%s'", name, lowest, highest, text);
    return (int)number;
}

double real_option(struct argp_state *state, const char *name, const char *text, double highest)
{
    char *end;
    double number = strtod(text, &end);

    if (end == text || *end || !(number >= 0 && number <= highest))
        argp_error(state, "%s takes a number from 0 to %.0f, not '%s'", name, highest, text);
    return number;
}

int choice_option(struct argp_state *state, const char *problem, const char *text,
                  choice_namer *name_of)
{
    char choices[256] = "";

    for (int choice = 0; name_of(choice); choice++) {
        if (strcasecmp(name_of(choice), text) == 0)
            return choice;
        snprintf(choices + strlen(choices), sizeof choices - strlen(choices), "%s%s",
                 choice ? ", " : "", name_of(choice));
    }
    argp_error(state, "%s '%s'; the choices are %s", problem, text, choices);
    return 0;
}

/* A thread may have a few files open, and the library keeps some more. */
int available_threads(int processes)
{
    enum { KEPT_FILES = 64, FILES_PER_THREAD = 3 };
    long threads = sysconf(_SC_NPROCESSORS_ONLN) / processes;
    cpu_set_t allowed;
    struct rlimit files;

    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < threads)
        threads = CPU_COUNT(&allowed);
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        files.rlim_cur < (rlim_t)(KEPT_FILES + FILES_PER_THREAD * threads))
        threads = ((long)files.rlim_cur - KEPT_FILES) / FILES_PER_THREAD;
    return threads < 1 ? 1 : threads < MOST_THREADS ? (int)threads : MOST_THREADS;
}

int threads_option(struct argp_state *state, const char *text)
{
    int threads = number_option(state, "-j", text, 1, INT16_MAX);
    return threads < MOST_THREADS ? threads : MOST_THREADS;
}
