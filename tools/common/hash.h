/* uthash, for commands. */
#ifndef CX_TOOLS_COMMON_HASH_H
#define CX_TOOLS_COMMON_HASH_H

#include "tools/common/command.h"

#include <stdint.h>
#include <string.h>

/* The keys here are a few whole numbers, for which uthash's own function is slow. */
static inline unsigned hash_numbers(const void *key, size_t size)
{
    uint64_t hash = 0;

    for (size_t done = 0; done < size; done += sizeof(uint32_t)) {
        uint32_t number;
        memcpy(&number, (const char *)key + done, sizeof number);
        hash = (hash + number) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return (unsigned)(hash >> 32);
}

#define HASH_FUNCTION(key, size, hash) ((hash) = hash_numbers(key, size))
#define uthash_fatal(message) run_out_of_memory()
#include <uthash.h>

#endif
