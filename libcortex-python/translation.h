/* The script's functions, as translators and generators. */
#ifndef CX_PYTHON_TRANSLATION_H
#define CX_PYTHON_TRANSLATION_H

#include "libcortex-python/interpreter.h"

/* Translates with the attributes of `functions` from now on, or fails with an exception. */
bool cx_python_adopt(PyObject *functions);

#endif
