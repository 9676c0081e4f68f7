/* The text headers. A line is a keyword and its fields, and unknown keywords are skipped. */
#include "readers/blprof/folder.h"
#include "support/text.h"

#include <errno.h>
#include <sys/stat.h>

enum { MOST_WORDS = 10 };

struct parser {
    struct cx_bl_folder *folder;
    enum cx_bl_family family;
    CX_VECTOR(const char *) headers;       /* the top one, and those that it names */
    struct cx_table named;                 /* the same, as a set */
    int64_t numbers_left;                  /* for the tables of names to grow by */
    struct cx_bl_rank *rank;               /* whose block is being described */
    const struct cx_bl_function *function; /* the latest that was named */
    size_t function_count;

    const char *name;              /* the quoted part of the line, or NULL */
    const char *words[MOST_WORDS]; /* the rest of it, filled up with "" */
    char *error;
};

static bool refuse(struct parser *parser, char *complaint)
{
    parser->error = complaint;
    return false;
}

static bool allocated(struct parser *parser, bool success)
{
    return success || refuse(parser, cx_text("out of memory"));
}

static const char *keep(struct parser *parser, const char *text)
{
    size_t size = strlen(text) + 1;
    struct cx_entry *entry =
        cx_table_obtain(&parser->folder->strings, text, size, sizeof *entry + size);

    return allocated(parser, entry) ? (const char *)(entry + 1) : nullptr;
}

static bool take_number(struct parser *parser, int word, int64_t highest, int64_t *value)
{
    const char *text = parser->words[word];
    char *end;

    *value = strtoll(text, &end, 10);
    return (*text && !*end && *value >= 0 && *value <= highest) ||
           refuse(parser, cx_text("%s has '%s' where a number from 0 to %lld belongs",
                                  parser->words[0], text, (long long)highest));
}

static bool has_name(struct parser *parser)
{
    return parser->name || refuse(parser, cx_text("%s lacks its quoted name", parser->words[0]));
}

static bool take_name(struct parser *parser, const char **name)
{
    return has_name(parser) && (*name = keep(parser, parser->name));
}

static bool take_file(struct parser *parser, const char *name, const char **path)
{
    if (!*name || strchr(name, '/'))
        return refuse(parser, cx_text("'%s' is not the name of a file in this folder", name));
    char *joined = cx_text("%s/%s", parser->folder->path, name);
    *path = allocated(parser, cx_exact(joined)) ? keep(parser, joined) : nullptr;
    cx_text_free(joined);
    return *path && allocated(parser, CX_APPEND(parser->folder->files, *path));
}

static bool add_header(struct parser *parser, const char *name)
{
    const char *path;

    if (!take_file(parser, name, &path))
        return false;
    return cx_table_find(&parser->named, &path, sizeof path) ||
           allocated(parser, cx_table_obtain(&parser->named, &path, sizeof path,
                                             sizeof(struct cx_entry) + sizeof path) &&
                                 CX_APPEND(parser->headers, path));
}

static bool on_header(struct parser *parser)
{
    return add_header(parser, parser->words[1]);
}

static bool on_version(struct parser *parser)
{
    return strcmp(parser->words[1], "1") == 0 ||
           refuse(parser, cx_text("the version is '%s', and only 1 is known", parser->words[1]));
}

static bool on_size(struct parser *parser)
{
    struct cx_bl_folder *folder = parser->folder;
    int64_t size;

    if (!take_number(parser, 1, CX_MOST_RANKS, &size))
        return false;
    if (folder->ranks || size == 0)
        return (size > 0 && size == folder->run.size) ||
               refuse(parser,
                      cx_text("NProcs is %d here, and %d before", (int)size, folder->run.size));
    folder->ranks = calloc((size_t)size, sizeof *folder->ranks);
    folder->run.size = folder->ranks ? (int)size : 0;
    return allocated(parser, folder->ranks);
}

static bool on_record_size(struct parser *parser)
{
    const char *size = parser->words[1];

    parser->folder->real_size = strcmp(size, "24") == 0 ? 8 : strcmp(size, "20") == 0 ? 4 : 0;
    return parser->folder->real_size ||
           refuse(parser, cx_text("CommStatsSize is '%s', and neither 24 nor 20", size));
}

