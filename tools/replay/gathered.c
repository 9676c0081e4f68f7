#include "tools/replay/gathered.h"

#include "tools/common/command.h"

/* The buffer is always the end of the text. */
static void grow(struct output *out)
{
    struct gathered *gathered = (struct gathered *)out;

    gathered->size += (size_t)(out->at - out->buffer);
    gathered->text =
        reach(gathered->text, &gathered->room, gathered->size + OUTPUT_BUFFER + OUTPUT_ROOM, 1);
    out->at = out->buffer = gathered->text + gathered->size;
}

struct output *gather_output(struct gathered *gathered)
{
    *gathered = (struct gathered){.room = OUTPUT_BUFFER + OUTPUT_ROOM};
    gathered->text = allocate(gathered->room, 1);
    divert_output(&gathered->out, gathered->text, grow);
    return &gathered->out;
}

cortex_parcel end_gathering(struct gathered *gathered)
{
    return (cortex_parcel){gathered->text, (size_t)(gathered->out.at - gathered->text)};
}
