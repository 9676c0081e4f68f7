/* Small text files, and strings made from formats. */
#ifndef CX_SUPPORT_TEXT_H
#define CX_SUPPORT_TEXT_H

#include <cortex/common.h>

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* These return a string to pass to cx_text_free. When memory runs out, it says so. */
char *cx_text(const char *format, ...) CORTEX_PRINTF(1, 2);
char *cx_vtext(const char *format, va_list arguments) CORTEX_PRINTF(1, 0);
void cx_text_free(char *text);

/* "PLACE: CAUSE", where the format gives the place. Takes over `cause`. */
char *cx_placed(char *cause, const char *format, ...) CORTEX_PRINTF(2, 3);

/* Takes over `message`, and makes it the error unless there is one. Gives false. */
bool cx_keep_first(char **error, char *message);

/* For a text that is a name or a path, and no message: NULL if memory ran out, or else `text`. */
char *cx_exact(char *text);

/* Cuts the white space off both ends, in place. */
char *cx_trim(char *text);

/* The length of the UTF-8 byte-order mark that `text` starts with, or 0. */
static inline size_t cx_byte_order_mark(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* Reads all of `text` as a decimal number within the limits. */
bool cx_parse_int(const char *text, int lowest, int highest, int *value);

/* Takes a line that is neither blank nor a # comment, without the white space around it. It runs
 * in the plain locale. Returns NULL to go on, or a complaint from cx_text. */
typedef char *cx_line_reader(char *line, void *context);

/* Returns NULL, or a message from cx_text that names the file and the line. */
char *cx_read_lines(const char *path, cx_line_reader *take, void *context);

/* The same for a stream, which it closes. If `file` is NULL, errno tells why. */
char *cx_take_lines(FILE *file, const char *path, cx_line_reader *take, void *context);

#endif
