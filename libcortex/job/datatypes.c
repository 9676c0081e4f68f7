#include "job/datatypes.h"

#include "job/type-sizes.h"
#include "stream/errors.h"
#include "stream/handle.h"

#include <inttypes.h>

static bool is_predefined(dumpi_datatype number)
{
    return number >= 0 && number < DUMPI_FIRST_USER_DATATYPE;
}

/* The file's table is all there is for types without a constructor, such as Fortran's. A
 * constructor replaces its entry. */
static bool load_sizes(struct cx_handle *handle)
{
    struct cx_datatypes *types = &handle->datatypes;
    dumpi_sizeof table = {};

    if (handle->file && !handle->file->methods->type_sizes(handle->file, &table))
        table.count = 0;
    int count = table.count > DUMPI_FIRST_USER_DATATYPE ? table.count : DUMPI_FIRST_USER_DATATYPE;
    bool room = CX_REACH(types->by_number, (size_t)count);
    for (int number = DUMPI_CHAR; room && number < count; number++) {
        struct cx_datatype *type = &types->by_number.items[number];
        int size = number < table.count ? table.size[number] : 0;
        type->live = number < DUMPI_FIRST_USER_DATATYPE;
        if (type->live)
            type->public = cx_predefined_types[number];
        if (size > 0 && size != type->public.size)
            *type = (struct cx_datatype){.public = {size, size}, .live = true};
    }
    free(table.size);
    return room;
}

static struct cx_datatype *entry(struct cx_handle *handle, dumpi_datatype number)
{
    struct cx_datatypes *types = &handle->datatypes;

    if ((types->by_number.count > 0 || load_sizes(handle)) &&
        CX_REACH(types->by_number, (uint16_t)number))
        return &types->by_number.items[(uint16_t)number];
    cx_out_of_memory(handle);
    return nullptr;
}

static void define(struct cx_handle *handle, dumpi_datatype number, cortex_datatype facts)
{
    struct cx_datatype *type = is_predefined(number) ? nullptr : entry(handle, number);

    if (type)
        *type = (struct cx_datatype){.public = facts, .live = true};
}

static void release(struct cx_handle *handle, dumpi_datatype number, int64_t index)
{
    struct cx_datatype *type = is_predefined(number) ? nullptr : entry(handle, number);

    if (type && type->live && type->copies-- == 0) {
        type->live = false;
        type->freed_at = index + 1;
    }
}

static void hand_out(struct cx_handle *handle, const dumpi_datatype *numbers, int count)
{
    for (int i = 0; numbers && i < count; i++) {
        struct cx_datatype *type = entry(handle, numbers[i]);
        if (type && type->copies < INT32_MAX)
            type->copies++;
    }
}

/* What MPI told the program about a type fills the gaps. */
static void tell(struct cx_handle *handle, dumpi_datatype number, int size, int extent)
{
    struct cx_datatype *type = is_predefined(number) ? nullptr : entry(handle, number);

    if (!type)
        return;
    if (!type->live)
        define(handle, number, (cortex_datatype){CORTEX_UNKNOWN, CORTEX_UNKNOWN});
    if (size >= 0)
        type->public.size = size;
    if (extent >= 0 && type->public.extent == CORTEX_UNKNOWN)
        type->public.extent = extent;
}

static void set_operation(struct cx_handle *handle, dumpi_op number, enum cx_operation kind)
{
    struct cx_datatypes *types = &handle->datatypes;

    if (CX_REACH(types->operations, (uint8_t)number))
        types->operations.items[(uint8_t)number] = (uint8_t)kind;
    else
        cx_out_of_memory(handle);
}

