/* cortex.MPI_Status. */
#ifndef CX_PYTHON_STATUS_H
#define CX_PYTHON_STATUS_H

#include "libcortex-python/interpreter.h"

bool cx_python_add_status(PyObject *module);

PyObject *cx_python_from_status(const dumpi_status *status);

/* NULL, with no exception, for an object of another type. */
const dumpi_status *cx_python_status_in(PyObject *object);

#endif
