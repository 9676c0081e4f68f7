/* The numbers that stand for MPI's predefined objects in a DUMPI trace. */
#ifndef DUMPI_COMMON_CONSTANTS_H
#define DUMPI_COMMON_CONSTANTS_H

#include <dumpi/common/types.h>

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DUMPI_ANY_SOURCE (-1)
#define DUMPI_ANY_TAG (-1)
#define DUMPI_ROOT (-2)
#define DUMPI_STATUS_IGNORE NULL
#define DUMPI_STATUSES_IGNORE NULL

typedef enum dumpi_native_comms {
    DUMPI_COMM_ERROR,
    DUMPI_COMM_NULL,
    DUMPI_COMM_WORLD,
    DUMPI_COMM_SELF,
    DUMPI_FIRST_USER_COMM
} dumpi_native_comms;

typedef enum dumpi_native_groups {
    DUMPI_GROUP_ERROR,
    DUMPI_GROUP_NULL,
    DUMPI_GROUP_EMPTY,
    DUMPI_FIRST_USER_GROUP
} dumpi_native_groups;

typedef enum dumpi_native_requests {
    DUMPI_REQUEST_ERROR,
    DUMPI_REQUEST_NULL,
    DUMPI_FIRST_USER_REQUEST
} dumpi_native_requests;

typedef enum dumpio_native_requests {
    DUMPIO_REQUEST_ERROR,
    DUMPIO_REQUEST_NULL,
    DUMPIO_FIRST_USER_REQUEST
} dumpio_native_requests;

typedef enum dumpi_native_datatypes {
    DUMPI_DATATYPE_ERROR,
    DUMPI_DATATYPE_NULL,
    DUMPI_CHAR,
    DUMPI_SIGNED_CHAR,
    DUMPI_UNSIGNED_CHAR,
    DUMPI_BYTE,
    DUMPI_WCHAR,
    DUMPI_SHORT,
    DUMPI_UNSIGNED_SHORT,
    DUMPI_INT,
    DUMPI_UNSIGNED,
    DUMPI_LONG,
    DUMPI_UNSIGNED_LONG,
    DUMPI_FLOAT,
    DUMPI_DOUBLE,
    DUMPI_LONG_DOUBLE,
    DUMPI_LONG_LONG_INT,
    DUMPI_UNSIGNED_LONG_LONG,
    DUMPI_LONG_LONG,
    DUMPI_PACKED,
    DUMPI_LB,
    DUMPI_UB,
    DUMPI_FLOAT_INT,
    DUMPI_DOUBLE_INT,
    DUMPI_LONG_INT,
    DUMPI_SHORT_INT,
    DUMPI_2INT,
    DUMPI_LONG_DOUBLE_INT,
    DUMPI_FIRST_USER_DATATYPE
} dumpi_native_datatypes;

typedef enum dumpi_native_ops {
    DUMPI_OP_ERROR,
    DUMPI_MAX,
    DUMPI_MIN,
    DUMPI_SUM,
    DUMPI_PROD,
    DUMPI_LAND,
    DUMPI_BAND,
    DUMPI_LOR,
    DUMPI_BOR,
    DUMPI_LXOR,
    DUMPI_BXOR,
    DUMPI_MINLOC,
    DUMPI_MAXLOC,
    DUMPI_REPLACE,
    DUMPI_OP_NULL,
    DUMPI_FIRST_USER_OP
} dumpi_native_ops;

typedef enum dumpi_native_errhandlers {
    DUMPI_ERRHANDLER_ERROR,
    DUMPI_ERRHANDLER_NULL,
    DUMPI_FIRST_USER_ERRHANDLER
} dumpi_native_errhandlers;

typedef enum dumpi_native_files { DUMPI_FILE_NULL, DUMPI_FIRST_USER_FILE } dumpi_native_files;

typedef enum dumpi_native_infos { DUMPI_INFO_NULL, DUMPI_FIRST_USER_INFO } dumpi_native_infos;

typedef enum dumpi_native_wins { DUMPI_WIN_NULL, DUMPI_FIRST_USER_WIN } dumpi_native_wins;

typedef enum dumpi_native_keyvals {
    DUMPI_TAG_UB,
    DUMPI_HOST,
    DUMPI_IO,
    DUMPI_WTIME_IS_GLOBAL,
    DUMPI_UNIVERSE_SIZE,
    DUMPI_LASTUSEDCODE,
    DUMPI_APPNUM,
    DUMPI_WIN_BASE,
    DUMPI_WIN_SIZE,
    DUMPI_WIN_DISP_UNIT,
    DUMPI_FIRST_USER_KEYVAL
} dumpi_native_keyvals;

