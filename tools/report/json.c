#include "tools/report/json.h"

#include "tools/common/quoting.h"

#include <math.h>
#include <stdio.h>

enum { LONGEST_NAME = 200, LONGEST_TEXT = 2000 };

static bool needs_comma;

static void begin_value(struct output *out, const char *key)
{
    write_text(out, needs_comma ? "," : "");
    if (key)
        write_format(out, "\"%s\":", key);
    needs_comma = true;
}

void json_open(struct output *out, const char *key, char bracket)
{
    begin_value(out, key);
    commit(out, put_char(reserve(out), bracket));
    needs_comma = false;
}

void json_close(struct output *out, char bracket)
{
    commit(out, put_char(reserve(out), bracket));
    needs_comma = true;
}

void json_number(struct output *out, const char *key, double value)
{
    begin_value(out, key);
    if (isfinite(value))
        write_real(out, value);
    else
        write_text(out, "null");
}

static void write_cut(struct output *out, const char *key, const char *text, size_t longest)
{
    char cut[LONGEST_TEXT + sizeof "…"];
    size_t length = strnlen(text, longest);

    while (length > 0 && (text[length] & 0xc0) == 0x80)
        length--;
    snprintf(cut, sizeof cut, "%.*s%s", (int)length, text, text[length] ? "…" : "");
    begin_value(out, key);
    write_json_string(out, cut);
}

void json_text(struct output *out, const char *key, const char *text)
{
    write_cut(out, key, text, LONGEST_NAME);
}

void json_long_text(struct output *out, const char *key, const char *text)
{
    write_cut(out, key, text, LONGEST_TEXT);
}
