/* What all commands do alike: starting, messages, memory and exit status. */
#ifndef CX_TOOLS_COMMON_COMMAND_H
#define CX_TOOLS_COMMON_COMMAND_H

#include <cortex/log.h>

#include <argp.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };

/* Parses the command line, or exits. From then on the libraries' messages carry the command's name.
 */
void start_command(const struct argp *parser, int argc, char **argv, void *options);

[[noreturn]] void run_out_of_memory(void);

/* Zeroed memory. Without it the command fails at once. */
void *allocate(size_t count, size_t size);

/* The first errors and notices, in order, and then NULL. */
const char *earlier_message(int index);

/* For the next function alone. */
void *enlarge(void *array, size_t *room, size_t index, size_t size);

/* Makes `index` valid in an array from `allocate`, or in NULL. New elements are zero. */
static inline void *reach(void *array, size_t *room, size_t index, size_t size)
{
    return index < *room ? array : enlarge(array, room, index, size);
}

/* Shows how far a long run is, if stderr is a terminal. */
void show_progress(double done);
void hide_progress(void);

/* Makes the log handler the one that start_command has set. */
void print_messages(void);

#define complain(...) cortex_log(CORTEX_LOG_ERROR, __VA_ARGS__)

#endif
