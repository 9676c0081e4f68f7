#include "readers/dumpi/meta.h"

#include "readers/dumpi/names.h"
#include "readers/dumpi/wire.h"
#include "stream/input.h"
#include "stream/reader.h"
#include "support/text.h"

#include <strings.h>

enum { LARGEST = 1 << 20 };

struct reading {
    struct cx_dumpi_meta *meta;
    int version[3];
};

static char *take_line(char *line, void *context)
{
    static const char *const version_keys[] = {"version", "subversion", "subsubversion"};
    struct reading *reading = context;
    struct cx_dumpi_meta *meta = reading->meta;
    char *value = strchr(line, '=');

    if (!value)
        return cx_text("a DUMPI .meta file has only lines of key=value");
    *value++ = '\0';
    const char *key = cx_trim(line);
    value = cx_trim(value);
    if (strcasecmp(key, "fileprefix") == 0)
        snprintf(meta->prefix, sizeof meta->prefix, "%s", value);
    if (strcasecmp(key, "numprocs") == 0 && !cx_parse_int(value, 1, CX_MOST_RANKS, &meta->ranks))
        return cx_text("numprocs is '%s', which is not a number from 1 to %d", value,
                       CX_MOST_RANKS);
    for (size_t i = 0; i < CX_COUNT(version_keys); i++)
        if (strcasecmp(key, version_keys[i]) == 0)
            cx_parse_int(value, 0, UINT8_MAX, &reading->version[i]);
    return nullptr;
}

static const char *load(struct cx_input *input, const char *path)
{
    const char *cause = cx_input_load(input, path);

    if (cause)
        return cause;
    if (input->cut)
        return "its gzip data is cut short";
    if (input->size > LARGEST)
        return "not a DUMPI .meta file: it is larger than 1 MiB";
    cx_input_select(input, 0, input->size);
    return cx_input_fill(input, (size_t)input->size);
}

char *cx_dumpi_read_meta(const char *path, struct cx_dumpi_meta *meta)
{
    struct reading reading = {meta, {CX_DUMPI_NEWEST}};
    struct cx_input input;
    const char *cause = load(&input, path);

    *meta = (struct cx_dumpi_meta){};
    char *error = cause ? cx_text("%s: %s", path, cause)
                        : cx_take_lines(fmemopen(input.buffer, (size_t)input.size, "r"), path,
                                        take_line, &reading);
    cx_input_close(&input);
    meta->version = CX_DUMPI_VERSION(reading.version[0], reading.version[1], reading.version[2]);
    if (!error && meta->ranks == 0)
        error = cx_text("%s: not a DUMPI .meta file: it has no numprocs line", path);
    return error;
}

bool cx_dumpi_meta_of(const char *prefix, char path[PATH_MAX])
{
    struct stat status;

    return snprintf(path, PATH_MAX, "%s.meta", prefix) < PATH_MAX && cx_find_form(path, &status);
}
