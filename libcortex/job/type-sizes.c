#include "job/type-sizes.h"

#include "job/datatypes.h"

const cortex_datatype cx_predefined_types[] = {
    [DUMPI_CHAR] = {1, 1},           [DUMPI_SIGNED_CHAR] = {1, 1},
    [DUMPI_UNSIGNED_CHAR] = {1, 1},  [DUMPI_BYTE] = {1, 1},
    [DUMPI_WCHAR] = {4, 4},          [DUMPI_SHORT] = {2, 2},
    [DUMPI_UNSIGNED_SHORT] = {2, 2}, [DUMPI_INT] = {4, 4},
    [DUMPI_UNSIGNED] = {4, 4},       [DUMPI_LONG] = {8, 8},
    [DUMPI_UNSIGNED_LONG] = {8, 8},  [DUMPI_FLOAT] = {4, 4},
    [DUMPI_DOUBLE] = {8, 8},         [DUMPI_LONG_DOUBLE] = {16, 16},
    [DUMPI_LONG_LONG_INT] = {8, 8},  [DUMPI_UNSIGNED_LONG_LONG] = {8, 8},
    [DUMPI_LONG_LONG] = {8, 8},      [DUMPI_PACKED] = {1, 1},
    [DUMPI_FLOAT_INT] = {8, 8},      [DUMPI_DOUBLE_INT] = {12, 16},
    [DUMPI_LONG_INT] = {12, 16},     [DUMPI_SHORT_INT] = {6, 8},
    [DUMPI_2INT] = {8, 8},           [DUMPI_LONG_DOUBLE_INT] = {20, 32},
};

/* Arithmetic in which CORTEX_UNKNOWN spreads, and stands for what is negative or too large. */

static int64_t times(int64_t a, int64_t b)
{
    return a == 0 || b == 0 ? 0 : cx_fits(a, b) ? a * b : CORTEX_UNKNOWN;
}

static int64_t plus(int64_t a, int64_t b)
{
    return a >= 0 && b >= 0 && a + b <= CX_MOST_BYTES ? a + b : CORTEX_UNKNOWN;
}

static cortex_datatype old_type(cortex_dumpi_profile *profile, dumpi_datatype number)
{
    const cortex_datatype *type = cortex_datatype_find(profile, number);
    return type ? *type : (cortex_datatype){CORTEX_UNKNOWN, CORTEX_UNKNOWN};
}

/* `elements` of the old type, in a span of `span` of them. */
static cortex_datatype spread(cortex_datatype old, int64_t elements, int64_t span)
{
    return (cortex_datatype){times(elements, old.size), times(span, old.extent)};
}

static cortex_datatype strided(cortex_datatype old, int64_t count, int length, int64_t stride_bytes)
{
    cortex_datatype made = spread(old, times(count, length), length);

    made.extent = count == 0 || length == 0 ? 0 : plus(made.extent, times(count - 1, stride_bytes));
    return made;
}

static cortex_datatype vector(cortex_datatype old, const dumpi_type_vector *a)
{
    return strided(old, a->count, a->blocklength, times(llabs(a->stride), old.extent));
}

/* `lengths` may be NULL for blocks of one `length`. The tracer garbles displacements in bytes, so
 * those are passed as NULL, and leave the extent unknown. */
static cortex_datatype indexed(cortex_datatype old, int count, const int *lengths, int length,
                               const int *starts)
{
    int64_t elements = 0, low = INT64_MAX, high = INT64_MIN;

    for (int i = 0; i < count; i++) {
        int64_t block = lengths ? lengths[i] : length;
        elements = plus(elements, block);
        if (starts && block > 0) {
            low = starts[i] < low ? starts[i] : low;
            high = starts[i] + block > high ? starts[i] + block : high;
        }
    }
    return spread(old, elements, low < high ? high - low : elements == 0 ? 0 : CORTEX_UNKNOWN);
}

static cortex_datatype structure(cortex_dumpi_profile *profile, int count, const int *lengths,
                                 const dumpi_datatype *types)
{
    int64_t size = count > 0 && !(lengths && types) ? CORTEX_UNKNOWN : 0;

    for (int i = 0; lengths && types && i < count; i++)
        size = plus(size, times(lengths[i], old_type(profile, types[i]).size));
    return (cortex_datatype){size, CORTEX_UNKNOWN};
}