static bool on_attribute(struct parser *parser)
{
    char *value = cx_text("%s %s %s %s", parser->words[1], parser->words[2], parser->words[3],
                          parser->words[4]);
    const char *kept = allocated(parser, cx_exact(value)) ? keep(parser, cx_trim(value)) : nullptr,
               *name = kept ? keep(parser, parser->words[0]) : nullptr;

    cx_text_free(value);
    return name && allocated(parser, CX_APPEND(parser->folder->attributes, name) &&
                                         CX_APPEND(parser->folder->attributes, kept));
}

/* Small enough that the end of a block can be worked out without overflow. */
static const int64_t largest_count = INT64_MAX / 128;

/* The line has "datafile FILE seekpos OFFSET" from word `at` on. */
static bool add_block(struct parser *parser, int at, struct cx_bl_block block)
{
    int64_t rank;

    if (!parser->folder->ranks)
        return refuse(parser, cx_text("a block comes before NProcs"));
    if (!take_number(parser, 1, parser->folder->run.size - 1, &rank) ||
        !take_number(parser, at + 3, largest_count, &block.offset) ||
        !take_file(parser, parser->words[at + 1], &block.path))
        return false;
    parser->rank = &parser->folder->ranks[rank];
    return allocated(parser, CX_APPEND(parser->rank->blocks[parser->family], block));
}

static bool on_base_function(struct parser *parser)
{
    const char *name;

    if (parser->rank)
        return refuse(parser, cx_text("a function is named after the blocks"));
    return take_name(parser, &name) &&
           allocated(parser, CX_APPEND(parser->folder->base_functions, name));
}

static bool on_base_block(struct parser *parser)
{
    return add_block(
        parser, 2, (struct cx_bl_block){.records = (int64_t)parser->folder->base_functions.count});
}

static bool on_trace_block(struct parser *parser)
{
    struct cx_bl_block block = {};

    return take_number(parser, 3, largest_count, &block.region_events) &&
           take_number(parser, 5, largest_count, &block.records) && add_block(parser, 6, block);
}

static bool on_comm_block(struct parser *parser)
{
    struct cx_bl_block block = {};
    const char *host = parser->words[8];

    if (!take_number(parser, 3, largest_count, &block.records) || !add_block(parser, 4, block))
        return false;
    return !*host || strcmp(host, "NoProcName") == 0 || (parser->rank->host = keep(parser, host));
}

static bool is_in_block(struct parser *parser)
{
    return parser->rank || refuse(parser, cx_text("%s comes before any block", parser->words[0]));
}

/* Names are numbered without gaps, so the headers have more bytes than all tables have entries. */
static bool take_name_number(struct parser *parser, size_t entries, size_t *number)
{
    int64_t value;

    if (!has_name(parser) ||
        !take_number(parser, 1, (int64_t)entries + parser->numbers_left, &value))
        return false;
    *number = (size_t)value;
    parser->numbers_left -= *number > entries ? (int64_t)(*number - entries) : 0;
    return true;
}

/* Ranks list their functions in much the same order, which saves most look-ups. */
static const struct cx_bl_function *obtain_function(struct parser *parser)
{
    struct cx_bl_folder *folder = parser->folder;
    struct cx_bl_function *function = parser->function ? cx_table_next(parser->function) : nullptr;
    size_t size = strlen(parser->name) + 1;

    if ((function && strcmp(function->name, parser->name) == 0) ||
        (function = cx_table_find(&folder->functions, parser->name, size)))
        return function;
    if (!(function = cx_arena_take(&folder->arena, sizeof *function + size)))
        return nullptr;
    function->serial = parser->function_count++;
    memcpy(function->name, parser->name, size);
    return cx_table_add(&folder->functions, function, function->name, size) ? function : nullptr;
}

static bool on_function(struct parser *parser)
{
    size_t number;

    if (!is_in_block(parser) || !take_name_number(parser, parser->rank->functions.count, &number) ||
        !allocated(parser, CX_REACH(parser->rank->functions, number)))
        return false;
    parser->rank->functions.items[number] = parser->function = obtain_function(parser);
    return allocated(parser, parser->function);
}

