/* The XML of a profile, gzipped or not, as a stream of elements. Nothing recurses, and a DOCTYPE is
 * refused, so no entity is ever declared or fetched. */
#ifndef CX_READERS_CUBE_XML_H
#define CX_READERS_CUBE_XML_H

#include "readers/cube/model.h"

/* A user embeds this first in a struct of its own, and sets the first three members. */
struct cube_xml {
    struct cube *cube;
    void (*begin)(struct cube_xml *xml, const char *element);

    /* `text` is what the element held, if `begin` set `wants_text`. It may be changed. */
    void (*end)(struct cube_xml *xml, char *text);

    bool wants_text;
    bool done; /* set it to stop early */

    /* The rest is private. */
    struct _xmlParserCtxt *parser; /* NOLINT(bugprone-reserved-identifier) */
    const unsigned char **attributes;
    int attribute_count, namespace_count; /* of the tag; in the file so far */
    CX_VECTOR(char) text;
};

bool cx_cube_parse_xml(struct cube_xml *xml);

/* Fails the cube, naming the line. Gives false. */
#define cx_cube_xml_fail(xml, ...) cx_cube_xml_refuse(xml, cx_text(__VA_ARGS__))
bool cx_cube_xml_refuse(struct cube_xml *xml, char *cause);

/* The attributes of the element that begins. A text lives until the next one is asked for, and is
 * "" if it is missing. An id must be there: otherwise the cube fails, and it is CORTEX_NONE. */
const char *cx_cube_xml_text(struct cube_xml *xml, const char *name);
int cx_cube_xml_id(struct cube_xml *xml, const char *name);

/* The index of the thing whose id is in an attribute. CORTEX_NONE fails the cube. */
int cx_cube_xml_reference(struct cube_xml *xml, const char *name, enum cube_kind kind);

#endif
