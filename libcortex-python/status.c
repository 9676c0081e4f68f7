#include "libcortex-python/status.h"

#include <structmember.h>

struct status_object {
    PyObject base;
    dumpi_status status;
};

static PyObject *status_type;

static int set_members(PyObject *self, PyObject *arguments, PyObject *keywords)
{
    PyObject *name, *value;

    if (!PyArg_ParseTuple(arguments, ":MPI_Status"))
        return -1;
    for (Py_ssize_t at = 0; keywords && PyDict_Next(keywords, &at, &name, &value);)
        if (PyObject_SetAttr(self, name, value) != 0)
            return -1;
    return 0;
}

static PyObject *describe(PyObject *self)
{
    const dumpi_status *status = &((struct status_object *)self)->status;

    return PyUnicode_FromFormat("MPI_Status(nbytes=%d, source=%d, tag=%d, cancelled=%d, error=%d)",
                                status->bytes, status->source, status->tag, status->cancelled,
                                status->error);
}

bool cx_python_add_status(PyObject *module)
{
    static PyMemberDef members[] = {
        {"nbytes", T_INT, offsetof(struct status_object, status.bytes), 0, nullptr},
        {"source", T_INT, offsetof(struct status_object, status.source), 0, nullptr},
        {"tag", T_INT, offsetof(struct status_object, status.tag), 0, nullptr},
        {"cancelled", T_BYTE, offsetof(struct status_object, status.cancelled), 0, nullptr},
        {"error", T_BYTE, offsetof(struct status_object, status.error), 0, nullptr},
        {}};
    static PyType_Slot slots[] = {
        {Py_tp_members, members}, {Py_tp_init, set_members}, {Py_tp_repr, describe}, {}};
    static PyType_Spec spec = {"cortex.MPI_Status", sizeof(struct status_object), 0,
                               Py_TPFLAGS_DEFAULT, slots};

    status_type = PyType_FromSpec(&spec);
    return PyModule_AddObjectRef(module, "MPI_Status", status_type) == 0;
}

PyObject *cx_python_from_status(const dumpi_status *status)
{
    PyObject *object = PyType_GenericAlloc((PyTypeObject *)status_type, 0);

    if (object)
        ((struct status_object *)object)->status = *status;
    return object;
}

const dumpi_status *cx_python_status_in(PyObject *object)
{
    bool is_status = Py_IS_TYPE(object, (PyTypeObject *)status_type);
    return is_status ? &((struct status_object *)object)->status : nullptr;
}
