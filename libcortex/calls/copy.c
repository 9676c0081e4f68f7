#include "calls/copy.h"

#include <string.h>

/* Each function here replaces the pointer at `slot` with one to a copy. */

static bool copy_bytes(struct cx_arena *arena, void *slot, size_t size)
{
    void *data;

    memcpy(&data, slot, sizeof data);
    if (!data)
        return true;
    data = cx_arena_copy(arena, data, size);
    memcpy(slot, &data, sizeof data);
    return data != nullptr;
}

static bool copy_string(struct cx_arena *arena, char **slot)
{
    return !*slot || copy_bytes(arena, slot, strlen(*slot) + 1);
}

static bool copy_list(struct cx_arena *arena, char ***slot)
{
    size_t count = 0;

    while (*slot && (*slot)[count])
        count++;
    bool copied = copy_bytes(arena, slot, (count + 1) * sizeof **slot);
    for (size_t i = 0; copied && i < count; i++)
        copied = copy_string(arena, &(*slot)[i]);
    return copied;
}

static bool copy_field(struct cx_arena *arena, const cortex_field *field, char *arguments)
{
    void *slot = arguments + field->offset;
    int count;

    if (field->shape == CORTEX_SHAPE_VALUE)
        return copy_string(arena, slot);
    if (field->shape == CORTEX_SHAPE_LIST)
        return copy_list(arena, slot);

    cortex_field_elements(field, arguments, &count);
    bool copied = copy_bytes(arena, slot, (size_t)count * field->element_size);
    if (field->type != CORTEX_TYPE_STRING && field->type != CORTEX_TYPE_RANGE)
        return copied;
    for (int i = 0; copied && i < count; i++) {
        if (field->type == CORTEX_TYPE_RANGE)
            copied = copy_bytes(arena, *(int ***)slot + i, 3 * sizeof(int));
        else if (field->shape == CORTEX_SHAPE_LISTS)
            copied = copy_list(arena, *(char ****)slot + i);
        else
            copied = copy_string(arena, *(char ***)slot + i);
    }
    return copied;
}

bool cx_copy_pointees(struct cx_arena *arena, const cortex_call_info *info, void *arguments)
{
    for (const cortex_field *field = info->fields; field < info->fields + info->field_count;
         field++)
        if ((field->shape != CORTEX_SHAPE_VALUE || field->type == CORTEX_TYPE_STRING) &&
            !copy_field(arena, field, arguments))
            return false;
    return true;
}
