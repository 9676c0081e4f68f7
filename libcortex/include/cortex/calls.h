/* The table of MPI calls at run time, for code that handles every call alike. */
#ifndef CORTEX_CALLS_H
#define CORTEX_CALLS_H

#include <cortex/call-list.h>
#include <cortex/common.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cortex_role {
    CORTEX_ROLE_LOCAL,   /* none of the others */
    CORTEX_ROLE_MESSAGE, /* starts, probes or completes point-to-point messages */
    CORTEX_ROLE_COLLECTIVE,
    CORTEX_ROLE_CONSTRUCTOR, /* makes a communicator within the job */
    CORTEX_ROLE_DYNAMIC,     /* connects to processes outside the job */
    CORTEX_ROLE_ONE_SIDED,
    CORTEX_ROLE_REQUEST,  /* makes a request that is not a message */
    CORTEX_ROLE_GROUP,    /* makes a group */
    CORTEX_ROLE_COMM,     /* frees a communicator, or tells something about it */
    CORTEX_ROLE_DATATYPE, /* makes or frees a datatype, or tells something about it */
    CORTEX_ROLE_OPERATION /* makes or frees a reduction operation */
} cortex_role;

/* Those from COMM on are the dumpi_* types of the same name. */
typedef enum cortex_type {
    CORTEX_TYPE_INT,
    CORTEX_TYPE_INT64,
    CORTEX_TYPE_ADDRESS, /* uint64_t */
    CORTEX_TYPE_STRING,  /* char * */
    CORTEX_TYPE_RANGE,   /* int *, to three of them */
    CORTEX_TYPE_IO_REQUEST,
    CORTEX_TYPE_COMM,
    CORTEX_TYPE_COMBINER,
    CORTEX_TYPE_COMM_KEYVAL,
    CORTEX_TYPE_COMPARISON,
    CORTEX_TYPE_DATATYPE,
    CORTEX_TYPE_DEST,
    CORTEX_TYPE_DISTRIBUTION,
    CORTEX_TYPE_ERRCODE,
    CORTEX_TYPE_ERRHANDLER,
    CORTEX_TYPE_FILE,
    CORTEX_TYPE_FILEMODE,
    CORTEX_TYPE_GROUP,
    CORTEX_TYPE_INFO,
    CORTEX_TYPE_KEYVAL,
    CORTEX_TYPE_LOCKTYPE,
    CORTEX_TYPE_OP,
    CORTEX_TYPE_ORDERING,
    CORTEX_TYPE_REQUEST,
    CORTEX_TYPE_SOURCE,
    CORTEX_TYPE_STATUS,
    CORTEX_TYPE_TAG,
    CORTEX_TYPE_THREADLEVEL,
    CORTEX_TYPE_TOPOLOGY,
    CORTEX_TYPE_TYPECLASS,
    CORTEX_TYPE_TYPE_KEYVAL,
    CORTEX_TYPE_WHENCE,
    CORTEX_TYPE_WIN,
    CORTEX_TYPE_WIN_ASSERT,
    CORTEX_TYPE_WIN_KEYVAL
} cortex_type;

/* All but the first are pointers, and may be NULL. */
typedef enum cortex_shape {
    CORTEX_SHAPE_VALUE,
    CORTEX_SHAPE_OPTIONAL, /* one element */
    CORTEX_SHAPE_ARRAY,    /* as many as the length field says */
    CORTEX_SHAPE_LIST,     /* strings up to a NULL */
    CORTEX_SHAPE_LISTS     /* an array of lists */
} cortex_shape;

typedef struct cortex_field {
    const char *name;
    cortex_type type;
    cortex_shape shape;
    size_t element_size;
    size_t offset;        /* in the argument struct */
    size_t length_offset; /* of an array's length, which is an int */
} cortex_field;

typedef struct cortex_call_info {
    const char *name; /* NULL for the two numbers that are no record */
    cortex_role role;
    size_t size;            /* of the argument struct */
    size_t callback_offset; /* in libundumpi_callbacks */
    bool has_pointers;
    int field_count; /* of those that a trace records */
    const cortex_field *fields;
} cortex_call_info;

/* Indexed by dumpi_function. */
extern const cortex_call_info cortex_calls[DUMPI_END_OF_STREAM];

/* Where a field's elements are, and how many. A value is one element. */
const void *cortex_field_elements(const cortex_field *field, const void *prm, int *count);

/* Element `index` of a field of integers. */
static inline int64_t cortex_field_integer(const cortex_field *field, const void *elements,
                                           int index)
{
    switch (field->element_size) {
    case 1:
        return ((const int8_t *)elements)[index];
    case 2:
        return ((const int16_t *)elements)[index];
    case 4:
        return ((const int32_t *)elements)[index];
    default:
        return ((const int64_t *)elements)[index];
    }
}

#ifdef __cplusplus
}
#endif

#endif
