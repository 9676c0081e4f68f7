/* --python. Linking Python would double the time and the memory that every run starts with. So the
 * command is linked twice, and cortex-replay hands such runs to cortex-replay-python beside it. */
#ifndef CX_TOOLS_REPLAY_PYTHON_H
#define CX_TOOLS_REPLAY_PYTHON_H

#include <cortex/cortex.h>

/* Becomes cortex-replay-python if the command line may name a script. Call it before the options
 * are parsed, which uses up settings that come from a pipe. */
void hand_over_for_python(char **argv);

/* The script's translation, or NULL after a complaint. `class_name` may be NULL. */
const libundumpi_callbacks *load_python(const char *path, const char *class_name);

#endif
