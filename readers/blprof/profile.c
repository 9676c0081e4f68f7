/* The profile of a folder: its call trace if it has one, and else its base profile. */
#include "stream/profile.h"

#include "readers/blprof/records.h"

static void define_run(const struct cx_bl_folder *folder, struct cx_profile *profile,
                       struct cx_bl_span span)
{
    cx_define_attribute(profile, "precision", folder->real_size == 8 ? "double" : "single");
    for (size_t i = 0; i < folder->attributes.count; i += 2)
        cx_define_attribute(profile, folder->attributes.items[i], folder->attributes.items[i + 1]);
    for (int rank = span.first; rank < span.first + span.count; rank++) {
        char name[32];
        snprintf(name, sizeof name, "rank %d", rank);
        cx_define_location(profile, (cortex_location){.rank = rank,
                                                      .thread = CORTEX_NONE,
                                                      .name = name,
                                                      .host = folder->ranks[rank].host});
    }
}

/* The nodes are the functions, in the order of the records. */
static void deliver_base_values(const struct cx_bl_folder *folder, struct cx_profile *profile,
                                int rank, int location, enum cx_bl_kind kind, int metric)
{
    struct cx_bl_cursor cursor = cx_bl_start(folder, rank, kind);
    const uint8_t *record;

    for (size_t node = 0; node < folder->base_functions.count && (record = cx_bl_next(&cursor));
         node++) {
        cortex_word value;
        if (kind == CX_BL_COUNTS)
            value.integer = cx_bl_long(record);
        else if (!cx_bl_time(&cursor, record, &value.integer))
            break;
        cx_deliver_value(profile, metric, (int)node, location, value);
    }
    if (cx_bl_finish(&cursor))
        cx_profile_fail(profile, cursor.error);
}

/* It has no call paths, so each function is a root, with its exclusive time. */
static void deliver_base(const struct cx_bl_folder *folder, struct cx_profile *profile,
                         struct cx_bl_span span, int time)
{
    for (size_t i = 0; i < folder->base_functions.count; i++) {
        int region = cx_region_named(profile, folder->base_functions.items[i]);
        cx_define_node(profile, (cortex_node){.parent = CORTEX_NONE,
                                              .region = region,
                                              .number = (int64_t)i,
                                              .line = CORTEX_NONE});
    }
    for (int location = 0; location < span.count; location++) {
        if (!cx_is_selected(profile, location))
            continue;
        deliver_base_values(folder, profile, span.first + location, location, CX_BL_TIMES, time);
        deliver_base_values(folder, profile, span.first + location, location, CX_BL_COUNTS,
                            time + 1);
    }
}

static void read_span(struct cx_bl_folder *folder, struct cx_profile *profile,
                      struct cx_bl_span span)
{
    define_run(folder, profile, span);
    int time = cx_measure_visits(profile);
    if (profile->callbacks->on_range)
        cx_bl_deliver_regions(folder, profile, span);
    if (folder->has[CX_BL_TRACE])
        cx_bl_deliver_calls(folder, profile, span);
    else
        deliver_base(folder, profile, span, time);
}

void cx_bl_read_profile(struct cx_run *run, struct cx_profile *profile)
{
    read_span((struct cx_bl_folder *)run, profile, (struct cx_bl_span){0, run->size, false});
}

void cx_bl_read_rank_profile(struct cx_run *run, struct cx_profile *profile, int rank)
{
    read_span((struct cx_bl_folder *)run, profile, (struct cx_bl_span){rank, 1, true});
}
