#include "libcortex-python/turn.h"

#include "libcortex-python/arguments.h"

#include <cortex/calls.h>
#include <cortex/cortex-mpich.h>

struct posted {
    struct posted *next;
    dumpi_function function;
    const void *arguments;
};

struct turn {
    cortex_dumpi_profile *profile;
    struct cx_arena memory;
    struct posted *first, **end;
};

static thread_local struct turn *current;

cortex_dumpi_profile *cx_python_profile(void)
{
    if (!current)
        PyErr_SetString(PyExc_RuntimeError,
                        "this needs a rank, so it only works while Cortex calls a translator or a "
                        "generator, and on that thread");
    return current ? current->profile : nullptr;
}

bool cx_python_post(dumpi_function function, PyObject *const *values)
{
    const void *arguments =
        cx_python_profile() ? cx_python_to_arguments(function, values, &current->memory) : nullptr;

    if (!arguments)
        return false;
    struct posted *posted = cx_arena_take(&current->memory, sizeof *posted);
    if (!posted)
        return PyErr_NoMemory();
    *posted = (struct posted){nullptr, function, arguments};
    *current->end = posted;
    current->end = &posted->next;
    return true;
}

int cx_python_leave_to_mpich(const struct cx_setting *setting, dumpi_function function,
                             const void *arguments)
{
    libundumpi_unsafe_fun translator;

    memcpy(&translator,
           (const char *)CORTEX_MPICH_TRANSLATION + cortex_calls[function].callback_offset,
           sizeof translator);
    return translator(arguments, setting->thread, setting->cpu, setting->wall, setting->perf,
                      setting->profile);
}

static void end_turn(struct turn *turn)
{
    cx_arena_free(&turn->memory);
}

bool cx_python_take_turn(const struct cx_setting *setting, const char *name, cx_python_caller *call,
                         const void *context)
{
    [[gnu::cleanup(end_turn)]] struct turn turn = {setting->profile, .end = &turn.first};
    struct turn *outer = current;
    PyGILState_STATE lock = PyGILState_Ensure();

    current = &turn;
    PyObject *result = call(turn.profile, context);
    current = outer;
    if (!result)
        cx_python_report(turn.profile, name);
    Py_XDECREF(result);
    PyGILState_Release(lock);

    for (struct posted *at = turn.first; at && !cortex_error(turn.profile); at = at->next)
        cx_python_leave_to_mpich(setting, at->function, at->arguments);
    return !cortex_error(turn.profile);
}