void cx_track_datatype(struct cx_handle *handle, const struct cx_call *call)
{
    const cortex_arguments *a = call->arguments;
    cortex_datatype made = {};

    switch (call->function) {
    case DUMPI_Op_create:
        set_operation(handle, a->as_op_create.op,
                      a->as_op_create.commute ? CX_OP_COMMUTATIVE : CX_OP_NOT_COMMUTATIVE);
        break;
    case DUMPI_Op_free:
        set_operation(handle, a->as_op_free.op, CX_OP_UNSEEN);
        break;
    case DUMPI_Type_free:
        release(handle, a->as_type_free.datatype, call->index);
        break;
    case DUMPI_Type_get_contents:
        hand_out(handle, a->as_type_get_contents.arrdatatypes,
                 a->as_type_get_contents.numdatatypes);
        break;
    case DUMPI_File_get_view:
        hand_out(handle, &a->as_file_get_view.hosttype, 1);
        hand_out(handle, &a->as_file_get_view.filetype, 1);
        break;
    case DUMPI_Type_size:
        tell(handle, a->as_type_size.datatype, a->as_type_size.size, CORTEX_UNKNOWN);
        break;
    case DUMPI_Type_match_size:
        tell(handle, a->as_type_match_size.datatype, a->as_type_match_size.size,
             a->as_type_match_size.size);
        break;
    case DUMPI_Type_extent:
        tell(handle, a->as_type_extent.datatype, CORTEX_UNKNOWN, a->as_type_extent.extent);
        break;
    case DUMPI_Type_get_extent:
        tell(handle, a->as_type_get_extent.datatype, CORTEX_UNKNOWN, a->as_type_get_extent.extent);
        break;
    default: {
        dumpi_datatype number = cx_construct_type(&handle->public, call, &made);
        define(handle, number, made);
    }
    }
}

struct cortex_datatype *cortex_datatype_find(cortex_dumpi_profile *profile, dumpi_datatype type)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (!handle)
        return nullptr;
    if (type >= CX_LARGE_RECV && handle->origin.large[CX_LARGE_SEND - type].size > 0)
        return &handle->origin.large[CX_LARGE_SEND - type];
    struct cx_datatype *found = entry(handle, type);
    bool being_freed = found && found->freed_at > 0 && found->freed_at == handle->call->index + 1;
    return found && (found->live || being_freed) ? &found->public : nullptr;
}

int64_t cx_look_up_size(struct cx_handle *handle, dumpi_datatype type)
{
    const cortex_datatype *found = cortex_datatype_find(&handle->public, type);
    return found ? found->size : CORTEX_UNKNOWN;
}

int cortex_datatype_get_size(cortex_dumpi_profile *profile, dumpi_datatype type)
{
    struct cx_handle *handle = cx_handle_of(profile);
    int64_t size = handle ? cx_size_of(handle, &handle->datatypes, type) : CORTEX_UNKNOWN;
    return size <= INT32_MAX ? (int)size : -1;
}

static int add(cortex_dumpi_profile *profile, dumpi_datatype number, cortex_datatype facts)
{
    if (!profile || is_predefined(number) || cortex_datatype_find(profile, number))
        return -1;
    define(cx_handle_of(profile), number, facts);
    return cortex_error(profile) ? -1 : 0;
}

int cortex_datatype_add(cortex_dumpi_profile *profile, dumpi_datatype type, int size)
{
    return size < 0 ? -1 : add(profile, type, (cortex_datatype){size, size});
}

int cortex_datatype_dup(cortex_dumpi_profile *profile, dumpi_datatype type, dumpi_datatype copy)
{
    const cortex_datatype *found = cortex_datatype_find(profile, type);
    return found ? add(profile, copy, *found) : -1;
}

void cortex_datatype_delete(cortex_dumpi_profile *profile, dumpi_datatype type)
{
    struct cx_datatype *found =
        profile && !is_predefined(type) ? entry(cx_handle_of(profile), type) : nullptr;

    if (found)
        *found = (struct cx_datatype){};
}

void cortex_datatype_delete_all(cortex_dumpi_profile *profile)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (!handle || !entry(handle, DUMPI_BYTE))
        return;
    for (size_t number = DUMPI_FIRST_USER_DATATYPE; number < handle->datatypes.by_number.count;
         number++)
        handle->datatypes.by_number.items[number] = (struct cx_datatype){};
}

void cx_report_misfit(struct cx_handle *handle, int64_t count, int64_t size, dumpi_datatype type)
{
    if (count == CORTEX_UNKNOWN)
        cx_cannot_tell(handle, "its count is not recorded here, and no other rank's file that was "
                               "opened tells it");
    else if (count < 0)
        cx_cannot_tell(handle, "the count %" PRId64 " is negative", count);
    else if (size < 0)
        cx_cannot_tell(handle,
                       "the size of datatype %d is not known: no record shows how it was made, "
                       "and the table at the end of the file does not help",
                       type);
    else
        cx_cannot_tell(handle,
                       "%" PRId64 " elements of %" PRId64 " bytes exceed the limit of 1 TiB", count,
                       size);
}

void cx_datatypes_free(struct cx_datatypes *types)
{
    free(types->by_number.items);
    free(types->operations.items);
    *types = (struct cx_datatypes){};
}
