#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 8192 };

static char out_of_memory[] = "out of memory";

char *cx_vtext(const char *format, va_list arguments)
{
    char *text;
    return vasprintf(&text, format, arguments) < 0 ? out_of_memory : text;
}

char *cx_text(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = cx_vtext(format, arguments);
    va_end(arguments);
    return text;
}

void cx_text_free(char *text)
{
    if (text != out_of_memory)
        free(text);
}

char *cx_trim(char *text)
{
    size_t length = strlen(text);

    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

bool cx_parse_int(const char *text, int lowest, int highest, int *value)
{
    char *end;
    long long number = strtoll(text, &end, 10);

    if (end == text || *end || number < lowest || number > highest)
        return false;
    *value = (int)number;
    return true;
}

static char *read_line(char *line, bool last, cx_line_reader *take, void *context)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";

    if (!last && !strchr(line, '\n'))
        return cx_text("this is not a line of ASCII or UTF-8 text under %d bytes", LONGEST_LINE);
    if (strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0)
        line += strlen(byte_order_mark);
    char *error = NULL;
    while (line && !error) {
        char *part = cx_trim(strsep(&line, "\r")); /* a lone CR ends a line too */
        error = *part && *part != '#' ? take(part, context) : NULL;
    }
    return error;
}

char *cx_read_lines(const char *path, cx_line_reader *take, void *context)
{
    FILE *file = fopen(path, "re");
    char line[LONGEST_LINE], *error = NULL;

    if (!file)
        return cx_text("%s: %s", path, strerror(errno));
    for (long number = 1; !error && fgets(line, sizeof line, file); number++) {
        char *complaint = read_line(line, feof(file), take, context);
        if (complaint)
            error = cx_text("%s, line %ld: %s", path, number, complaint);
        cx_text_free(complaint);
    }
    if (!error && ferror(file))
        error = cx_text("%s: %s", path, strerror(errno));
    fclose(file);
    return error;
}
