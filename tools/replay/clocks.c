#include "tools/replay/clocks.h"

#include "tools/common/command.h"
#include "tools/replay/crew.h"

#include <search.h>

/* Where the timeline has that moment. What comes before is room for ranks that left sooner. */
enum { LEAD = 1000000000 };

/* The name of its host follows. */
struct beginning {
    int64_t rank, start;
};

static void note_beginning(struct replay *replay, const struct call *call)
{
    cortex_dumpi_profile *profile = replay->profile;

    if (call->kind != START)
        return;
    char *host = cortex_host_of(profile);
    write_bytes(replay->out, &(struct beginning){replay->rank, replay->start},
                sizeof(struct beginning));
    write_string(replay->out, host ? host : "");
    free(host);
    profile->active = 0;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void keep(void *)
{
}

int64_t *set_clocks(const struct replay *model, const struct diet *diet, bool *whole)
{
    static const struct writer writer = {.only_peeks = true, .call = note_beginning};
    struct diet all = whole_diet(diet->translation);
    size_t room = 0;
    int64_t *offsets =
        reach(nullptr, &room, (size_t)cortex_world_size(model->source), sizeof(int64_t));
    cortex_parcel notes;
    void *hosts = nullptr;

    for (size_t rank = 0; rank < room; rank++)
        offsets[rank] = LEAD;
    *whole = take_notes(&writer, model, &all, &notes);
    for (cortex_parcel rest = notes; rest.size > 0;) {
        struct beginning own, first;
        read_bytes(&rest, &own, sizeof own);
        const char *name = read_string(&rest),
                   **host = *name ? tsearch(name, &hosts, by_name) : &name;
        if (!host)
            run_out_of_memory();
        memcpy(&first, *host - sizeof first, sizeof first);
        offsets = reach(offsets, &room, (size_t)own.rank, sizeof *offsets);
        offsets[own.rank] = LEAD - first.start;
    }
    tdestroy(hosts, keep);
    free((void *)notes.data);
    return offsets;
}
