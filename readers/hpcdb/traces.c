/* The samples in trace.db: for each thread, an array of (time, context id). */
#include "readers/hpcdb/reading.h"

#include <inttypes.h>

enum { TRACE_SIZE = 24, SAMPLE_SIZE = 12, SAMPLES_AT_ONCE = 8192 };

static void deliver_batch(struct cx_hpcdb_reading *reading, int location, uint64_t start,
                          uint64_t count)
{
    struct cx_hpcdb_file *file = &reading->traces;
    const uint8_t *samples = cx_hpcdb_load(file, start, count, SAMPLE_SIZE, "a trace");

    for (uint64_t at = 0; samples && at < count * SAMPLE_SIZE && cx_goes_on(reading->profile);
         at += SAMPLE_SIZE) {
        uint64_t time = U64(samples + at);
        uint32_t context = U32(samples + at + 8);
        int node = cx_hpcdb_node(reading, context);
        if (node == CORTEX_NONE)
            cx_hpcdb_fail(file, start + at, "meta.db has no context %" PRIu32, context);
        else if (time > INT64_MAX)
            cx_hpcdb_fail(file, start + at, "a sample's time is out of range");
        else
            cx_sample(reading->profile, location, node, (int64_t)time);
    }
    cx_arena_reset(&file->loaded);
}

static void deliver_trace(struct cx_hpcdb_reading *reading, uint64_t offset)
{
    struct cx_hpcdb_file *file = &reading->traces;
    const uint8_t *trace = cx_hpcdb_load(file, offset, 1, TRACE_SIZE, "the list of traces");

    if (!trace)
        return;
    uint32_t index = U32(trace);
    uint64_t start = U64(trace + 8), end = U64(trace + 16);
    int location =
        index < reading->locations.count ? reading->locations.items[index] - 1 : CORTEX_NONE;
    if (location == CORTEX_NONE)
        cx_hpcdb_fail(file, offset, "profile.db has no thread for profile %" PRIu32, index);
    else if (end < start || (end - start) % SAMPLE_SIZE != 0)
        cx_hpcdb_fail(file, offset, "a trace does not end after a whole number of samples");

    while (start < end && cx_is_selected(reading->profile, location)) {
        uint64_t count = (end - start) / SAMPLE_SIZE;
        count = count < SAMPLES_AT_ONCE ? count : SAMPLES_AT_ONCE;
        deliver_batch(reading, location, start, count);
        start += count * SAMPLE_SIZE;
    }
}

bool cx_hpcdb_deliver_samples(struct cx_hpcdb_reading *reading)
{
    const uint8_t *header = cx_hpcdb_section(&reading->traces, 0, 13, "the list of traces");

    if (!header)
        return false;
    struct cx_hpcdb_array traces = {U64(header), U32(header + 8), header[12]};
    cx_hpcdb_check(&reading->traces, traces, TRACE_SIZE, "the list of traces");
    for (uint64_t i = 0; i < traces.count && cx_goes_on(reading->profile); i++)
        deliver_trace(reading, cx_hpcdb_item(traces, i));
    return cx_goes_on(reading->profile);
}
