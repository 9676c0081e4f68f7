/* A .hpcstruct file: modules (LM) hold files (F), which hold procedures (P). In those, loops (L)
 * and inlined code (A) nest around statements (S) and calls (C). */
#include "readers/hpcrun/names.h"

#include <cortex/log.h>

#include <fcntl.h>
#include <libxml/xmlreader.h>
#include <limits.h>
#include <unistd.h>

/* What an element hands down to its children. */
struct scope {
    struct cx_hpcrun_code *code;
    const char *function, *file;
};

/* It lives until the reader moves. NULL if it is missing or empty. */
static const char *attribute(xmlTextReader *reader, const char *name)
{
    if (xmlTextReaderMoveToAttribute(reader, (const xmlChar *)name) != 1)
        return nullptr;
    const char *value = (const char *)xmlTextReaderConstValue(reader);
    return value && *value ? value : nullptr;
}

static bool take_text(struct cx_hpcrun_names *names, const char *value, const char **text)
{
    return !value || (*text && strcmp(*text, value) == 0) || (*text = cx_hpcrun_keep(names, value));
}

/* Ranges look like "{[0xa-0xb) [0xc-0xd)}". */
static bool add_spans(struct cx_hpcrun_names *names, xmlTextReader *reader,
                      const struct scope *scope, enum cx_hpcrun_detail detail)
{
    const char *text = attribute(reader, "l");
    long line = text ? strtol(text, nullptr, 10) : 0;
    struct cx_hpcrun_span span = {.function = scope->function,
                                  .file = scope->file,
                                  .line = line > 0 && line < INT_MAX ? (int)line : CORTEX_NONE};

    text = scope->code && scope->function ? attribute(reader, "v") : nullptr;
    for (char *end; text && (text = strchr(text, '[')); text = end) {
        span.start = strtoull(text + 1, &end, 16);
        span.end = *end == '-' ? strtoull(end + 1, &end, 16) : 0;
        if (span.start < span.end && !cx_hpcrun_add_span(names, scope->code, detail, span))
            return false;
    }
    return true;
}

/* False when memory runs out. */
static bool take_element(struct cx_hpcrun_names *names, xmlTextReader *reader, struct scope *scope)
{
    const char *tag = (const char *)xmlTextReaderConstName(reader);

    if (!tag)
        return false;
    if (strcmp(tag, "S") == 0 || strcmp(tag, "C") == 0)
        return add_spans(names, reader, scope, CX_STATEMENTS);
    if (strcmp(tag, "P") == 0)
        return take_text(names, attribute(reader, "n"), &scope->function) &&
               add_spans(names, reader, scope, CX_PROCEDURES);
    if (strcmp(tag, "LM") == 0) {
        const char *path = attribute(reader, "n");
        return !path || (scope->code = cx_hpcrun_code_of(names, path));
    }
    return take_text(names, attribute(reader, strcmp(tag, "F") == 0 ? "n" : "f"), &scope->file);
}

static bool take_elements(struct cx_hpcrun_names *names, xmlTextReader *reader)
{
    CX_VECTOR(struct scope) scopes = {}; /* by depth + 1 */
    int status;

    while ((status = xmlTextReaderRead(reader)) == 1) {
        if (xmlTextReaderNodeType(reader) != XML_READER_TYPE_ELEMENT)
            continue;
        size_t depth = (size_t)xmlTextReaderDepth(reader);
        if (!CX_REACH(scopes, depth + 1)) {
            names->exhausted = true;
            break;
        }
        scopes.items[depth + 1] = scopes.items[depth];
        if (!take_element(names, reader, &scopes.items[depth + 1]))
            break;
    }
    free(scopes.items);
    return status == 0;
}

/* libxml2 would print if a read failed, so it is only told that the file has ended. */
static int read_some(void *descriptor, char *buffer, int size)
{
    ssize_t count = read(*(const int *)descriptor, buffer, (size_t)size);

    return count < 0 ? 0 : (int)count;
}

/* libxml2 goes on without what it has no memory for, and says so only here. */
static void on_error(void *names, xmlError *error)
{
    if (error->code == XML_ERR_NO_MEMORY)
        ((struct cx_hpcrun_names *)names)->exhausted = true;
}

void cx_hpcrun_read_structure(struct cx_hpcrun_names *names, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0) {
        cortex_log(CORTEX_LOG_NOTICE, "%s: %m; its names are left out", path);
        return;
    }
    xmlStructuredErrorFunc usual_handler = xmlStructuredError;
    void *usual_context = xmlStructuredErrorContext;
    xmlSetStructuredErrorFunc(names, (xmlStructuredErrorFunc)on_error);
    xmlTextReader *reader =
        xmlReaderForIO(read_some, nullptr, &descriptor, nullptr, nullptr,
                       XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    if (!reader)
        names->exhausted = true;
    else if (!take_elements(names, reader) && !names->exhausted)
        cortex_log(CORTEX_LOG_NOTICE,
                   "%s: line %d: the XML is unreadable; later names are left out", path,
                   xmlTextReaderGetParserLineNumber(reader));
    xmlFreeTextReader(reader);
    xmlSetStructuredErrorFunc(usual_context, usual_handler);
    close(descriptor);
}
