#include "readers/dumpi/file.h"

#include "readers/dumpi/names.h"
#include "readers/dumpi/sections.h"
#include "support/text.h"

static dumpi_profile *file_of(struct cx_reader *reader)
{
    return (dumpi_profile *)reader;
}

static void close_file(struct cx_reader *reader)
{
    dumpi_profile *file = file_of(reader);

    cx_input_close(&file->input);
    cx_arena_free(&file->arrays);
    cx_text_free(reader->error);
    free(file->counters);
    free(file);
}

/* The body reaches to the next section. */
static int64_t end_of_body(const dumpi_profile *file)
{
    int64_t end = file->input.size;

    for (int section = 0; section < CX_SECTIONS; section++)
        if (file->sections[section] > file->sections[CX_BODY] && file->sections[section] < end)
            end = file->sections[section];
    return end;
}

static void rewind_file(struct cx_reader *reader)
{
    dumpi_profile *file = file_of(reader);

    cx_text_free(reader->error);
    reader->error = nullptr;
    file->mask = CX_DUMPI_NO_MASK;
    file->setting = CX_NO_SETTING;
    file->begun = file->ended = file->finalized = false;
    file->call = (struct cx_call){
        .arguments = &file->arguments, .cpu = &file->cpu, .wall = &file->wall, .index = -1};
    cx_input_select(&file->input, file->sections[CX_BODY], end_of_body(file));
}

static double progress(const struct cx_reader *reader)
{
    const dumpi_profile *file = (const dumpi_profile *)reader;
    int64_t start = file->sections[CX_BODY], length = file->input.limit - start;

    return length > 0 && !file->ended
               ? (double)(cx_input_offset(&file->input) - start) / (double)length
               : 1;
}

/* Whether a section could be read. */
static bool intact(char *error)
{
    cx_text_free(error);
    return !error;
}

static bool count_calls(struct cx_reader *reader, dumpi_footer *counts)
{
    uint32_t total = 0;

    if (!intact(cx_dumpi_footer(file_of(reader), counts)))
        return false;
    /* Other writers than the tracer may leave the counts out. */
    for (int function = 0; function < DUMPI_ALL_FUNCTIONS; function++)
        total |= counts->call_count[function];
    return total != 0;
}

static bool type_sizes(struct cx_reader *reader, dumpi_sizeof *sizes)
{
    return intact(cx_dumpi_type_sizes(file_of(reader), sizes));
}

static bool host(struct cx_reader *reader, char **name)
{
    dumpi_header *header = dumpi_build_header();
    bool read = header && intact(cx_dumpi_header(file_of(reader), header));

    if (!header)
        file_of(reader)->mishap = "out of memory";
    if (read) {
        *name = header->hostname;
        header->hostname = nullptr;
    }
    dumpi_free_header(header);
    return read;
}

/* A killed rank leaves no index. Its body is read from the usual place, as far as it goes. */
static const char *read_index(dumpi_profile *file)
{
    enum { LONGEST = CX_DUMPI_MAGIC_SIZE + 8 * CX_SECTIONS, FEWEST_OFFSETS = 4 };
    uint8_t tail[LONGEST];
    int64_t size = file->input.size;

    file->sections[CX_BODY] = size < CX_DUMPI_MAGIC_SIZE ? size : CX_DUMPI_MAGIC_SIZE;
    if (size < LONGEST + CX_DUMPI_MAGIC_SIZE || file->input.cut)
        return nullptr;
    const char *error = cx_input_read(&file->input, size - LONGEST, tail, LONGEST);
    for (size_t absent = 0; !error && !file->indexed && absent <= CX_SECTIONS - FEWEST_OFFSETS;
         absent++) {
        file->indexed = memcmp(tail + 8 * absent, CX_DUMPI_MAGIC, CX_DUMPI_MAGIC_SIZE) == 0;
        for (size_t section = absent; file->indexed && section < CX_SECTIONS; section++) {
            file->sections[section] = cx_i64(tail + CX_DUMPI_MAGIC_SIZE + 8 * section);
            if (file->sections[section] < 0 || file->sections[section] >= size)
                return "the index at its end points outside the file";
        }
    }
    return error || file->sections[CX_BODY] > 0 ? error : "the index at its end names no records";
}

/* A file that is shorter than the magic is a cut one, if it agrees so far. */
static const char *check_magic(const struct cx_input *input)
{
    char start[CX_DUMPI_MAGIC_SIZE];
    size_t size = input->size < CX_DUMPI_MAGIC_SIZE ? (size_t)input->size : CX_DUMPI_MAGIC_SIZE;
    const char *error = cx_input_read(input, 0, start, size);

    return error || memcmp(start, CX_DUMPI_MAGIC, size) == 0 ? error : "not a DUMPI rank file";
}

static const char *read_version(dumpi_profile *file)
{
    uint8_t version[3];

    if (!file->sections[CX_HEADER])
        return nullptr;
    if (file->sections[CX_HEADER] > file->input.size - (int64_t)sizeof version)
        return "its header is cut short";
    const char *error =
        cx_input_read(&file->input, file->sections[CX_HEADER], version, sizeof version);
    if (!error)
        file->version = CX_DUMPI_VERSION(version[0], version[1], version[2]);
    return error;
}

dumpi_profile *cx_dumpi_open(const char *path, int version, char **error)
{
    static const struct cx_reader_methods methods = {.close = close_file,
                                                     .rewind = rewind_file,
                                                     .progress = progress,
                                                     .count_calls = count_calls,
                                                     .type_sizes = type_sizes,
                                                     .host = host};
    size_t path_size = strlen(path) + 1;
    dumpi_profile *file = calloc(1, sizeof *file + path_size + strlen(CX_GZIP_SUFFIX));

    if (!file) {
        *error = cx_text("out of memory");
        return nullptr;
    }
    file->reader = (struct cx_reader){.next = cx_dumpi_next,
                                      .pour = cx_dumpi_pour,
                                      .methods = &methods,
                                      .path = memcpy(file->path, path, path_size),
                                      .dumpi = file};
    file->version = version;
    const char *cause = cx_input_load(&file->input, path);
    if (cause == cx_no_such_file)
        cause = cx_input_load(&file->input, cx_other_form(file->path));
    cause = cause ? cause : check_magic(&file->input);
    cause = cause ? cause : read_index(file);
    cause = cause ? cause : read_version(file);
    if (cause) {
        *error = cause == cx_no_such_file ? cx_text("%s is missing", path)
                                          : cx_text("%s: %s", file->path, cause);
        close_file(&file->reader);
        return nullptr;
    }
    rewind_file(&file->reader);
    return file;
}
