/* A .hpctrace file: the times at which nodes of a profile were sampled. */
#include "readers/hpcrun/reading.h"

#include <inttypes.h>
#include <stdckdint.h>

enum { HAS_METRIC = 1, HAS_DISTANCE = 2, DISTANCE_BITS = 10, PLAIN_RECORD = 12 };

struct records {
    const uint8_t *first;
    size_t count, size;
    uint64_t time_mask;
};

static struct records take_records(struct cx_hpcrun_cursor *in)
{
    const uint8_t *header = take(in, CX_HPCRUN_MAGIC_SIZE + strlen("01.00b"), 1);
    uint64_t flags = 0;

    if (header && memcmp(header, CX_HPCTRACE_MAGIC "01.01b", (size_t)(in->at - header)) == 0)
        flags = take_number(in, 8);
    else if (header && memcmp(header, CX_HPCTRACE_MAGIC "01.00b", (size_t)(in->at - header)) != 0)
        refuse(in, "this is not an hpcrun trace of version 01.00 or 01.01");
    if (in->fault)
        return (struct records){};

    struct records records = {.size = PLAIN_RECORD + (flags & HAS_METRIC ? 4 : 0),
                              .time_mask =
                                  UINT64_MAX >> (flags & HAS_DISTANCE ? DISTANCE_BITS : 0)};
    in->part = "a record";
    records.count = room_for(in, records.size);
    records.first = in->at;
    in->at += records.count * records.size;
    if (room_for(in, 1))
        refuse(in, "it is cut short");
    return records;
}

static uint64_t time_of(const struct records *records, size_t index)
{
    return big64(records->first + index * records->size) & records->time_mask;
}

static int by_time(const void *a, const void *b, void *records)
{
    size_t left = *(const size_t *)a, right = *(const size_t *)b;
    uint64_t early = time_of(records, left), late = time_of(records, right);

    return early != late ? (early > late) - (early < late) : (left > right) - (left < right);
}

/* GPU streams may be out of order. Gives NULL if the records need no sorting. */
static size_t *sorted_order(struct cx_profile *profile, struct records *records)
{
    size_t sorted = 1;

    while (sorted < records->count && time_of(records, sorted - 1) <= time_of(records, sorted))
        sorted++;
    if (sorted >= records->count)
        return nullptr;
    size_t *order = calloc(records->count, sizeof *order);
    if (!order) {
        cx_profile_out_of_memory(profile);
        return nullptr;
    }
    for (size_t i = 0; i < records->count; i++)
        order[i] = i;
    qsort_r(order, records->count, sizeof *order, by_time, records);
    return order;
}

/* Without a profile, only the number of a call path is known. */
static int numbered_node(struct cx_profile *profile, uint32_t id)
{
    char name[32];

    snprintf(name, sizeof name, "<call path %" PRIu32 ">", id);
    return cx_child(profile, CX_HPCRUN_ROOT, cx_region_named(profile, name));
}

char *cx_hpcrun_deliver_trace(struct cx_hpcrun_reading *reading, const char *path, int version)
{
    struct cx_profile *profile = reading->profile;
    struct cx_hpcrun_file *file = &reading->outline->file;
    struct cx_hpcrun_cursor *in = &file->in;
    char *error = cx_hpcrun_load(file, path);

    if (error)
        return error;
    struct records records = take_records(in);
    size_t *order = sorted_order(profile, &records);

    for (size_t i = 0; i < records.count && cx_goes_on(profile); i++) {
        size_t index = order ? order[i] : i;
        const uint8_t *record = records.first + index * records.size;
        uint64_t time = time_of(&records, index);
        bool microseconds = version ? version == 2 : time <= INT64_MAX / 1000;
        int64_t nanoseconds;

        if (ckd_mul(&nanoseconds, time, microseconds ? 1000 : 1)) {
            in->at = record;
            in->fault = "its time is out of range";
            break;
        }
        uint32_t id = big32(record + 8);
        int node = version ? cx_hpcrun_sampled_node(reading, id) : numbered_node(profile, id);
        reading->strays += node == CORTEX_NONE;
        cx_sample(profile, reading->location, node == CORTEX_NONE ? CX_HPCRUN_ROOT : node,
                  nanoseconds);
    }
    free(order);
    return cx_hpcrun_fault(file);
}
