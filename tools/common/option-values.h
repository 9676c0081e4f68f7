/* Reading the value of an option. A wrong one ends the command with a usage error. */
#ifndef CX_TOOLS_COMMON_OPTION_VALUES_H
#define CX_TOOLS_COMMON_OPTION_VALUES_H

#include <argp.h>

int number_option(struct argp_state *state, const char *name, const char *text, int lowest,
                  int highest);
double real_option(struct argp_state *state, const char *name, const char *text, double highest);

/* Gives the name of each choice from 0 on, and then NULL. */
typedef const char *choice_namer(int choice);

/* The choice that `text` names, in any letter case. The error starts with `problem`, and lists all.
 */
int choice_option(struct argp_state *state, const char *problem, const char *text,
                  choice_namer *name_of);

/* The default of -j, for one of so many processes on this machine. */
int available_threads(int processes);

/* Reads the value of -j. */
int threads_option(struct argp_state *state, const char *text);

#define THREADS_OPTION {"jobs", 'j', "N", 0, "Use N threads, and not one for each core", 0}

#endif
