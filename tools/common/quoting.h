/* Writing the user's text so that it stays text. */
#ifndef CX_TOOLS_COMMON_QUOTING_H
#define CX_TOOLS_COMMON_QUOTING_H

#include "tools/common/output.h"

/* The length of the UTF-8 character that starts here with a byte above 127, or 0. */
int character_length(const unsigned char *text);

/* With its quotes. Bytes that are not UTF-8 become U+FFFD. It is safe inside a script element. */
void write_json_string(struct output *out, const char *text);

/* Escapes tab, newline, carriage return and backslash. */
void write_tsv_text(struct output *out, const char *text);

/* For a terminal: escapes control characters. */
void write_printable(struct output *out, const char *text);

/* So that it reads back exactly. The caller sees to NaN and the infinities. */
void write_real(struct output *out, double value);

#endif
