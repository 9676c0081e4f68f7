#include "libcortex-python/interpreter.h"

/* Signals, the locale and C's streams stay the program's, and no byte code is left behind. */
static PyStatus initialize(void)
{
    PyPreConfig early;
    PyConfig config;

    PyPreConfig_InitPythonConfig(&early);
    early.configure_locale = 0;
    early.utf8_mode = 1;
    PyStatus status = Py_PreInitialize(&early);
    if (PyStatus_Exception(status))
        return status;

    PyConfig_InitPythonConfig(&config);
    config.install_signal_handlers = config.configure_c_stdio = 0;
    config.buffered_stdio = config.write_bytecode = 0;
    status = PyConfig_SetBytesString(&config, &config.program_name, LIBPYTHON_PROGRAM);
    if (!PyStatus_Exception(status))
        status = Py_InitializeFromConfig(&config);
    PyConfig_Clear(&config);
    return status;
}

/* Runs the script's atexit functions, and flushes its files. */
static void finalize(void)
{
    if (!Py_IsInitialized())
        return;
    PyGILState_Ensure();
    Py_FinalizeEx();
}

bool cx_python_start(void)
{
    static PyStatus status; /* Python cannot be started again after a failure */

    if (Py_IsInitialized())
        return true;
    if (!PyStatus_Exception(status))
        status = initialize();
    if (PyStatus_Exception(status)) {
        cortex_log(CORTEX_LOG_ERROR, "Python does not start: %s",
                   status.err_msg ? status.err_msg : "it asked to exit");
        return false;
    }
    /* Standard output may carry the program's data, which print() must not cut into. */
    if (PySys_SetObject("stdout", PySys_GetObject("stderr")) != 0)
        PyErr_Clear();
    PyEval_SaveThread();
    atexit(finalize);
    return true;
}

/* The traceback as bytes, or NULL. PyErr_Print would end the process on SystemExit. */
static PyObject *take_traceback(void)
{
    CX_OWNED *type = nullptr;
    CX_OWNED *error = nullptr;
    CX_OWNED *frames = nullptr;

    PyErr_Fetch(&type, &error, &frames);
    PyErr_NormalizeException(&type, &error, &frames);
    CX_OWNED *module = error ? PyImport_ImportModule("traceback") : nullptr;
    CX_OWNED *lines = module ? PyObject_CallMethod(module, "format_exception", "OOO", type, error,
                                                   frames ? frames : Py_None)
                             : nullptr;
    CX_OWNED *nothing = lines ? PyUnicode_FromString("") : nullptr;
    CX_OWNED *text = nothing ? PyUnicode_Join(nothing, lines) : nullptr;
    CX_OWNED *trimmed = text ? PyObject_CallMethod(text, "rstrip", nullptr) : nullptr;
    return trimmed ? PyUnicode_AsEncodedString(trimmed, "utf-8", "backslashreplace") : nullptr;
}

void cx_python_report(cortex_dumpi_profile *profile, const char *what_failed)
{
    CX_OWNED *traceback = take_traceback();
    const char *text = traceback ? PyBytes_AsString(traceback) : "(Python cannot tell why)";

    PyErr_Clear();
    if (profile)
        cortex_fail(profile, "the script's %s failed:\n%s", what_failed, text);
    else
        cortex_log(CORTEX_LOG_ERROR, "%s cannot be loaded:\n%s", what_failed, text);
}
