/* Loading the one script of the process. */
#include "libcortex-python/module.h"
#include "libcortex-python/translation.h"

#include <cortex/cortex-python.h>

#include <pthread.h>

/* Gives the script's module, or NULL with an exception. */
typedef PyObject *script_loader(const char *name);

static bool search_first(PyObject *folder)
{
    CX_OWNED *sys = folder ? PyImport_ImportModule("sys") : nullptr;
    CX_OWNED *path = sys ? PyObject_GetAttrString(sys, "path") : nullptr;

    return path && PyList_Insert(path, 0, folder) == 0;
}

static PyObject *import_module(const char *name)
{
    CX_OWNED *working_folder = PyUnicode_FromString("");
    return search_first(working_folder) ? PyImport_ImportModule(name) : nullptr;
}

static PyObject *folder_of(PyObject *path)
{
    CX_OWNED *paths = PyImport_ImportModule("os.path");
    CX_OWNED *whole = paths ? PyObject_CallMethod(paths, "realpath", "O", path) : nullptr;

    return whole ? PyObject_CallMethod(paths, "dirname", "O", whole) : nullptr;
}

static PyObject *compile(PyObject *path)
{
    CX_OWNED *io = PyImport_ImportModule("io");
    CX_OWNED *file = io ? PyObject_CallMethod(io, "open", "Os", path, "rb") : nullptr;
    CX_OWNED *text = file ? PyObject_CallMethod(file, "read", nullptr) : nullptr;
    CX_OWNED *closed = text ? PyObject_CallMethod(file, "close", nullptr) : nullptr;
    char *source;

    if (!closed || PyBytes_AsStringAndSize(text, &source, nullptr) != 0)
        return nullptr;
    return Py_CompileStringObject(source, path, Py_file_input, nullptr, -1);
}

/* The module's name is not the file's, which may be that of one in the standard library. */
static PyObject *run_file(const char *name)
{
    CX_OWNED *path = PyUnicode_DecodeFSDefault(name);
    CX_OWNED *code = path ? compile(path) : nullptr;
    CX_OWNED *folder = code ? folder_of(path) : nullptr;

    return search_first(folder) ? PyImport_ExecCodeModule("cortex_script", code) : nullptr;
}

static bool adopt(script_loader *load, const char *name, const char *class_name)
{
    CX_OWNED *module = cx_python_offer_module() ? load(name) : nullptr;
    CX_OWNED *functions = module && class_name ? PyObject_CallMethod(module, class_name, nullptr)
                                               : Py_XNewRef(module);

    return functions && cx_python_adopt(functions);
}

static bool start_with(script_loader *load, const char *name, const char *class_name)
{
    if (!cx_python_start())
        return false;
    PyGILState_STATE lock = PyGILState_Ensure();
    bool adopted = adopt(load, name, class_name);
    if (!adopted)
        cx_python_report(nullptr, name);
    PyGILState_Release(lock);
    return adopted;
}

static int set_script(script_loader *load, const char *name, const char *class_name)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char loaded[PATH_MAX];
    char wanted[sizeof loaded];
    bool done = false;

    if (!name || !*name) {
        cortex_log(CORTEX_LOG_ERROR, "the Python script has no name");
        return -1;
    }
    snprintf(wanted, sizeof wanted, "%s%s%s", name, class_name ? ", class " : "",
             class_name ? class_name : "");
    pthread_mutex_lock(&lock);
    if (!*loaded)
        done = start_with(load, name, class_name);
    else if (strcmp(wanted, loaded) != 0)
        cortex_log(CORTEX_LOG_ERROR, "%s cannot be loaded: a process has one script, which is %s",
                   wanted, loaded);
    if (done)
        memcpy(loaded, wanted, sizeof loaded);
    pthread_mutex_unlock(&lock);
    return done ? 0 : -1;
}

int cortex_python_set_module(const char *module, const char *class_name)
{
    return set_script(import_module, module, class_name);
}

int cortex_python_set_file(const char *path, const char *class_name)
{
    return set_script(run_file, path, class_name);
}
