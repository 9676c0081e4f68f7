#include "readers/hpcdb/file.h"

#include "support/text.h"

#include <inttypes.h>
#include <stdckdint.h>

enum { TAG_AT = 10, TAG_SIZE = 4, VERSION_AT = 14, HEADER_SIZE = 16, FOOTER_SIZE = 8, MAJOR = 4 };

static const struct {
    const char *name, *tag, *footer;
} kinds[] = {[CX_HPCDB_META] = {"meta.db", "meta", "_meta.db"},
             [CX_HPCDB_PROFILE] = {"profile.db", "prof", "_prof.db"},
             [CX_HPCDB_TRACE] = {"trace.db", "trce", "trace.db"},
             [CX_HPCDB_CCT] = {.name = "cct.db"}};

const char *cx_hpcdb_file_name(enum cx_hpcdb_kind kind)
{
    return kinds[kind].name;
}

bool cx_hpcdb_refuse(struct cx_hpcdb_file *file, uint64_t offset, char *cause)
{
    return cx_profile_fail(file->profile,
                           cx_placed(cause, "%s: byte %" PRIu64, file->path, offset));
}

bool cx_hpcdb_check(struct cx_hpcdb_file *file, struct cx_hpcdb_array array, size_t needed,
                    const char *what)
{
    uint64_t size = (uint64_t)file->input.size, bytes;

    if (array.count > 0 && array.stride < needed)
        return cx_hpcdb_fail(file, array.start, "%s: items of %" PRIu64 " bytes are too short",
                             what, array.stride);
    if (ckd_mul(&bytes, array.count, array.stride) || array.start > size ||
        bytes > size - array.start)
        return cx_hpcdb_fail(file, array.start, "the file ends before the end of %s", what);
    return true;
}

const uint8_t *cx_hpcdb_load(struct cx_hpcdb_file *file, uint64_t offset, uint64_t count,
                             size_t size, const char *what)
{
    if (!cx_goes_on(file->profile) ||
        !cx_hpcdb_check(file, (struct cx_hpcdb_array){offset, count, size}, size, what))
        return nullptr;
    if (file->whole)
        return file->whole + offset;

    uint8_t *bytes = cx_arena_take(&file->loaded, count * size);
    if (!bytes) {
        cx_profile_out_of_memory(file->profile);
        return nullptr;
    }
    const char *error = cx_input_read(&file->input, (int64_t)offset, bytes, count * size);
    if (error)
        cx_hpcdb_fail(file, offset, "%s", error);
    return error ? nullptr : bytes;
}

const uint8_t *cx_hpcdb_section(struct cx_hpcdb_file *file, int section, size_t size,
                                const char *what)
{
    const uint8_t *size_and_start =
        cx_hpcdb_load(file, HEADER_SIZE + 16 * (uint64_t)section, 2, 8, "the header");

    return size_and_start ? cx_hpcdb_load(file, U64(size_and_start + 8), 1, size, what) : nullptr;
}

const char *cx_hpcdb_string(struct cx_hpcdb_file *meta, uint64_t offset)
{
    const uint8_t *text = offset ? cx_hpcdb_load(meta, offset, 1, 1, "a name") : nullptr;

    return text ? (const char *)text : "";
}

static bool check_frame(struct cx_hpcdb_file *file, enum cx_hpcdb_kind kind)
{
    const uint8_t *header = cx_hpcdb_load(file, 0, 1, HEADER_SIZE, "the header");

    if (!header)
        return false;
    if (memcmp(header, CX_HPCDB_MAGIC, TAG_AT) != 0 ||
        memcmp(header + TAG_AT, kinds[kind].tag, TAG_SIZE) != 0)
        return cx_hpcdb_fail(file, 0, "not an HPCToolkit %s", kinds[kind].name);
    if (header[VERSION_AT] != MAJOR)
        return cx_hpcdb_fail(file, VERSION_AT, "version %d.%d, but only version %d can be read",
                             header[VERSION_AT], header[VERSION_AT + 1], MAJOR);

    uint64_t end = (uint64_t)file->input.size - FOOTER_SIZE;
    const uint8_t *footer = cx_hpcdb_load(file, end, 1, FOOTER_SIZE, "the footer");
    if (footer && memcmp(footer, kinds[kind].footer, FOOTER_SIZE) != 0)
        return cx_hpcdb_fail(file, end, "no footer: the file is cut, or hpcprof did not finish");
    return footer != nullptr;
}

bool cx_hpcdb_open(struct cx_hpcdb_file *file, struct cx_profile *profile, const char *path,
                   enum cx_hpcdb_kind kind)
{
    *file = (struct cx_hpcdb_file){.profile = profile, .path = path, .is_open = true};
    const char *error = cx_input_open(&file->input, path);

    if (!error && kind == CX_HPCDB_META) {
        cx_input_select(&file->input, 0, file->input.size);
        error = cx_input_fill(&file->input, (size_t)file->input.size);
        file->whole = file->input.at;
    }
    if (error)
        return cx_profile_fail(profile, cx_text("%s: %s", path, error));
    return check_frame(file, kind);
}

void cx_hpcdb_close(struct cx_hpcdb_file *file)
{
    if (file->is_open)
        cx_input_close(&file->input);
    cx_arena_free(&file->loaded);
}
