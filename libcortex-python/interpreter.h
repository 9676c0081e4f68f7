/* The embedded interpreter. Include this first, as Python.h demands. */
#ifndef CX_PYTHON_INTERPRETER_H
#define CX_PYTHON_INTERPRETER_H

#define PY_SSIZE_T_CLEAN
#include <cortex/cortex.h>

#include <Python.h>

static inline void cx_python_release(PyObject **object)
{
    Py_XDECREF(*object);
}

/* Declares a reference that is released at the end of its scope. */
#define CX_OWNED [[gnu::cleanup(cx_python_release), maybe_unused]] PyObject

/* Adds a function that gets `number` as its first argument, so that many can share their code. */
static inline bool cx_python_add_function(PyObject *module, PyMethodDef *method, int number)
{
    CX_OWNED *bound = PyLong_FromLong(number);
    CX_OWNED *function = bound ? PyCFunction_New(method, bound) : nullptr;

    return PyModule_AddObjectRef(module, method->ml_name, function) == 0;
}

/* Starts Python unless it runs already, or logs why not. It then ends with the process. */
bool cx_python_start(void);

/* Clears Python's exception, and reports it with its traceback: as the failure of the stream, or
 * to the log if `profile` is NULL. The caller holds the interpreter's lock. */
void cx_python_report(cortex_dumpi_profile *profile, const char *what_failed);

#endif
