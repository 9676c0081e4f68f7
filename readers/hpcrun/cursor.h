/* Big-endian fields of a file that is in memory. After the first fault, every field reads as 0. */
#ifndef CX_READERS_HPCRUN_CURSOR_H
#define CX_READERS_HPCRUN_CURSOR_H

#include <stddef.h>
#include <stdint.h>

struct cx_hpcrun_cursor {
    const uint8_t *start, *at, *end;
    const char *part;  /* what is being read, for messages */
    const char *fault; /* the cause, or NULL; `at` stays at its place */
};

static inline uint16_t big16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t big32(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static inline uint64_t big64(const uint8_t *at)
{
    return (uint64_t)big32(at) << 32 | big32(at + 4);
}

/* Gives false. */
static inline bool refuse(struct cx_hpcrun_cursor *in, const char *cause)
{
    in->fault = in->fault ? in->fault : cause;
    return false;
}

/* How many whole items are left. */
static inline size_t room_for(const struct cx_hpcrun_cursor *in, size_t size)
{
    return in->fault ? 0 : (size_t)(in->end - in->at) / size;
}

/* Passes over `count` items, and gives the first. NULL if they are not all there. */
static inline const uint8_t *take(struct cx_hpcrun_cursor *in, uint64_t count, size_t size)
{
    if (count > room_for(in, size))
        refuse(in, "it is cut short, or a count in it is wrong");
    if (in->fault)
        return nullptr;
    in->at += count * size;
    return in->at - count * size;
}

static inline uint64_t take_number(struct cx_hpcrun_cursor *in, size_t size)
{
    const uint8_t *bytes = take(in, 1, size);

    return !bytes ? 0 : size == 2 ? big16(bytes) : size == 4 ? big32(bytes) : big64(bytes);
}

#endif
