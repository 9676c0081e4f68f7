#include "tools/common/quoting.h"

#include <math.h>

int character_length(const unsigned char *text)
{
    static const uint32_t lowest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    int length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc0 ? 2 : 0;
    uint32_t code = *text & (0x7fU >> length);

    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= lowest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

enum place { IN_JSON = 1, IN_TSV = 2, IN_TERMINAL = 4 };

/* By byte: where it always stands for itself. */
static unsigned char plain_in[256];

[[gnu::constructor]] static void list_plain_bytes(void)
{
    for (int byte = ' '; byte < 256; byte++)
        plain_in[byte] = (byte < 0x80 && !strchr("<\"\\", byte) ? IN_JSON : 0) |
                         (byte != '\\' ? IN_TSV : 0) | (byte != 0x7f ? IN_TERMINAL : 0);
}

/* Writes the start of a text, as far as that is easy. Gives the rest. */
static inline const char *write_plain(struct output *out, const char *text, enum place place)
{
    char *at = reserve(out);
    size_t length = 0;

#pragma GCC unroll 4
    for (; length < OUTPUT_ROOM && plain_in[(unsigned char)text[length]] & place; length++)
        at[length] = text[length];
    commit(out, at + length);
    return text + length;
}

void write_json_string(struct output *out, const char *text)
{
    write_char(out, '"');
    for (auto at = (const unsigned char *)write_plain(out, text, IN_JSON); *at;) {
        int length = *at < 0x80 ? 1 : character_length(at);
        if (length == 0 || *at < ' ' || *at == '<')
            write_format(out, "\\u%04x", length ? *at : 0xfffd);
        else if (*at == '"' || *at == '\\')
            write_format(out, "\\%c", *at);
        else
            commit(out, put_bytes(reserve(out), (const char *)at, (size_t)length));
        at += length ? length : 1;
    }
    write_char(out, '"');
}

static void write_escaped(struct output *out, const char *text, bool for_terminal)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        const char *escape = *at == '\t'                    ? "\\t"
                             : *at == '\n'                  ? "\\n"
                             : *at == '\r'                  ? "\\r"
                             : *at == '\\' && !for_terminal ? "\\\\"
                                                            : nullptr;
        if (escape)
            write_text(out, escape);
        else if (for_terminal && (*at < ' ' || *at == 0x7f))
            write_format(out, "\\x%02x", *at);
        else
            commit(out, put_char(reserve(out), (char)*at));
    }
}

void write_tsv_text(struct output *out, const char *text)
{
    text = write_plain(out, text, IN_TSV);
    if (*text)
        write_escaped(out, text, false);
}

void write_printable(struct output *out, const char *text)
{
    text = write_plain(out, text, IN_TERMINAL);
    if (*text)
        write_escaped(out, text, true);
}

/* Most values are whole, or times in nanoseconds. Those are short, and need no printf. */
void write_real(struct output *out, double value)
{
    if (fabs(value) < 9e18 && value == (double)(int64_t)value) {
        commit(out, put_integer(reserve(out), (int64_t)value));
        return;
    }
    int64_t billionths = fabs(value) < 9e6 ? llround(value * 1e9) : 0;
    if ((double)billionths / 1e9 == value) {
        char *end = put_seconds(reserve(out), billionths);
        while (end[-1] == '0')
            end--;
        commit(out, end);
    } else {
        write_format(out, "%.17g", value);
    }
}
