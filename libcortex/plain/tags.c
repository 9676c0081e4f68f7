#include "plain/tags.h"

#include "stream/errors.h"

enum { TAGS_WATCHED = 1 << 16 };

struct large_tag {
    struct cx_entry entry;
    int folded;
    int tag;
};

/* Two tags that fold into one only matter if their messages overtake each other, but say so. */
static void watch(struct cx_handle *handle, int folded, int tag)
{
    struct cx_table *table = &handle->plain.large_tags;

    if (table->count == TAGS_WATCHED)
        cx_table_clear(table, free);
    struct large_tag *seen = cx_table_obtain(table, &folded, sizeof folded, sizeof *seen);
    if (!seen) {
        cx_out_of_memory(handle);
        return;
    }
    if (seen->tag && seen->tag != tag)
        cortex_notice(&handle->public,
                      "tags %d and %d of one communicator both become %d in the plain stream",
                      seen->tag, tag, folded);
    seen->tag = tag;
}

int cx_unusual_tag(struct cx_handle *handle, int context, int tag)
{
    if (context != CX_WORLD_CONTEXT) {
        int folded =
            CX_FIRST_TAG + context * CX_TAGS_PER_CONTEXT + CX_EXACT_TAGS + tag % CX_FOLDED_TAGS;
        watch(handle, folded, tag);
        return folded;
    }
    int offset = tag - CX_FIRST_TAG;
    int owner = offset / CX_TAGS_PER_CONTEXT;
    /* A translated trace is full of such tags, and has nothing that they could clash with. */
    if (offset >= CX_TAGS_PER_CONTEXT - CX_COLLECTIVE_TAGS && owner < CX_CONTEXTS &&
        (!handle->plain.only_messages || owner == CX_SELF_CONTEXT))
        cortex_notice(&handle->public,
                      "tag %d on the world lies among those that stand for other communicators",
                      tag);
    return tag;
}
