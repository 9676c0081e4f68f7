/* One run of a script's function, on behalf of one handle.
 *
 * What the function posts is kept until it has returned. So the program's callbacks never run
 * under Python's frames or its lock, and may throw, block or switch stacks as they always can. */
#ifndef CX_PYTHON_TURN_H
#define CX_PYTHON_TURN_H

#include "libcortex-python/interpreter.h"
#include "support/arena.h"

/* All but the arguments of a call: what a translator is given, and what its posts inherit. */
struct cx_setting {
    uint16_t thread;
    const dumpi_time *cpu, *wall;
    const dumpi_perfinfo *perf;
    cortex_dumpi_profile *profile;
};

/* Calls Python, and gives its result or NULL. */
typedef PyObject *cx_python_caller(cortex_dumpi_profile *profile, const void *context);

/* Runs `call`, and then posts what it has posted. An exception fails the stream, as one of the
 * function `name`. Returns whether the stream goes on. */
bool cx_python_take_turn(const struct cx_setting *setting, const char *name, cx_python_caller *call,
                         const void *context);

/* These two are for the module's functions. Outside a turn they fail with an exception. */
cortex_dumpi_profile *cx_python_profile(void);
bool cx_python_post(dumpi_function function, PyObject *const *values);

/* Hands a call to its member of CORTEX_MPICH_TRANSLATION. */
int cx_python_leave_to_mpich(const struct cx_setting *setting, dumpi_function function,
                             const void *arguments);

#endif
