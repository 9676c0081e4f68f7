#include "tests/fuzz/archives.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK = 512, SIZE_AT = 124, MAGIC_AT = 257 };

static void add_member(FILE *archive, const char *name, struct bytes content)
{
    static const char zeros[BLOCK];
    char header[BLOCK] = {};

    snprintf(header, SIZE_AT, "%s", name);
    snprintf(header + SIZE_AT, MAGIC_AT - SIZE_AT, "%011zo", content.size);
    snprintf(header + MAGIC_AT, BLOCK - MAGIC_AT, "ustar");
    fwrite(header, 1, BLOCK, archive);
    fwrite(content.start, 1, content.size, archive);
    fwrite(zeros, 1, -content.size % BLOCK, archive);
}

void write_archive(const char *path, struct bytes input)
{
    FILE *archive = fopen(path, "w");

    INSIST(archive);
    for (struct part part; take_part(&input, &part);)
        add_member(archive, part.name, part.content);
    fclose(archive);
}

static void print_metric(FILE *xml, int number, const struct part *part)
{
    const char *element = strstr(part->name, "DERIVED") ? "cubepl" : "cubeplinit";

    fprintf(xml, "<metric id='%d' type='%s'><uniq_name>m%d</uniq_name><dtype>DOUBLE</dtype><%s>",
            number + 1, part->name, number, element);
    for (size_t i = 0; i < part->content.size; i++) {
        unsigned char letter = (unsigned char)part->content.start[i];

        if (letter >= ' ' && letter < 0x7f && !strchr("<&>", letter))
            fputc(letter, xml);
        else
            fprintf(xml, "&#%d;", letter < ' ' ? '\n' : letter);
    }
    fprintf(xml, "</%s></metric>", element);
}

void write_programs(const char *path, struct bytes input)
{
    FILE *archive = fopen(path, "w");
    char *text;
    size_t size;
    FILE *xml = open_memstream(&text, &size);
    struct part part;

    INSIST(archive && xml);
    fputs("<cube version='4.4'>"
          "<metric id='0'><uniq_name>time</uniq_name><dtype>INT8</dtype></metric>",
          xml);
    for (int number = 0; take_part(&input, &part); number++)
        print_metric(xml, number, &part);
    fputs("<region id='0'><name>MPI_Send</name></region>"
          "<cnode id='1' calleeId='0'><cnode id='0' calleeId='0'/></cnode>"
          "<process Id='0'><rank>0</rank><thread Id='0'/><thread Id='1'/></process></cube>",
          xml);
    fclose(xml);
    add_member(archive, "0.index", (struct bytes){"CUBEX.INDEX\1\0\0\0\0\0\3", 18});
    add_member(archive, "0.data", (struct bytes){"CUBEX.DATA\1\0\xfe\7", 14});
    add_member(archive, "anchor.xml", (struct bytes){text, size});
    fclose(archive);
    free(text);
}
