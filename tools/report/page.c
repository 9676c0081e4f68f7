#include "tools/report/page.h"

#include <string.h>

static const unsigned char page[] = {
#embed "page.html" suffix(, 0)
};

static const unsigned char style[] = {
#embed "page.css" suffix(, 0)
};

static const unsigned char script[] = {
#embed "charts.js" suffix(, )
#embed "traffic.js" suffix(, )
#embed "calls.js" suffix(, )
#embed "timeline.js" suffix(, )
#embed "main.js" suffix(, 0)
};

static const char *page_after(const char *marker)
{
    return strstr((const char *)page, marker) + strlen(marker);
}

static void write_until(struct output *out, const char *at, const char *marker)
{
    write_bytes(out, at, (size_t)(strstr(at, marker) - at));
}

void write_page_before_data(struct output *out)
{
    write_until(out, (const char *)page, "@STYLE@");
    write_text(out, (const char *)style);
    write_until(out, page_after("@STYLE@"), "@DATA@");
}

void write_page_after_data(struct output *out)
{
    write_until(out, page_after("@DATA@"), "@SCRIPT@");
    write_text(out, (const char *)script);
    write_text(out, page_after("@SCRIPT@"));
}
