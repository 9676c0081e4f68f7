#include "libcortex-python/arguments.h"

#include "libcortex-python/status.h"

#include <cortex/calls.h>

enum { RANGE_LENGTH = 3 };

/* ---- Parameters ---- */

/* A call that records nothing still has one member, since C has no empty struct. */
static const cortex_field *fields_of(dumpi_function function, int *count)
{
    static const cortex_field dummy = {.name = "dummy", .element_size = sizeof(int)};
    static const cortex_field psec = {
        .name = "psec", .type = CORTEX_TYPE_INT64, .element_size = sizeof(uint64_t)};
    const cortex_call_info *info = &cortex_calls[function];

    *count = info->field_count ? info->field_count : 1;
    return info->field_count ? info->fields : info->size == psec.element_size ? &psec : &dummy;
}

/* "in" or "out" for a member of a nested struct, and else NULL. */
static const char *inner_name(const cortex_field *field)
{
    const char *dot = strchr(field->name, '.');
    return dot ? dot + 1 : nullptr;
}

static bool begins_parameter(const cortex_field *field)
{
    const char *inner = inner_name(field);
    return !inner || strcmp(inner, "in") == 0;
}

static PyObject *list_parameters(dumpi_function function)
{
    int count;
    const cortex_field *fields = fields_of(function, &count);
    CX_OWNED *names = PyList_New(0);

    for (const cortex_field *field = fields; names && field < fields + count; field++) {
        if (!begins_parameter(field))
            continue;
        CX_OWNED *name =
            PyUnicode_FromStringAndSize(field->name, (Py_ssize_t)strcspn(field->name, "."));
        if (!name)
            return nullptr;
        PyUnicode_InternInPlace(&name);
        if (PyList_Append(names, name) != 0)
            return nullptr;
    }
    return names ? PyList_AsTuple(names) : nullptr;
}

PyObject *cx_python_parameters(dumpi_function function)
{
    static PyObject *known[DUMPI_END_OF_STREAM];

    if (!known[function])
        known[function] = list_parameters(function);
    return known[function];
}

/* What one element of a field is, where that is a list again; else NULL. */
static const cortex_field *inner_elements(const cortex_field *field)
{
    static const cortex_field integers = {.shape = CORTEX_SHAPE_ARRAY, .element_size = sizeof(int)};
    static const cortex_field strings = {
        .type = CORTEX_TYPE_STRING, .shape = CORTEX_SHAPE_LIST, .element_size = sizeof(char *)};

    return field->type == CORTEX_TYPE_RANGE     ? &integers
           : field->shape == CORTEX_SHAPE_LISTS ? &strings
                                                : nullptr;
}

static bool is_single(const cortex_field *field)
{
    return field->shape == CORTEX_SHAPE_VALUE || field->shape == CORTEX_SHAPE_OPTIONAL;
}

/* ---- To Python ---- */

typedef PyObject *element_reader(const cortex_field *field, const void *element);

static PyObject *from_scalar(const cortex_field *field, const void *element)
{
    if (field->type == CORTEX_TYPE_STATUS)
        return cx_python_from_status(element);
    if (field->type != CORTEX_TYPE_STRING)
        return PyLong_FromLongLong(cortex_field_integer(field, element, 0));
    const char *text = *(char *const *)element;
    return text ? PyUnicode_DecodeFSDefault(text) : Py_NewRef(Py_None);
}

