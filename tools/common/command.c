#include "tools/common/command.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MESSAGES_KEPT = 100 };

static char *kept[MESSAGES_KEPT];
static bool on_terminal, progress_shown;
static double next_progress;
static pthread_mutex_t terminal = PTHREAD_MUTEX_INITIALIZER;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

void show_progress(double done)
{
    if (!on_terminal || now() < next_progress)
        return;
    next_progress = now() + 0.1;
    pthread_mutex_lock(&terminal);
    progress_shown = true;
    fprintf(stderr, "\r%s: %3.0f%%", program_invocation_short_name, 100 * done);
    pthread_mutex_unlock(&terminal);
}

void hide_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

const char *earlier_message(int index)
{
    return index < MESSAGES_KEPT ? kept[index] : nullptr;
}

/* Gives false for one that has been said, as when a source is read twice. */
static bool is_news(const char *message)
{
    int i = 0;

    for (; earlier_message(i); i++)
        if (strcmp(kept[i], message) == 0)
            return false;
    if (i < MESSAGES_KEPT)
        kept[i] = memcpy(allocate(strlen(message) + 1, 1), message, strlen(message));
    return true;
}

static void print_message(cortex_log_level level, const char *message, void *)
{
    pthread_mutex_lock(&terminal);
    if (is_news(message)) {
        hide_progress();
        fprintf(stderr, "%s: %s%s\n", program_invocation_short_name,
                level == CORTEX_LOG_NOTICE ? "note: " : "", message);
    }
    pthread_mutex_unlock(&terminal);
}

void print_messages(void)
{
    cortex_set_log_handler(print_message, nullptr);
}

static void print_version(FILE *stream, struct argp_state *state)
{
    fprintf(stream, "%s (%s) %s\n", state->name, PACKAGE_NAME, PACKAGE_VERSION);
}

/* The signal then has its usual effect, so that a shell loop ends too. */
static void on_interrupt(int number)
{
    static const char text[] = ": interrupted\n";
    const char *name = program_invocation_short_name;

    if (write(STDERR_FILENO, name, strlen(name)) > 0)
        (void)!write(STDERR_FILENO, text, strlen(text));
    raise(number);
}

static void handle_signals(void)
{
    static const int interrupts[] = {SIGHUP, SIGINT, SIGTERM};
    const struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND};
    struct sigaction inherited;

    signal(SIGXFSZ, SIG_IGN); /* the write then fails, and is reported as any other */
    for (size_t i = 0; i < sizeof interrupts / sizeof *interrupts; i++)
        if (sigaction(interrupts[i], nullptr, &inherited) == 0 && inherited.sa_handler == SIG_DFL)
            sigaction(interrupts[i], &action, nullptr);
}

/* For what goes through stdio, such as --help. */
static void flush_standard_output(void)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return;
    complain("standard output: %s", strerror(errno));
    _exit(EXIT_FAILURE);
}

void start_command(const struct argp *parser, int argc, char **argv, void *options)
{
    argp_err_exit_status = EXIT_USAGE;
    argp_program_version_hook = print_version;
    print_messages();
    on_terminal = isatty(STDERR_FILENO);
    next_progress = now() + 0.5;
    handle_signals();
    atexit(flush_standard_output);

    error_t error = argp_parse(parser, argc, argv, 0, nullptr, options);
    if (error == ENOMEM)
        complain("out of memory");
    if (error)
        exit(error == ENOMEM ? EXIT_FAILURE : EXIT_USAGE);
}

/* The first thread to come here ends the process. */
void run_out_of_memory(void)
{
    static pthread_mutex_t ending = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&ending);
    fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
    exit(EXIT_FAILURE);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);

    if (!memory)
        run_out_of_memory();
    return memory;
}

void *enlarge(void *array, size_t *room, size_t index, size_t size)
{
    void *larger = allocate(2 * index + 4, size);

    if (array)
        memcpy(larger, array, *room * size);
    free(array);
    *room = 2 * index + 4;
    return larger;
}
