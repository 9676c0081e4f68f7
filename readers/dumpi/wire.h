/* The constants and integers of a DUMPI rank file: docs/dumpi.md. */
#ifndef CX_READERS_DUMPI_WIRE_H
#define CX_READERS_DUMPI_WIRE_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

#define CX_DUMPI_MAGIC \
    "\xff\xaa\xdd"     \
    "DUMPI"
#define CX_DUMPI_FOOTER_MAGIC UINT64_C(0xf007fee7)
#define CX_DUMPI_VERSION(major, minor, patch) ((major) << 16 | (minor) << 8 | (patch))

enum { CX_DUMPI_MAGIC_SIZE = 8, CX_DUMPI_NEWEST = 13 };

/* What a record holds before its arguments. */
enum {
    CX_HAS_STATUSES = 0x03,
    CX_HAS_CPU = 0x04,
    CX_HAS_WALL = 0x08,
    CX_HAS_THREAD = 0x40,
    CX_HAS_COUNTERS = 0x80
};

/* In the order of the index, which ends the file. Old indexes lack the first ones. */
enum cx_section {
    CX_TYPE_SIZES,
    CX_FUNCTION_LABELS,
    CX_COUNTER_LABELS,
    CX_HEADER,
    CX_BODY,
    CX_FOOTER,
    CX_KEYVALS,
    CX_SECTIONS
};

static inline uint8_t cx_u8(const uint8_t *at)
{
    return *at;
}

static inline int16_t cx_i16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return (int16_t)be16toh(value);
}

static inline int32_t cx_i32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return (int32_t)be32toh(value);
}

static inline int64_t cx_i64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return (int64_t)be64toh(value);
}

#endif
