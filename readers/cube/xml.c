#include "readers/cube/xml.h"

#include "stream/gzip.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK = 1 << 16, LONGEST_TEXT = CUBE_LONGEST_ROW, LONGEST_TAG = 1 << 23 };

/* libxml2 takes quadratic time over the attributes of a tag, and over the namespaces in force. */
enum { MOST_ATTRIBUTES = 256, MOST_NAMESPACES = 256 };

/* libxml2 gives each attribute as these pointers. */
enum { NAME, PREFIX, NAMESPACE, VALUE, VALUE_END, POINTERS };

bool cx_cube_xml_refuse(struct cube_xml *xml, char *cause)
{
    cx_trim(cause); /* libxml2 ends its messages with a newline */
    return cx_cube_refuse(xml->cube,
                          cx_placed(cause, "%sline %d", xml->cube->is_archive ? "anchor.xml: " : "",
                                    xmlSAX2GetLineNumber(xml->parser)));
}

static bool goes_on(const struct cube_xml *xml)
{
    return !xml->done && !xml->cube->error;
}

/* The text is kept terminated. */
static bool append(struct cube_xml *xml, const xmlChar *text, size_t length)
{
    if (length > LONGEST_TEXT - xml->text.count)
        return cx_cube_xml_fail(xml, "a text is longer than %d bytes", LONGEST_TEXT);
    if (!CX_RESERVE(xml->text, xml->text.count + length + 1))
        return cx_cube_out_of_memory(xml->cube);
    memcpy(xml->text.items + xml->text.count, text, length);
    xml->text.count += length;
    xml->text.items[xml->text.count] = '\0';
    return true;
}

const char *cx_cube_xml_text(struct cube_xml *xml, const char *name)
{
    const xmlChar **attribute = xml->attributes;

    xml->text.count = 0;
    for (int i = 0; i < xml->attribute_count; i++, attribute += POINTERS)
        if (strcmp((const char *)attribute[NAME], name) == 0 &&
            append(xml, attribute[VALUE], (size_t)(attribute[VALUE_END] - attribute[VALUE])))
            return xml->text.items;
    return "";
}

int cx_cube_xml_id(struct cube_xml *xml, const char *name)
{
    const char *text = cx_cube_xml_text(xml, name);
    int id;

    if (cx_parse_int(text, 0, INT_MAX, &id))
        return id;
    cx_cube_xml_fail(xml, "%s=\"%.40s\" is not a number from 0 to %d", name, text, INT_MAX);
    return CORTEX_NONE;
}

int cx_cube_xml_reference(struct cube_xml *xml, const char *name, enum cube_kind kind)
{
    int id = cx_cube_xml_id(xml, name), index = cx_cube_find_id(xml->cube, kind, id);

    if (index == CORTEX_NONE)
        cx_cube_xml_fail(xml, "%s=\"%d\" refers to nothing that is defined", name, id);
    return index;
}

static void refuse_attributes(struct cube_xml *xml)
{
    cx_cube_xml_fail(xml, "a tag has more than %d attributes", MOST_ATTRIBUTES);
}

static void on_begin(void *user, const xmlChar *name, const xmlChar *, const xmlChar *,
                     int namespace_count, const xmlChar **, int attribute_count, int,
                     const xmlChar **attributes)
{
    struct cube_xml *xml = user;

    xml->namespace_count += namespace_count;
    if (attribute_count > MOST_ATTRIBUTES)
        refuse_attributes(xml);
    if (xml->namespace_count > MOST_NAMESPACES)
        cx_cube_xml_fail(xml, "there are more than %d namespaces", MOST_NAMESPACES);
    xml->attributes = attributes;
    xml->attribute_count = attribute_count;
    xml->wants_text = false;
    if (goes_on(xml))
        xml->begin(xml, (const char *)name);
    xml->text.count = 0;
}

static void on_end(void *user, const xmlChar *name, const xmlChar *, const xmlChar *)
{
    struct cube_xml *xml = user;

    if (goes_on(xml) && append(xml, name, 0))
        xml->end(xml, xml->text.items);
    xml->wants_text = false;
    xml->text.count = 0;
}

static void on_text(void *user, const xmlChar *text, int length)
{
    struct cube_xml *xml = user;

    if (xml->wants_text && goes_on(xml))
        append(xml, text, (size_t)length);
}