static bool on_region(struct parser *parser)
{
    size_t number;

    return take_name_number(parser, parser->folder->regions.count, &number) &&
           allocated(parser, CX_REACH(parser->folder->regions, number)) &&
           take_name(parser, &parser->folder->regions.items[number]);
}

static bool on_barrier(struct parser *parser)
{
    struct cx_bl_barrier barrier;

    if (!is_in_block(parser) || !take_name(parser, &barrier.name) ||
        !take_number(parser, 2, largest_count, &barrier.record))
        return false;
    barrier.block = parser->rank->blocks[CX_BL_COMM].count - 1;
    return allocated(parser, CX_APPEND(parser->rank->barriers, barrier));
}

enum { BASE = 1 << CX_BL_BASE, TRACE = 1 << CX_BL_TRACE, COMM = 1 << CX_BL_COMM };

static const struct keyword {
    const char *word;
    unsigned families;
    bool (*take)(struct parser *parser);
} keywords[] = {
    {"fName", TRACE, on_function},           {"bNum", COMM, on_barrier},
    {"phFName", BASE, on_base_function},     {"RegionName", TRACE, on_region},
    {"BLProfProc", BASE, on_base_block},     {"CallStatsProc", TRACE, on_trace_block},
    {"CommProfProc", COMM, on_comm_block},   {"HeaderFile", TRACE | COMM, on_header},
    {"BLProfVersion", BASE, on_version},     {"CallStatsProfVersion", TRACE, on_version},
    {"CommProfVersion", COMM, on_version},   {"NProcs", BASE | TRACE | COMM, on_size},
    {"CommStatsSize", COMM, on_record_size}, {"calcEndTime", BASE, on_attribute},
    {"FinestLevel", COMM, on_attribute},     {"MaxLevel", COMM, on_attribute},
    {"RefRatio", COMM, on_attribute},        {"ProbDomain", COMM, on_attribute},
};

static int split_words(struct parser *parser, int count, char *text)
{
    char *rest;

    for (char *word = strtok_r(text, " \t", &rest); word && count < MOST_WORDS;
         word = strtok_r(nullptr, " \t", &rest))
        parser->words[count++] = word;
    return count;
}

/* Nothing is escaped, so a name runs from the first quote to the last. */
static void split_line(struct parser *parser, char *line)
{
    char *open = strchr(line, '"'), *close = strrchr(line, '"');

    parser->name = open == close ? nullptr : open + 1;
    if (parser->name)
        *open = *close = '\0';
    int count = split_words(parser, 0, line);
    if (parser->name)
        count = split_words(parser, count, close + 1);
    while (count < MOST_WORDS)
        parser->words[count++] = "";
}

static char *take_line(char *line, void *context)
{
    struct parser *parser = context;

    split_line(parser, line);
    for (const struct keyword *key = keywords; key < keywords + CX_COUNT(keywords); key++)
        if (key->families >> parser->family & 1 && strcmp(key->word, parser->words[0]) == 0)
            return key->take(parser) ? nullptr : parser->error;
    return nullptr;
}

static char *read_header(struct parser *parser, const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return cx_text("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return cx_text("%s: not a regular file", path);
    parser->numbers_left += status.st_size;
    parser->rank = nullptr;
    return cx_read_lines(path, take_line, parser);
}

static char *find_missing_rank(const struct cx_bl_folder *folder, enum cx_bl_family family)
{
    if (!folder->ranks)
        return cx_text("%s/%s: NProcs is missing", folder->path, cx_bl_top_headers[family]);
    for (int rank = 0; rank < folder->run.size; rank++)
        if (folder->ranks[rank].blocks[family].count == 0)
            return cx_text("%s/%s: rank %d of %d has no block", folder->path,
                           cx_bl_top_headers[family], rank, folder->run.size);
    return nullptr;
}

char *cx_bl_read_headers(struct cx_bl_folder *folder, enum cx_bl_family family)
{
    struct parser parser = {.folder = folder, .family = family};
    char *error = add_header(&parser, cx_bl_top_headers[family]) ? nullptr : parser.error;

    for (size_t i = 0; !error && i < parser.headers.count; i++)
        error = read_header(&parser, parser.headers.items[i]);
    free(parser.headers.items);
    cx_table_clear(&parser.named, free);
    return error ? error : find_missing_rank(folder, family);
}