static PyObject *from_array(const cortex_field *field, const char *elements, int count,
                            element_reader *read)
{
    PyObject *list = PyList_New(count);

    for (int i = 0; list && i < count; i++) {
        PyObject *item = read(field, elements + (size_t)i * field->element_size);
        if (item)
            PyList_SET_ITEM(list, i, item);
        else
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *from_inner_list(const cortex_field *field, const void *element)
{
    const cortex_field *inner = inner_elements(field);
    const void *elements = *(void *const *)element;
    int count = RANGE_LENGTH;

    if (!elements)
        return PyList_New(0);
    if (inner->shape == CORTEX_SHAPE_LIST)
        cortex_field_elements(inner, element, &count);
    return from_array(inner, elements, count, from_scalar);
}

static int length_of(const cortex_field *field, const void *arguments)
{
    return *(const int *)((const char *)arguments + field->length_offset);
}

static PyObject *from_field(const cortex_field *field, const void *arguments)
{
    int count;
    const void *elements = cortex_field_elements(field, arguments, &count);
    int length = field->shape == CORTEX_SHAPE_ARRAY ? length_of(field, arguments) : 1;

    if (!elements || length < 0) /* MPI_Waitsome's may be MPI_UNDEFINED */
        return length == 0 ? PyList_New(0) : Py_NewRef(Py_None);
    if (is_single(field))
        return from_scalar(field, elements);
    return from_array(field, elements, count,
                      inner_elements(field) ? from_inner_list : from_scalar);
}

bool cx_python_from_arguments(dumpi_function function, const void *arguments, PyObject **values)
{
    int count, parameter = -1;
    const cortex_field *fields = fields_of(function, &count);

    for (const cortex_field *field = fields; field < fields + count; field++) {
        const char *inner = inner_name(field);
        CX_OWNED *value = from_field(field, arguments);
        if (!value)
            return false;
        if (begins_parameter(field))
            values[++parameter] = inner ? PyDict_New() : Py_NewRef(value);
        if (inner && (!values[parameter] || PyDict_SetItemString(values[parameter], inner, value)))
            return false;
    }
    return true;
}

/* ---- From Python ---- */

/* The argument that is being converted. */
struct target {
    const char *call, *name;
    struct cx_arena *memory;
};

typedef bool element_writer(const struct target *target, const cortex_field *field, PyObject *value,
                            void *element);

static bool wrong_type(const struct target *target, const char *wanted, PyObject *value)
{
    PyErr_Format(PyExc_TypeError, "%s(): '%s' takes %s, not %s", target->call, target->name, wanted,
                 Py_TYPE(value)->tp_name);
    return false;
}

static void *take_zeroed(struct cx_arena *memory, size_t size)
{
    void *room = cx_arena_take(memory, size);
    return room ? memset(room, 0, size) : (void *)PyErr_NoMemory();
}

static bool to_integer(const struct target *target, const cortex_field *field, PyObject *value,
                       void *element)
{
    int overflow;

    if (!PyIndex_Check(value))
        return wrong_type(target, "an integer", value);
    long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (number == -1 && PyErr_Occurred())
        return false;
    if (field->element_size == sizeof(int8_t))
        *(int8_t *)element = (int8_t)number;
    else if (field->element_size == sizeof(int16_t))
        *(int16_t *)element = (int16_t)number;
    else if (field->element_size == sizeof(int32_t))
        *(int32_t *)element = (int32_t)number;
    else
        *(int64_t *)element = number;
    if (!overflow && cortex_field_integer(field, element, 0) == number)
        return true;
    PyErr_Format(PyExc_OverflowError, "%s(): '%s' has %zu bits, too few for %R", target->call,
                 target->name, field->element_size * CHAR_BIT, value);
    return false;
}

static bool to_string(const struct target *target, PyObject *value, char **element)
{
    CX_OWNED *bytes = nullptr;

    if (!PyUnicode_Check(value))
        return wrong_type(target, "a string", value);
    if (!PyUnicode_FSConverter(value, &bytes))
        return false;
    size_t length = (size_t)PyBytes_Size(bytes);
    *element = take_zeroed(target->memory, length + 1);
    return *element && memcpy(*element, PyBytes_AsString(bytes), length);
}

static bool to_scalar(const struct target *target, const cortex_field *field, PyObject *value,
                      void *element)
{
    if (field->type == CORTEX_TYPE_STRING)
        return to_string(target, value, element);
    if (field->type != CORTEX_TYPE_STATUS)
        return to_integer(target, field, value, element);
    const dumpi_status *status = cx_python_status_in(value);
    if (!status)
        return wrong_type(target, "an MPI_Status", value);
    *(dumpi_status *)element = *status;
    return true;
}

/* Points `pointer` at the elements. A zeroed one follows them, which ends a list of strings. */
static bool to_array(const struct target *target, const cortex_field *field, PyObject *value,
                     int length, element_writer *write, void *pointer)
{
    if (!PySequence_Check(value) || PyUnicode_Check(value))
        return wrong_type(target, "a list", value);
    CX_OWNED *items = PySequence_Tuple(value); /* which no element's __index__ can change */
    if (!items)
        return false;
    Py_ssize_t count = PyTuple_Size(items);
    if (field->shape != CORTEX_SHAPE_LIST && count != length) {
        PyErr_Format(PyExc_ValueError, "%s(): '%s' needs %d elements, not %zd", target->call,
                     target->name, length, count);
        return false;
    }
    char *elements = take_zeroed(target->memory, (size_t)(count + 1) * field->element_size);
    memcpy(pointer, &elements, sizeof elements);
    for (Py_ssize_t i = 0; elements && i < count; i++)
        if (!write(target, field, PyTuple_GetItem(items, i),
                   elements + (size_t)i * field->element_size))
            return false;
    return elements != nullptr;
}

static bool to_inner_list(const struct target *target, const cortex_field *field, PyObject *value,
                          void *element)
{
    return to_array(target, inner_elements(field), value, RANGE_LENGTH, to_scalar, element);
}

/* The table puts an array's length before the array, so that is known by now. */
static bool to_field(const struct target *target, const cortex_field *field, PyObject *value,
                     char *arguments)
{
    void *member = arguments + field->offset;

    if (value == Py_None &&
        (field->shape != CORTEX_SHAPE_VALUE || field->type == CORTEX_TYPE_STRING))
        return true;
    if (!is_single(field))
        return to_array(target, field, value, length_of(field, arguments),
                        inner_elements(field) ? to_inner_list : to_scalar, member);
    if (field->shape == CORTEX_SHAPE_VALUE)
        return to_scalar(target, field, value, member);
    void *element = take_zeroed(target->memory, field->element_size);
    memcpy(member, &element, sizeof element);
    return element && to_scalar(target, field, value, element);
}

void *cx_python_to_arguments(dumpi_function function, PyObject *const *values,
                             struct cx_arena *memory)
{
    const cortex_call_info *info = &cortex_calls[function];
    char *arguments = take_zeroed(memory, info->size);
    int count, parameter = -1;
    const cortex_field *fields = fields_of(function, &count);

    for (const cortex_field *field = fields; arguments && field < fields + count; field++) {
        const char *inner = inner_name(field);
        PyObject *given = values[parameter += begins_parameter(field)];
        if (!given && (field->type == CORTEX_TYPE_STATUS || info->field_count == 0))
            continue;
        if (!given)
            return PyErr_Format(PyExc_TypeError, "%s(): '%s' is missing", info->name, field->name);
        CX_OWNED *value = inner ? PyMapping_GetItemString(given, inner) : Py_NewRef(given);
        if (!value ||
            !to_field(&(struct target){info->name, field->name, memory}, field, value, arguments))
            return nullptr;
    }
    return arguments;
}
