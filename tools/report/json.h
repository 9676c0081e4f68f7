/* Writing JSON without minding its commas. */
#ifndef CX_TOOLS_REPORT_JSON_H
#define CX_TOOLS_REPORT_JSON_H

#include "tools/common/output.h"

/* `key` is NULL inside an array. `bracket` is one of [ { and one of ] }. */
void json_open(struct output *out, const char *key, char bracket);
void json_close(struct output *out, char bracket);

/* What is not finite becomes null. */
void json_number(struct output *out, const char *key, double value);

/* A text that is too long to read is cut, and ends in an ellipsis. */
void json_text(struct output *out, const char *key, const char *text);
void json_long_text(struct output *out, const char *key, const char *text);

#endif
