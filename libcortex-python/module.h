/* The module `cortex` that scripts import. Failure is false, with a Python exception. */
#ifndef CX_PYTHON_MODULE_H
#define CX_PYTHON_MODULE_H

#include "libcortex-python/interpreter.h"

/* Makes it importable, unless it is already. */
bool cx_python_offer_module(void);

/* Whether `object` is one of its functions that post a call. */
bool cx_python_is_poster(PyObject *object);

/* Its parts. */
bool cx_python_add_constants(PyObject *module);
bool cx_python_add_queries(PyObject *module);

#endif