static void on_doctype(void *user, const xmlChar *, const xmlChar *, const xmlChar *)
{
    struct cube_xml *xml = user;

    cx_cube_xml_fail(xml, "a CUBE profile has no DOCTYPE");
    xmlStopParser(xml->parser);
}

static gzFile open_anchor(const struct cube *cube)
{
    int descriptor = cube->input.path ? open(cube->input.path, O_RDONLY | O_CLOEXEC)
                                      : fcntl(cube->input.descriptor, F_DUPFD_CLOEXEC, 0);
    gzFile file = nullptr;

    if (descriptor >= 0 &&
        (lseek(descriptor, cube->anchor.start, SEEK_SET) < 0 || !(file = gzdopen(descriptor, "r"))))
        close(descriptor);
    return file;
}

/* The parser holds a tag back until it is whole. */
static void check_unfinished_tag(struct cube_xml *xml)
{
    const xmlChar *at = xml->parser->input->cur, *end = xml->parser->input->end;
    bool is_start_tag = xml->parser->instate == XML_PARSER_START_TAG;

    if (end - at > LONGEST_TAG)
        cx_cube_xml_fail(xml, "a tag is longer than %d bytes", LONGEST_TAG);
    for (int values = 0; is_start_tag && at < end && goes_on(xml); at++) {
        if (*at != '"' && *at != '\'')
            continue;
        at = memchr(at + 1, *at, (size_t)(end - at - 1));
        if (++values > MOST_ATTRIBUTES + MOST_NAMESPACES)
            refuse_attributes(xml);
        if (!at)
            return;
    }
}

static void parse(struct cube_xml *xml, const char *chunk, int length)
{
    if (xmlParseChunk(xml->parser, chunk, length, length == 0) == 0) {
        check_unfinished_tag(xml);
    } else if (!xml->done) {
        const xmlError *error = xmlCtxtGetLastError(xml->parser);

        if (errno == ENOMEM)
            cx_cube_out_of_memory(xml->cube);
        cx_cube_xml_fail(xml, "the XML is %s: %s", length ? "damaged" : "cut short",
                         error && error->message ? error->message : "no cause is known");
    }
}

static void feed(struct cube_xml *xml, gzFile file, char *chunk)
{
    int64_t size = gzdirect(file) ? xml->cube->anchor.size : INT64_MAX;

    for (int length = 1, status; length > 0 && goes_on(xml);) {
        int64_t left = size - gztell(file);

        errno = 0;
        length = gzread(file, chunk, left < CHUNK ? (unsigned)left : CHUNK);
        gzerror(file, &status);
        if (status == Z_MEM_ERROR)
            cx_cube_out_of_memory(xml->cube);
        else if (length <= 0 && status != Z_OK)
            cx_cube_xml_fail(xml, "%s",
                             status == Z_ERRNO ? strerror(errno)
                                               : "the gzip data is damaged or cut short");
        else if (cx_inflates_too_much(gzoffset(file) - xml->cube->anchor.start, gztell(file)))
            cx_cube_xml_fail(xml, "the gzip data inflates to more than %d times its size",
                             CX_HIGHEST_RATIO);
        else
            parse(xml, chunk, length);
    }
}

bool cx_cube_parse_xml(struct cube_xml *xml)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_begin,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .cdataBlock = on_text,
                             .internalSubset = on_doctype};
    gzFile file = open_anchor(xml->cube);

    if (!file)
        return cx_cube_fail(xml->cube, "%s", strerror(errno));
    pthread_once(&once, xmlInitParser);

    char *chunk = malloc(CHUNK);
    xml->parser = xmlCreatePushParserCtxt(&handler, xml, nullptr, 0, nullptr);
    if (chunk && xml->parser) {
        /* HUGE lifts the limit on depth. NOENT only concerns the five predefined entities. */
        xmlCtxtUseOptions(xml->parser, XML_PARSE_HUGE | XML_PARSE_NOENT | XML_PARSE_NONET |
                                           XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR |
                                           XML_PARSE_NOWARNING);
        feed(xml, file, chunk);
    } else {
        cx_cube_out_of_memory(xml->cube);
    }
    xmlFreeParserCtxt(xml->parser);
    free(chunk);
    free(xml->text.items);
    gzclose(file);
    return !xml->cube->error;
}
