/* A tar library would refuse or cut short real files. CubeW 4.8 writes wrong checksums, and after a
 * member that fills its last block the writers put a block of zeros, which is tar's end mark. */
#include "readers/cube/archive.h"

#include <inttypes.h>

enum { NAME_LENGTH = 100, SIZE_AT = 124, SIZE_LENGTH = 12, TYPE_AT = 156, MAGIC_AT = 257 };
enum { LONGEST_PAX_HEADER = 4096, MOST_MEMBERS = 1 << 20 };

struct member {
    struct cx_entry entry;
    char name[NAME_LENGTH];
    struct cube_extent extent;
};

bool cx_cube_is_tar_header(const char block[CUBE_TAR_BLOCK])
{
    return memcmp(block + MAGIC_AT, "ustar", 5) == 0;
}

const struct cube_extent *cx_cube_find_member(const struct cube *cube, const char *name)
{
    const struct member *member = cx_table_find(&cube->members, name, strlen(name));

    return member ? &member->extent : nullptr;
}

static bool read_bytes(struct cube *cube, int64_t offset, void *data, size_t size)
{
    const char *cause = cx_input_read(&cube->input, offset, data, size);

    return !cause || cx_cube_fail(cube, "byte %" PRId64 ": %s", offset, cause);
}

/* Negative if it is not a number. */
static int64_t size_in(const char *header)
{
    char digits[SIZE_LENGTH + 1] = {}, *end;

    memcpy(digits, header + SIZE_AT, SIZE_LENGTH);
    int64_t size = strtoll(digits, &end, 8);
    return end > digits && (*end == '\0' || *end == ' ') ? size : -1;
}

/* A member of 8 GiB or more has its size in a member before it. */
static bool read_pax_size(struct cube *cube, struct cube_extent extent, int64_t *size)
{
    char records[LONGEST_PAX_HEADER + 1] = {};

    if (!read_bytes(cube, extent.start, records,
                    extent.size < LONGEST_PAX_HEADER ? (size_t)extent.size : LONGEST_PAX_HEADER))
        return false;
    const char *record = strstr(records, " size=");
    if (record)
        *size = strtoll(record + strlen(" size="), nullptr, 10);
    return true;
}

static bool add_member(struct cube *cube, const char *name, struct cube_extent extent)
{
    size_t length = strnlen(name, NAME_LENGTH), skipped = strncmp(name, "./", 2) == 0 ? 2 : 0;
    struct member *member =
        cx_table_obtain(&cube->members, name + skipped, length - skipped, sizeof *member);

    if (!member)
        return cx_cube_out_of_memory(cube);
    member->extent = extent;
    return true;
}

bool cx_cube_list_members(struct cube *cube)
{
    static const char zeros[CUBE_TAR_BLOCK];
    char header[CUBE_TAR_BLOCK];
    int64_t at = 0, pax_size = -1;

    for (int count = 0; at + CUBE_TAR_BLOCK <= cube->input.size;) {
        if (!read_bytes(cube, at, header, sizeof header))
            return false;
        at += CUBE_TAR_BLOCK;
        if (memcmp(header, zeros, sizeof header) == 0)
            continue;

        struct cube_extent extent = {at, pax_size >= 0 ? pax_size : size_in(header)};
        if (!cx_cube_is_tar_header(header) && cx_cube_find_member(cube, "anchor.xml") &&
            !memmem(header, NAME_LENGTH, ".data", 6) && !memmem(header, NAME_LENGTH, ".index", 7))
            break; /* bytes after the archive */
        if (!cx_cube_is_tar_header(header) || extent.size < 0)
            return cx_cube_fail(cube, "byte %" PRId64 ": the tar header is damaged",
                                at - CUBE_TAR_BLOCK);
        if (extent.size > cube->input.size - at)
            return cx_cube_fail(cube, "%.100s: the file is cut short, %" PRId64 " bytes into it",
                                header, cube->input.size - at);
        if (++count > MOST_MEMBERS)
            return cx_cube_fail(cube, "the archive has more than %d members", MOST_MEMBERS);
        pax_size = -1;
        if (!(header[TYPE_AT] == 'x' ? read_pax_size(cube, extent, &pax_size)
                                     : add_member(cube, header, extent)))
            return false;
        at += (extent.size + CUBE_TAR_BLOCK - 1) / CUBE_TAR_BLOCK * CUBE_TAR_BLOCK;
    }

    const struct cube_extent *anchor = cx_cube_find_member(cube, "anchor.xml");
    if (!anchor)
        return cx_cube_fail(cube, "the archive has no anchor.xml: it is cut short, or is not a "
                                  "CUBE profile");
    cube->anchor = *anchor;
    return true;
}
