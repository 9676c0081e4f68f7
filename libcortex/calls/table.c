/* The call table at run time, and the callback structs that follow it. */
#include <cortex/calls.h>
#include <dumpi/libundumpi/libundumpi.h>

const cortex_call_info cortex_calls[] = {
#include "calls/descriptions.inc"
};

const char *dumpi_function_label(dumpi_function function)
{
    if (function == DUMPI_Pcontrol)
        return "MPI_Pcontrol";
    if (function == DUMPI_ALL_FUNCTIONS)
        return "MPI_ALL_FUNCTIONS";
    return (unsigned)function < DUMPI_END_OF_STREAM ? cortex_calls[function].name : "(no call)";
}

const void *cortex_field_elements(const cortex_field *field, const void *prm, int *count)
{
    const char *arguments = prm;
    const void *elements = arguments + field->offset;

    *count = 1;
    if (field->shape == CORTEX_SHAPE_VALUE)
        return elements;
    memcpy(&elements, elements, sizeof elements);
    if (elements && field->shape == CORTEX_SHAPE_LIST)
        for (*count = 0; ((char *const *)elements)[*count];)
            ++*count;
    else if (field->shape != CORTEX_SHAPE_OPTIONAL)
        memcpy(count, arguments + field->length_offset, sizeof *count);
    if (!elements || *count < 0)
        *count = 0;
    return elements;
}

void libundumpi_clear_callbacks(libundumpi_callbacks *callbacks)
{
    *callbacks = (libundumpi_callbacks){};
}

void libundumpi_populate_callbacks(const libundumpi_callbacks *callbacks, libundumpi_cbpair *pairs)
{
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        const cortex_call_info *info = &cortex_calls[function];
        pairs[function] = (libundumpi_cbpair){};
        if (callbacks && info->name)
            memcpy(&pairs[function].callout, (const char *)callbacks + info->callback_offset,
                   sizeof pairs->callout);
    }
}
