#include "tools/replay/python.h"

#include "tools/common/command.h"

#include <cortex/cortex-python.h>

#include <errno.h>
#include <limits.h>
#include <unistd.h>

/* Only cortex-replay-python has these. */
#pragma weak cortex_python_set_file
#pragma weak CORTEX_PYTHON_TRANSLATION

#define SUFFIX "-python"
#define SHORTEST_OPTION "--py"

static char twin[PATH_MAX + sizeof SUFFIX];
static int twin_error;

void hand_over_for_python(char **argv)
{
    char **word = argv;

    while (*word && strncmp(*word, SHORTEST_OPTION, strlen(SHORTEST_OPTION)) != 0)
        word++;
    if (!*word || cortex_python_set_file)
        return;
    ssize_t length = readlink("/proc/self/exe", twin, PATH_MAX);
    if (length > 0) {
        memcpy(twin + length, SUFFIX, sizeof SUFFIX);
        execv(twin, argv);
    }
    twin_error = errno;
}

const libundumpi_callbacks *load_python(const char *path, const char *class_name)
{
    if (cortex_python_set_file)
        return cortex_python_set_file(path, class_name) == 0 ? CORTEX_PYTHON_TRANSLATION : nullptr;
    complain("--python needs %s: %s. It is built where configure finds Python (Debian: "
             "python3-dev)",
             *twin ? twin : "cortex-replay" SUFFIX, strerror(twin_error));
    return nullptr;
}
