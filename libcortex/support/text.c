#include "support/text.h"

#include "support/locale.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 8192 };

static char out_of_memory[] = "out of memory";

char *cx_vtext(const char *format, va_list arguments)
{
    locale_t own = uselocale(cx_plain_locale());
    char *text;
    int length = vasprintf(&text, format, arguments);

    uselocale(own);
    return length < 0 ? out_of_memory : text;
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

char *cx_placed(char *cause, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *place = cx_vtext(format, arguments);
    va_end(arguments);
    char *message = cx_text("%s: %s", place, cause);
    cx_text_free(place);
    cx_text_free(cause);
    return message;
}

bool cx_keep_first(char **error, char *message)
{
    if (*error)
        cx_text_free(message);
    else
        *error = message;
    return false;
}

char *cx_exact(char *text)
{
    return text == out_of_memory ? nullptr : text;
}

char *cx_trim(char *text)
{
    static const char white[] = " \t\n\v\f\r";

    text += strspn(text, white);
    for (size_t length = strlen(text); length > 0 && strchr(white, text[length - 1]);)
        text[--length] = '\0';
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

/* Reads up to LF, CRLF or a lone CR. False if that is no line of text. */
static bool read_line(FILE *file, char line[LONGEST_LINE])
{
    size_t length = 0;
    int byte;

    while ((byte = getc_unlocked(file)) != EOF && byte != '\n' && byte != '\r') {
        if (byte == '\0' || length == LONGEST_LINE - 1)
            return false;
        line[length++] = (char)byte;
    }
    line[length] = '\0';
    if (byte == '\r' && (byte = getc_unlocked(file)) != '\n')
        ungetc(byte, file);
    return true;
}

static char *take_line(FILE *file, cx_line_reader *take, void *context)
{
    char line[LONGEST_LINE];

    if (!read_line(file, line))
        return cx_text("this is not a line of ASCII or UTF-8 text under %d bytes", LONGEST_LINE);
    char *text = cx_trim(line + cx_byte_order_mark(line));
    return *text && *text != '#' ? take(text, context) : nullptr;
}

char *cx_take_lines(FILE *file, const char *path, cx_line_reader *take, void *context)
{
    char *error = nullptr;

    if (!file)
        return cx_text("%s: %s", path, strerror(errno));
    locale_t own = uselocale(cx_plain_locale());
    for (long number = 1; !error && !feof(file) && !ferror(file); number++) {
        char *complaint = take_line(file, take, context);
        if (complaint)
            error = cx_text("%s, line %ld: %s", path, number, complaint);
        cx_text_free(complaint);
    }
    if (!error && ferror(file))
        error = cx_text("%s: %s", path, strerror(errno));
    uselocale(own);
    fclose(file);
    return error;
}

char *cx_read_lines(const char *path, cx_line_reader *take, void *context)
{
    return cx_take_lines(fopen(path, "re"), path, take, context);
}
