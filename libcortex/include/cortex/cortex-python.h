/* Translators and traffic generators written in Python 3; docs/python.md has the script's side.
 * Link with $(pkg-config --libs cortex-python).
 *
 * A process has one script, which must be loaded before threads read with it. Functions give 0 on
 * success. Otherwise they give -1, and Python's traceback goes to <cortex/log.h>. */
#ifndef CORTEX_CORTEX_PYTHON_H
#define CORTEX_CORTEX_PYTHON_H

#include <cortex/cortex.h>

#ifdef __cplusplus
extern "C" {
#endif

/* CORTEX_MPICH_TRANSLATION, except for the calls that the script has a function for. It may be
 * copied before the script is loaded, but a copy made afterwards is faster. A Python error fails
 * the stream, and so does reading without a script. */
extern const libundumpi_callbacks *CORTEX_PYTHON_TRANSLATION;

/* Imports the script as a module, from the working folder or Python's path. Its functions are the
 * module's own if `class_name` is NULL, and else the methods of one instance of that class.
 * Asking again for the script that is loaded gives -1 without a message. */
int cortex_python_set_module(const char *module, const char *class_name);

/* The same for a file of any name. It can import the modules that lie beside it. */
int cortex_python_set_file(const char *path, const char *class_name);

/* Calls the script's `function` with the handle's rank, and posts its calls with zero times. They
 * are delivered before any further record. An error fails the stream. */
int cortex_python_call_generator(cortex_dumpi_profile *profile, const char *function);

#ifdef __cplusplus
}
#endif

#endif
