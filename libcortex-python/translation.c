#include "libcortex-python/translation.h"

#include "libcortex-python/arguments.h"
#include "libcortex-python/module.h"
#include "libcortex-python/turn.h"

#include <cortex/calls.h>
#include <cortex/cortex-mpich.h>
#include <cortex/cortex-python.h>
#include <cortex/default-callbacks.h>

/* The interpreter owns these, so that its end closes the files that the script holds open. */
static PyObject *script, *translators[DUMPI_END_OF_STREAM];

static bool has_script(cortex_dumpi_profile *profile)
{
    if (script && Py_IsInitialized())
        return true;
    cortex_fail(profile, "no Python script is loaded");
    return false;
}

/* ---- Translators ---- */

struct record {
    dumpi_function function;
    const void *arguments;
};

static PyObject *call_translator(cortex_dumpi_profile *profile, const void *context)
{
    const struct record *record = context;
    PyObject *names = cx_python_parameters(record->function), *result = nullptr;
    PyObject *values[1 + CX_MOST_PARAMETERS] = {names ? PyLong_FromLong(profile->rank) : nullptr};

    if (values[0] && cx_python_from_arguments(record->function, record->arguments, values + 1))
        result = PyObject_Vectorcall(translators[record->function], values, 1, names);
    for (int i = 0; i <= CX_MOST_PARAMETERS; i++)
        Py_XDECREF(values[i]);
    return result;
}

static int translate(const struct cx_setting *setting, struct record record)
{
    if (!has_script(setting->profile))
        return 0;
    if (!translators[record.function])
        return cx_python_leave_to_mpich(setting, record.function, record.arguments);
    return cx_python_take_turn(setting, cortex_calls[record.function].name, call_translator,
                               &record);
}

#define TRANSLATOR(name, number, type, member)                                           \
    static int member(const type *prm, uint16_t thread, const dumpi_time *cpu,           \
                      const dumpi_time *wall, const dumpi_perfinfo *perf, void *profile) \
    {                                                                                    \
        return translate(&(struct cx_setting){thread, cpu, wall, perf, profile},         \
                         (struct record){number, prm});                                  \
    }

CORTEX_EACH_CALL(TRANSLATOR)

/* CODES copies the table before it loads the script, so every MPI call starts out as the script's.
 * The records that are no MPI call keep their plain members, which asks for the plain stream. */
#define MEMBER(name, number, type, member) \
    .member = (number) < DUMPI_ALL_FUNCTIONS ? (member) : cortex_plain_translate_##name,

static libundumpi_callbacks translation = {CORTEX_EACH_CALL(MEMBER)};

const libundumpi_callbacks *CORTEX_PYTHON_TRANSLATION = &translation;

/* ---- Generators ---- */

static PyObject *call_generator(cortex_dumpi_profile *profile, const void *name)
{
    return PyObject_CallMethod(script, name, "i", profile->rank);
}

int cortex_python_call_generator(cortex_dumpi_profile *profile, const char *function)
{
    if (!profile || !function) {
        cortex_log(CORTEX_LOG_ERROR, "a generator needs a handle and the name of a function");
        return -1;
    }
    struct cx_setting setting = {.thread = (uint16_t)profile->rank, .profile = profile};
    bool posted =
        has_script(profile) && cx_python_take_turn(&setting, function, call_generator, function);
    return posted ? 0 : -1;
}

/* ---- Finding the script's functions ---- */

static int function_named(const char *name)
{
    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++)
        if (cortex_calls[function].name && strcmp(cortex_calls[function].name, name) == 0)
            return function;
    return -1;
}

/* Notes the attribute in `found` if it translates a call, and holds it in `kept`. */
static bool consider(PyObject *functions, const char *name, PyObject **found, PyObject *kept)
{
    if (strncmp(name, "MPI", strlen("MPI")) != 0)
        return true;
    CX_OWNED *attribute = PyObject_GetAttrString(functions, name);
    int function = function_named(name);
    if (!attribute)
        return false;
    if (function < 0 && (PyFunction_Check(attribute) || PyMethod_Check(attribute)))
        cortex_log(CORTEX_LOG_NOTICE,
                   "the script's %s translates nothing: no recorded call has that name", name);
    if (function < 0 || cx_python_is_poster(attribute)) /* as after `from cortex import *` */
        return true;
    found[function] = attribute;
    return PyList_Append(kept, attribute) == 0;
}

bool cx_python_adopt(PyObject *functions)
{
    PyObject *found[DUMPI_END_OF_STREAM] = {};
    CX_OWNED *names = PyObject_Dir(functions);
    CX_OWNED *kept = names ? Py_BuildValue("[O]", functions) : nullptr;

    for (Py_ssize_t i = 0; kept && i < PyList_Size(names); i++) {
        const char *name = PyUnicode_AsUTF8(PyList_GetItem(names, i));
        if (!name || !consider(functions, name, found, kept))
            return false;
    }
    PyObject *owner = PyInterpreterState_GetDict(PyInterpreterState_Get());
    if (!kept || !owner || PyDict_SetItemString(owner, "cortex", kept) != 0)
        return false;
    script = functions;
    memcpy(translators, found, sizeof found);
    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++) {
        size_t offset = cortex_calls[function].callback_offset;
        if (cortex_calls[function].name && !translators[function])
            memcpy((char *)&translation + offset, (const char *)CORTEX_MPICH_TRANSLATION + offset,
                   sizeof(libundumpi_unsafe_fun));
    }
    return true;
}
