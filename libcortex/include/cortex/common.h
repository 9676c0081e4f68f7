/* Types that all of Cortex's headers share. */
#ifndef CORTEX_COMMON_H
#define CORTEX_COMMON_H

#include <stdbool.h>
#include <stdint.h>

typedef int16_t job_id_t;
typedef int32_t rank_t;

/* A handle on one rank of a trace. Handles are independent, so threads may use one each. */
typedef struct cortex_dumpi_profile cortex_dumpi_profile;

/* Stands for a rank, size or number that the files cannot tell. */
#define CORTEX_UNKNOWN (-1)

#ifdef __GNUC__
#define CORTEX_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define CORTEX_PRINTF(string, first)
#endif

#endif
