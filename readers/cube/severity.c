#include "readers/cube/severity.h"

#include "readers/cube/rows.h"
#include "readers/cube/xml.h"
#include "support/locale.h"

struct severity {
    struct cube_xml xml;
    struct cx_profile *profile;
    int metric; /* of the current matrix if it is wanted, or CORTEX_NONE */
    int node;
    cortex_word *row;
};

static void begin(struct cube_xml *xml, const char *name)
{
    struct severity *severity = (struct severity *)xml;

    if (strcmp(name, "matrix") == 0) {
        int metric = cx_cube_xml_reference(xml, "metricId", CUBE_METRIC);
        bool wanted = metric != CORTEX_NONE && cx_cube_reads(xml->cube, severity->profile, metric);

        severity->metric = wanted ? metric : CORTEX_NONE;
    } else if (strcmp(name, "row") == 0 && severity->metric != CORTEX_NONE) {
        severity->node = cx_cube_xml_reference(xml, "cnodeId", CUBE_NODE);
        xml->wants_text = true;
    }
}

static void end(struct cube_xml *xml, char *text)
{
    struct severity *severity = (struct severity *)xml;
    size_t count = 0, wanted = xml->cube->locations.count;

    if (!xml->wants_text)
        return;
    for (char *after; count < wanted; count++, text = after) {
        severity->row[count].real = strtod_l(text, &after, cx_plain_locale());
        if (after == text)
            break;
    }
    if (count < wanted || text[strspn(text, " \t\r\n")]) {
        cx_cube_xml_fail(xml, "the row is not %zu numbers, one for each thread", wanted);
        return;
    }
    cx_cube_deliver_row(xml->cube, severity->profile, severity->metric, severity->node,
                        severity->row);
    xml->done = !cx_goes_on(severity->profile);
}

void cx_cube_deliver_severity(struct cube *cube, struct cx_profile *profile)
{
    struct severity severity = {.xml = {.cube = cube, .begin = begin, .end = end},
                                .profile = profile,
                                .metric = CORTEX_NONE};
    bool wanted = false;

    for (int metric = 0; metric < (int)cube->metrics.count; metric++)
        wanted |= cx_cube_reads(cube, profile, metric);
    if (!wanted)
        return;
    severity.row = calloc(cube->locations.count, sizeof *severity.row);
    if (severity.row)
        cx_cube_parse_xml(&severity.xml);
    else
        cx_cube_out_of_memory(cube);
    free(severity.row);
}