typedef enum dumpi_native_combiners {
    DUMPI_COMBINER_ERROR,
    DUMPI_COMBINER_NAMED,
    DUMPI_COMBINER_DUP,
    DUMPI_COMBINER_CONTIGUOUS,
    DUMPI_COMBINER_VECTOR,
    DUMPI_COMBINER_HVECTOR_INTEGER,
    DUMPI_COMBINER_HVECTOR,
    DUMPI_COMBINER_INDEXED,
    DUMPI_COMBINER_HINDEXED_INTEGER,
    DUMPI_COMBINER_HINDEXED,
    DUMPI_COMBINER_INDEXED_BLOCK,
    DUMPI_COMBINER_STRUCT_INTEGER,
    DUMPI_COMBINER_STRUCT,
    DUMPI_COMBINER_SUBARRAY,
    DUMPI_COMBINER_DARRAY,
    DUMPI_COMBINER_F90_REAL,
    DUMPI_COMBINER_F90_COMPLEX,
    DUMPI_COMBINER_F90_INTEGER,
    DUMPI_COMBINER_RESIZED
} dumpi_native_combiners;

typedef enum dumpi_native_comparisons {
    DUMPI_COMPARISON_ERROR,
    DUMPI_IDENT,
    DUMPI_CONGRUENT,
    DUMPI_SIMILAR,
    DUMPI_UNEQUAL
} dumpi_native_comparisons;

typedef enum dumpi_native_distributions {
    DUMPI_DISTRIBUTION_ERROR,
    DUMPI_DISTRIBUTE_BLOCK,
    DUMPI_DISTRIBUTE_CYCLIC,
    DUMPI_DISTRIBUTE_NONE,
    DUMPI_DISTRIBUTE_DFLT_DARG
} dumpi_native_distributions;

typedef enum dumpi_native_filemode {
    DUMPI_FILEMODE_ERROR,
    DUMPI_MODE_RDONLY,
    DUMPI_MODE_RDWR,
    DUMPI_MODE_WRONLY,
    DUMPI_MODE_CREATE,
    DUMPI_MODE_EXCL,
    DUMPI_MODE_DELETE_ON_CLOSE,
    DUMPI_MODE_UNIQUE_OPEN,
    DUMPI_MODE_SEQUENTIAL,
    DUMPI_MODE_APPEND
} dumpi_native_filemode;

typedef enum dumpi_native_locktypes {
    DUMPI_LOCKTYPE_ERROR,
    DUMPI_LOCK_SHARED,
    DUMPI_LOCK_EXCLUSIVE
} dumpi_native_locktypes;

typedef enum dumpi_native_orderings {
    DUMPI_ORDERING_ERROR,
    DUMPI_ORDER_C,
    DUMPI_ORDER_FORTRAN
} dumpi_native_orderings;

typedef enum dumpi_native_threadlevels {
    DUMPI_THREADLEVEL_ERROR,
    DUMPI_THREAD_SINGLE,
    DUMPI_THREAD_FUNNELED,
    DUMPI_THREAD_SERIALIZED,
    DUMPI_THREAD_MULTIPLE
} dumpi_native_threadlevels;

typedef enum dumpi_native_topologies {
    DUMPI_TOPOLOGY_ERROR,
    DUMPI_GRAPH,
    DUMPI_CART,
    DUMPI_UNDEFINED
} dumpi_native_topologies;

typedef enum dumpi_native_typeclasses {
    DUMPI_TYPECLASS_ERROR,
    DUMPI_TYPECLASS_REAL,
    DUMPI_TYPECLASS_INTEGER,
    DUMPI_TYPECLASS_COMPLEX
} dumpi_native_typeclasses;

typedef enum dumpi_native_whence {
    DUMPI_WHENCE_ERROR,
    DUMPI_SEEK_SET,
    DUMPI_SEEK_CUR,
    DUMPI_SEEK_END
} dumpi_native_whence;

typedef enum dumpi_native_win_assert {
    DUMPI_MODE_ERROR = -1,
    DUMPI_MODE_NONE = 0,
    DUMPI_MODE_NOCHECK = 1,
    DUMPI_MODE_NOSTORE = 2,
    DUMPI_MODE_NOPUT = 4,
    DUMPI_MODE_NOPRECEDE = 8,
    DUMPI_MODE_NOSUCCEED = 16
} dumpi_native_win_assert;

#ifdef __cplusplus
}
#endif

#endif