static int64_t product(const int *factors, int count)
{
    int64_t result = factors ? 1 : CORTEX_UNKNOWN;

    for (int i = 0; factors && i < count; i++)
        result = times(result, factors[i]);
    return result;
}

/* How many of `length` elements a process gets. Each library has its own number for the default
 * block, but all are negative. */
static int64_t share(int64_t length, dumpi_distribution how, int64_t block, int processes,
                     int process)
{
    if (how == DUMPI_DISTRIBUTE_NONE)
        return length;
    if (block <= 0)
        block = how == DUMPI_DISTRIBUTE_CYCLIC || length <= 0
                    ? 1
                    : (length + processes - 1) / processes;
    int64_t round = block * processes, rest = length % round - block * process;
    return length / round * block + (rest < 0 ? 0 : rest < block ? rest : block);
}

static int64_t distributed_elements(const dumpi_type_create_darray *a)
{
    int64_t elements = 1;

    if (!a->gsizes || !a->distribs || !a->dargs || !a->psizes)
        return CORTEX_UNKNOWN;
    /* The process grid is row-major, whatever the order of the array. */
    for (int i = a->ndims - 1, rank = a->rank; i >= 0; rank /= a->psizes[i--]) {
        if (a->psizes[i] <= 0)
            return CORTEX_UNKNOWN;
        elements = times(elements, share(a->gsizes[i], a->distribs[i], a->dargs[i], a->psizes[i],
                                         rank % a->psizes[i]));
    }
    return elements;
}

/* Every constructor but the two for structs has members named oldtype and newtype. */
#define DERIVE(number, type, result)                         \
    case number: {                                           \
        const type *a = call->arguments;                     \
        cortex_datatype old = old_type(profile, a->oldtype); \
        *made = result;                                      \
        return a->newtype;                                   \
    }

dumpi_datatype cx_construct_type(cortex_dumpi_profile *profile, const struct cx_call *call,
                                 cortex_datatype *made)
{
    const dumpi_type_struct *first = call->arguments;
    const dumpi_type_create_struct *second = call->arguments;

    switch (call->function) {
        DERIVE(DUMPI_Type_dup, dumpi_type_dup, old)
        DERIVE(DUMPI_Type_contiguous, dumpi_type_contiguous, spread(old, a->count, a->count))
        DERIVE(DUMPI_Type_vector, dumpi_type_vector, vector(old, a))
        DERIVE(DUMPI_Type_hvector, dumpi_type_hvector,
               strided(old, a->count, a->blocklength, llabs(a->stride)))
        DERIVE(DUMPI_Type_create_hvector, dumpi_type_create_hvector,
               strided(old, a->count, a->blocklength, llabs(a->stride)))
        DERIVE(DUMPI_Type_indexed, dumpi_type_indexed,
               indexed(old, a->count, a->lengths, CORTEX_UNKNOWN, a->indices))
        DERIVE(DUMPI_Type_hindexed, dumpi_type_hindexed,
               indexed(old, a->count, a->lengths, CORTEX_UNKNOWN, nullptr))
        DERIVE(DUMPI_Type_create_hindexed, dumpi_type_create_hindexed,
               indexed(old, a->count, a->blocklengths, CORTEX_UNKNOWN, nullptr))
        DERIVE(
            DUMPI_Type_create_indexed_block, dumpi_type_create_indexed_block,
            indexed(old, a->displacments ? a->count : 0, nullptr, a->blocklength, a->displacments))
        DERIVE(DUMPI_Type_create_resized, dumpi_type_create_resized,
               ((cortex_datatype){old.size, times(a->extent, 1)}))
        DERIVE(DUMPI_Type_create_subarray, dumpi_type_create_subarray,
               spread(old, product(a->subsizes, a->ndims), product(a->sizes, a->ndims)))
        DERIVE(DUMPI_Type_create_darray, dumpi_type_create_darray,
               spread(old, distributed_elements(a), product(a->gsizes, a->ndims)))
    case DUMPI_Type_struct:
        *made = structure(profile, first->count, first->lengths, first->oldtypes);
        return first->newtype;
    case DUMPI_Type_create_struct:
        *made = structure(profile, second->count, second->blocklengths, second->oldtypes);
        return second->newtype;
    default:
        return DUMPI_DATATYPE_NULL;
    }
}
