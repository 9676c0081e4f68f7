/* The arguments of any call, between its struct and Python's values, by the call table.
 *
 * Each member of the struct is a parameter. An array is a list, a NULL pointer is None, and a
 * nested struct is a dictionary. Failure is NULL or false, with a Python exception. */
#ifndef CX_PYTHON_ARGUMENTS_H
#define CX_PYTHON_ARGUMENTS_H

#include "libcortex-python/interpreter.h"
#include "support/arena.h"

enum { CX_MOST_PARAMETERS = 16 };

/* A borrowed tuple of the parameters' names. */
PyObject *cx_python_parameters(dumpi_function function);

/* Gives a new reference for each parameter. After a failure the rest are left as they were. */
bool cx_python_from_arguments(dumpi_function function, const void *arguments, PyObject **values);

/* Builds the struct, with all that it points to, in `memory`. A value that was left out is NULL. */
void *cx_python_to_arguments(dumpi_function function, PyObject *const *values,
                             struct cx_arena *memory);

#endif
