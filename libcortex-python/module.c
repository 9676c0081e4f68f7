/* The module, and its function for each MPI call. */
#include "libcortex-python/module.h"

#include "libcortex-python/arguments.h"
#include "libcortex-python/status.h"
#include "libcortex-python/turn.h"

#include <cortex/calls.h>

/* The place of a keyword among `thread` and the parameters, or -1. */
static Py_ssize_t place_of(PyObject *keyword, PyObject *parameters)
{
    Py_ssize_t count = PyTuple_GET_SIZE(parameters);

    for (Py_ssize_t i = 0; i < count; i++)
        if (PyTuple_GET_ITEM(parameters, i) == keyword) /* most names are interned */
            return 1 + i;
    for (Py_ssize_t i = 0; i < count; i++)
        if (PyUnicode_Compare(PyTuple_GET_ITEM(parameters, i), keyword) == 0)
            return 1 + i;
    return PyUnicode_CompareWithASCIIString(keyword, "thread") == 0 ? 0 : -1;
}

/* Every posting function is this one, bound to the number of its call. `thread` is only checked:
 * a posted call belongs to the thread of the record that it stands for. */
static PyObject *post(PyObject *number, PyObject *const *given, Py_ssize_t positional,
                      PyObject *keywords)
{
    dumpi_function function = (dumpi_function)PyLong_AsLong(number);
    const char *name = cortex_calls[function].name;
    PyObject *parameters = cx_python_parameters(function), *values[1 + CX_MOST_PARAMETERS] = {};

    if (!parameters)
        return nullptr;
    if (positional > 1 + PyTuple_GET_SIZE(parameters))
        return PyErr_Format(PyExc_TypeError, "%s(): too many arguments; it takes thread and %R",
                            name, parameters);
    for (Py_ssize_t i = 0; i < positional; i++)
        values[i] = given[i];
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); i++) {
        PyObject *keyword = PyTuple_GET_ITEM(keywords, i);
        Py_ssize_t place = place_of(keyword, parameters);
        if (place < 0)
            return PyErr_Format(PyExc_TypeError, "%s(): there is no %R; it takes thread and %R",
                                name, keyword, parameters);
        if (values[place])
            return PyErr_Format(PyExc_TypeError, "%s(): %R is given twice", name, keyword);
        values[place] = given[positional + i];
    }
    if (!values[0] || !PyIndex_Check(values[0]))
        return PyErr_Format(PyExc_TypeError, "%s(): the integer 'thread' must come first", name);
    return cx_python_post(function, values + 1) ? Py_NewRef(Py_None) : nullptr;
}

#define POST ((PyCFunction)(void (*)(void))post)

bool cx_python_is_poster(PyObject *object)
{
    return PyCFunction_Check(object) && PyCFunction_GetFunction(object) == POST;
}

static bool add_posters(PyObject *module)
{
    static PyMethodDef posters[DUMPI_ALL_FUNCTIONS];

    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++) {
        const char *name = cortex_calls[function].name;
        if (!name)
            continue;
        posters[function] = (PyMethodDef){name, POST, METH_FASTCALL | METH_KEYWORDS, nullptr};
        if (!cx_python_add_function(module, &posters[function], function))
            return false;
    }
    return true;
}

bool cx_python_offer_module(void)
{
    static bool offered;

    if (offered)
        return true;
    CX_OWNED *module = PyModule_New("cortex");
    offered = module && add_posters(module) && cx_python_add_status(module) &&
              cx_python_add_constants(module) && cx_python_add_queries(module) &&
              PyDict_SetItemString(PyImport_GetModuleDict(), "cortex", module) == 0;
    return offered;
}
