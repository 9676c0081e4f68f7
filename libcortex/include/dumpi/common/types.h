/* The types of DUMPI traces, under libundumpi's names. */
#ifndef DUMPI_COMMON_TYPES_H
#define DUMPI_COMMON_TYPES_H

#include <dumpi/common/funclabels.h>

#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Handles. Each rank numbers its own, and a freed number can come back for another object. */
typedef int16_t dumpi_comm;
typedef int16_t dumpi_group;
typedef int16_t dumpi_datatype;
typedef int16_t dumpi_op;
typedef int16_t dumpi_errhandler;
typedef int16_t dumpi_file;
typedef int16_t dumpi_info;
typedef int16_t dumpi_win;
typedef int16_t dumpi_keyval;
typedef int16_t dumpi_comm_keyval;
typedef int16_t dumpi_type_keyval;
typedef int16_t dumpi_win_keyval;
typedef int32_t dumpi_request;
typedef int32_t dumpio_request;

/* Values of the enumerations in <dumpi/common/constants.h>. */
typedef int16_t dumpi_combiner;
typedef int8_t dumpi_comparison;
typedef int16_t dumpi_distribution;
typedef int16_t dumpi_filemode;
typedef int16_t dumpi_locktype;
typedef int8_t dumpi_ordering;
typedef int16_t dumpi_threadlevel;
typedef int16_t dumpi_topology;
typedef int16_t dumpi_typeclass;
typedef int16_t dumpi_whence;
typedef int16_t dumpi_win_assert;

typedef int32_t dumpi_dest;
typedef int32_t dumpi_source;
typedef int32_t dumpi_tag;
typedef int32_t dumpi_errcode;

typedef struct dumpi_status {
    int32_t bytes;
    int32_t source;
    int32_t tag;
    int8_t cancelled;
    int8_t error;
} dumpi_status;

typedef struct dumpi_clock {
    int32_t sec;
    int32_t nsec;
} dumpi_clock;

typedef struct dumpi_time {
    dumpi_clock start;
    dumpi_clock stop;
} dumpi_time;

static inline dumpi_clock dumpi_clock_init_time(int64_t seconds, int64_t nanoseconds)
{
    dumpi_clock made = {(int32_t)seconds, (int32_t)nanoseconds};
    return made;
}

/* Splits `ticks` into whole seconds and a remainder, which stays in ticks. */
static inline dumpi_clock dumpi_clock_init_scale(int64_t ticks, int64_t ticks_per_second)
{
    return dumpi_clock_init_time(ticks / ticks_per_second, ticks % ticks_per_second);
}

#define DUMPI_MAX_PERFCTRS 128
#define DUMPI_MAX_PERFCTR_NAME 80

typedef char dumpi_perflabel_t[DUMPI_MAX_PERFCTR_NAME];

/* Hardware counters on entry to a call and on exit from it. */
typedef struct dumpi_perfinfo {
    int32_t count;
    dumpi_perflabel_t counter_tag[DUMPI_MAX_PERFCTRS];
    int64_t invalue[DUMPI_MAX_PERFCTRS];
    int64_t outvalue[DUMPI_MAX_PERFCTRS];
} dumpi_perfinfo;

typedef struct dumpi_header {
    char version[3];
    uint64_t starttime; /* Unix seconds */
    char *hostname;
    char *username;
    int meshdim; /* the length of the next two */
    int *meshcrd;
    int *meshsize;
} dumpi_header;

/* Indexed by dumpi_function; the last entries are totals. An ignored call left no record. */
typedef struct dumpi_footer {
    uint32_t call_count[DUMPI_ALL_FUNCTIONS + 1];
    uint32_t ignored_count[DUMPI_ALL_FUNCTIONS + 1];
} dumpi_footer;

typedef struct dumpi_keyval_entry {
    char *key;
    char *val;
    struct dumpi_keyval_entry *next;
} dumpi_keyval_entry;

typedef struct dumpi_keyval_record {
    int count;
    dumpi_keyval_entry *head;
    dumpi_keyval_entry *tail;
} dumpi_keyval_record;

/* The first size that the tracer saw for each datatype number. */
typedef struct dumpi_sizeof {
    dumpi_datatype count;
    int *size;
} dumpi_sizeof;

/* One open rank file. */
typedef struct dumpi_profile dumpi_profile;

/* These return an empty record, or NULL when memory runs out. */
dumpi_header *dumpi_build_header(void);
dumpi_keyval_record *dumpi_alloc_keyval_record(void);

/* These free a record with all that it holds, and accept NULL. */
void dumpi_free_header(dumpi_header *header);
void dumpi_free_footer(dumpi_footer *footer);
void dumpi_free_keyval_record(dumpi_keyval_record *record);

#ifdef __cplusplus
}
#endif

#endif
