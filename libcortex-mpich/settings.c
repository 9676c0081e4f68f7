/* Where settings come from: the variable CORTEX_MPICH, and then the program. */
#include "libcortex-mpich/settings.h"

#include "stream/files.h"
#include "support/locale.h"
#include "support/text.h"

#include <cortex/cortex-mpich.h>

#include <pthread.h>
#include <strings.h>

static struct settings current;
static struct cx_files loaded;
static char environment_error[1024];
static pthread_once_t once = PTHREAD_ONCE_INIT;

/* A line of a file, which may have been meant for a shell: [export] NAME=VALUE [# comment] */
static char *take_assignment(char *line, void *settings)
{
    char *value = strchr(line, '=');

    if (!value)
        return cx_text("'%s' is not of the form NAME=VALUE", line);
    *value++ = '\0';
    if (strncmp(line, "export", strlen("export")) == 0)
        line += strlen("export");
    value[strcspn(value, "#")] = '\0';
    value = cx_trim(value);
    size_t length = strlen(value);
    if (length >= 2 && (*value == '"' || *value == '\'') && value[length - 1] == *value) {
        value[length - 1] = '\0';
        value++;
    }
    return cx_set_variable(settings, cx_trim(line), value);
}

static char *take_file(const char *path)
{
    cx_add_path(&loaded, path);
    return cx_read_lines(path, take_assignment, &current);
}

/* Words NAME=VALUE. The options of cortex-replay may be spelt as they are there. */
static char *take_words(char *text)
{
    static const char separators[] = " \t\r\n,;";
    char *rest, *error = nullptr;

    for (char *word = strtok_r(text, separators, &rest); word && !error;
         word = strtok_r(nullptr, separators, &rest)) {
        char *value = strchr(word, '=');
        if (value)
            *value++ = '\0';
        else if (*word == '-')
            value = strtok_r(nullptr, separators, &rest);
        const char *name = word + strspn(word, "-");
        if (!value)
            error = cx_text("'%s' is not of the form NAME=VALUE", word);
        else if (strcasecmp(name, "set") == 0)
            error = take_assignment(value, &current);
        else if (strcasecmp(name, "settings") == 0)
            error = take_file(value);
        else
            error = cx_set_variable(&current, name, value);
    }
    return error;
}

static void read_environment(void)
{
    const char *variable = getenv("CORTEX_MPICH");
    char *text = strdup(variable ? variable : "");

    current = cx_default_settings;
    locale_t own = uselocale(cx_plain_locale());
    char *error = text ? take_words(text) : cx_text("out of memory");
    uselocale(own);
    snprintf(environment_error, sizeof environment_error, "%s", error ? error : "");
    cx_text_free(error);
    free(text);
}

static const char *nodes(void)
{
    return *current.nodes ? current.nodes : nullptr;
}

static bool places(void)
{
    return current.ranks_per_node > 0 || nodes();
}

int cortex_mpich_place(cortex_source *source)
{
    pthread_once(&once, read_environment);
    return places() ? cortex_place_ranks(source, current.ranks_per_node, nodes()) : 0;
}

const struct settings *cx_settings_for(cortex_dumpi_profile *profile)
{
    pthread_once(&once, read_environment);
    if (*environment_error) {
        cortex_fail(profile, "CORTEX_MPICH: %s", environment_error);
        return nullptr;
    }
    if (places() && cortex_placement_suggest(profile, current.ranks_per_node, nodes()) != 0)
        return nullptr;
    return &current;
}

static int status_of(char *error)
{
    if (error)
        cortex_log(CORTEX_LOG_ERROR, "%s", error);
    cx_text_free(error);
    return error ? -1 : 0;
}

int cortex_mpich_set(const char *setting)
{
    char *line = strdup(setting);

    pthread_once(&once, read_environment);
    locale_t own = uselocale(cx_plain_locale());
    char *error = line ? take_assignment(cx_trim(line), &current) : cx_text("out of memory");
    uselocale(own);
    free(line);
    return status_of(error);
}

int cortex_mpich_load(const char *path)
{
    pthread_once(&once, read_environment);
    return status_of(take_file(path));
}

bool cortex_mpich_reads_file(const char *path)
{
    struct stat wanted, placement;

    pthread_once(&once, read_environment);
    if (stat(path, &wanted) != 0)
        return false;
    return cx_has_file(&loaded, &wanted) ||
           (nodes() && stat(nodes(), &placement) == 0 && placement.st_dev == wanted.st_dev &&
            placement.st_ino == wanted.st_ino);
}

int cortex_mpich_reset(void)
{
    pthread_once(&once, read_environment);
    read_environment();
    return status_of(*environment_error ? cx_text("CORTEX_MPICH: %s", environment_error) : nullptr);
}
