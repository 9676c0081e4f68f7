/* Decoding the body of a rank file.
 *
 * A record has no length, so it is decoded straight from the buffer and its end is checked
 * afterwards. If it ran over, the buffer is filled and the record is decoded again. */
#include "readers/dumpi/arrays.h"
#include "support/text.h"

#include <inttypes.h>

enum {
    LONGEST_RECORD = 256 << 20,
    FUNCTION_AND_MASK = 3,
    THREAD_SIZE = 2,
    TIME_SIZE = 12,
    FULL_PREFIX = CX_HAS_THREAD | CX_HAS_CPU | CX_HAS_WALL,
    NO_SECOND = 1 << 16,

    /* A record is written when its call returns, so stops rise. Threads, and a clock that is set,
     * can take them back by up to this many seconds; anything more is a wrap. */
    LONGEST_STEP_BACK = 4096
};

/* Seconds as they lie in the file, which is enough to see that they have not changed. */
static inline uint32_t raw_seconds(const uint8_t *at)
{
    uint16_t raw;
    memcpy(&raw, at, sizeof raw);
    return raw;
}

/* Those of eight bytes for which `wanted` has 0xff. */
static inline uint64_t raw_bytes(const uint8_t *at, const char wanted[static 8])
{
    uint64_t raw, kept;
    memcpy(&raw, at, sizeof raw);
    memcpy(&kept, wanted, sizeof kept);
    return raw & kept;
}

static int32_t step(uint16_t from, uint16_t to)
{
    return (uint16_t)(to - from + LONGEST_STEP_BACK) - LONGEST_STEP_BACK;
}

[[gnu::cold, gnu::noinline]] static void change_second(const dumpi_profile *in, const uint8_t *at,
                                                       struct cx_dumpi_clock *clock,
                                                       dumpi_time *time)
{
    uint16_t start = (uint16_t)cx_i16(at), stop = (uint16_t)cx_i16(at + 6);
    int64_t stopped = clock->elapsed + step((uint16_t)clock->elapsed, stop);
    int64_t started = stopped - step(start, stop);

    while (started < 0 || stopped < 0) {
        started += 1 << 16;
        stopped += 1 << 16;
    }
    clock->elapsed = stopped;
    clock->current = start == stop ? raw_seconds(at) : NO_SECOND;
    time->start.sec = (int32_t)(clock->bias + (in->keep_stored_times ? start : started));
    time->stop.sec = (int32_t)(clock->bias + (in->keep_stored_times ? stop : stopped));
}

static inline void take_nanoseconds(const uint8_t *at, dumpi_time *time)
{
    time->start.nsec = cx_i32(at + 2);
    time->stop.nsec = cx_i32(at + 8);
}

static inline void take_time(const dumpi_profile *in, const uint8_t *at,
                             struct cx_dumpi_clock *clock, dumpi_time *time)
{
    if (!CX_USUALLY(raw_seconds(at) == clock->current && raw_seconds(at + 6) == clock->current))
        change_second(in, at, clock, time);
    take_nanoseconds(at, time);
}

/* How long the part before the counters and arguments is. */
static inline unsigned prefix_size(unsigned mask)
{
    return FUNCTION_AND_MASK + (mask & CX_HAS_THREAD ? THREAD_SIZE : 0) +
           (mask & CX_HAS_CPU ? TIME_SIZE : 0) + (mask & CX_HAS_WALL ? TIME_SIZE : 0);
}

/* Nearly all records of a file have the same mask. */
[[gnu::cold, gnu::noinline]] static void change_mask(dumpi_profile *in, unsigned mask)
{
    in->mask = mask;
    in->prefix_size = prefix_size(mask);
    in->cpu = in->wall = (dumpi_time){};
    in->cpu_clock.current = in->wall_clock.current = NO_SECOND;
    in->call.thread = 0;
    in->call.perf = &cx_no_counters;
    in->setting = CX_NO_SETTING;
}

/* Of a record with the full prefix. */
static inline struct cx_dumpi_setting setting_of(const uint8_t *record)
{
    const uint8_t *cpu = record + prefix_size(CX_HAS_THREAD), *wall = cpu + TIME_SIZE;

    return (struct cx_dumpi_setting){raw_bytes(record + 2, "\xff\xff\xff\xff\xff\0\0\0"),
                                     raw_bytes(cpu + 6, "\xff\xff\0\0\0\0\xff\xff"),
                                     raw_seconds(wall + 6)};
}

static inline bool has_last_setting(const dumpi_profile *in, const uint8_t *record)
{
    struct cx_dumpi_setting own = setting_of(record);

    return own.first == in->setting.first && own.middle == in->setting.middle &&
           own.last == in->setting.last;
}

/* Gives where the arguments begin, or NULL. To take a prefix twice does no harm. */
CX_INLINE const uint8_t *take_prefix(dumpi_profile *in, const uint8_t *record, unsigned function)
{
    unsigned mask = record[2];

    if (CX_SELDOM(mask != in->mask))
        change_mask(in, mask);
    const uint8_t *end = record + in->prefix_size;
    if (CX_SELDOM(end > in->input.end || (in->finalized && function == 0)))
        return nullptr;
    if (mask & CX_HAS_THREAD)
        in->call.thread = (uint16_t)cx_i16(record + FUNCTION_AND_MASK);
    if (mask & CX_HAS_CPU)
        take_time(in, record + prefix_size(mask & CX_HAS_THREAD), &in->cpu_clock, &in->cpu);
    if (mask & CX_HAS_WALL)
        take_time(in, end - TIME_SIZE, &in->wall_clock, &in->wall);
    if (mask & CX_HAS_COUNTERS)
        return cx_take_counters(in, end);
    if ((mask & FULL_PREFIX) == FULL_PREFIX && !in->finalized)
        in->setting = setting_of(record);
    return end;
}

/* The same for a record that has the setting of the last. */
CX_INLINE const uint8_t *take_usual_prefix(dumpi_profile *in, const uint8_t *record)
{
    const uint8_t *cpu = record + prefix_size(CX_HAS_THREAD), *wall = cpu + TIME_SIZE;

    take_nanoseconds(cpu, &in->cpu);
    take_nanoseconds(wall, &in->wall);
    return wall + TIME_SIZE;
}

CX_INLINE const uint8_t *take_arguments(dumpi_profile *in, const uint8_t *at, unsigned function)
{
    cortex_arguments *out = &in->arguments;

    switch (function) {
#include "readers/dumpi/decode.inc"
    default:
        return in->input.end + 1;
    }
    return at;
}

static bool stop(dumpi_profile *in, char *error)
{
    in->ended = true;
    in->reader.error = error;
    cx_input_select(&in->input, in->input.limit, in->input.limit);
    return false;
}

static bool stop_damaged(dumpi_profile *in, const char *how)
{
    return stop(in, cx_text("%s: call %" PRId64 ", at byte %" PRId64 ", cannot be read: %s",
                            in->path, in->call.index + 1, cx_input_offset(&in->input), how));
}

/* The body has ended where a record could have begun, or else inside one. */
static bool stop_at_end(dumpi_profile *in, bool cleanly)
{
    if (in->input.size == 0)
        return stop(
            in,
            cx_text(
                "%s: the file is empty; its rank was probably killed before the tracer wrote it",
                in->path));
    if (!in->indexed)
        return stop(in, cx_text("%s: the file is cut short after %" PRId64
                                " whole records; its rank was "
                                "probably killed, or the copy is incomplete",
                                in->path, in->call.index + 1));
    if (!cleanly)
        return stop_damaged(in, "it reaches past the end of the records");
    return stop(in, in->mishap ? cx_text("%s: %s", in->path, in->mishap) : nullptr);
}

static bool fill(dumpi_profile *in, size_t wanted)
{
    const char *error = cx_input_view(&in->input, wanted);
    return !error || stop_damaged(in, error);
}

static bool begin(dumpi_profile *in)
{
    in->begun = true;
    if (!fill(in, 8))
        return false;
    if (in->input.end - in->input.at < 8)
        return stop_at_end(in, false);
    in->cpu_clock = (struct cx_dumpi_clock){.bias = cx_i32(in->input.at)};
    in->wall_clock = (struct cx_dumpi_clock){.bias = cx_i32(in->input.at + 4)};
    in->mask = CX_DUMPI_NO_MASK;
    in->input.at += 8;
    return true;
}

static inline unsigned next_function(const dumpi_profile *in)
{
    return (uint16_t)cx_i16(in->input.at);
}

/* Decoding did not give a record. Returns whether to try again. */
[[gnu::cold, gnu::noinline]] static bool recover(dumpi_profile *in)
{
    struct cx_input *input = &in->input;
    size_t buffered = (size_t)(input->end - input->at),
           wanted = in->wanted > buffered ? in->wanted : buffered + 1;
    int64_t left = input->limit - cx_input_offset(input);
    const char *damage = in->damage;

    in->wanted = 0;
    in->damage = nullptr;
    if (in->ended || !in->begun)
        return !in->ended && begin(in);
    if (buffered >= 2) {
        unsigned function = next_function(in);
        /* Early tracers wrote no end mark, but left zeros after MPI_Finalize. */
        if (function == DUMPI_END_OF_STREAM || (function == 0 && in->finalized))
            return stop_at_end(in, true);
        if (function > DUMPI_END_OF_STREAM || !cortex_calls[function].name)
            damage = "it is of no known kind";
    }
    if (damage)
        return stop_damaged(in, damage);
    if ((int64_t)wanted > left)
        return stop_at_end(in, left == 0);
    if (wanted > LONGEST_RECORD)
        return stop_damaged(in, "it is longer than the limit of 256 MiB");
    return fill(in, 2 * wanted);
}

CX_INLINE bool take_record(dumpi_profile *in)
{
    const uint8_t *at = in->input.at;
    unsigned function = next_function(in);

    in->call.function = function;
    if (CX_USUALLY(has_last_setting(in, at)))
        at = take_usual_prefix(in, at);
    else if (!(at = take_prefix(in, at, function)))
        return false;
    at = take_arguments(in, at, function);
    if (CX_SELDOM(at > in->input.end))
        return false;

    __builtin_prefetch(at + CX_INPUT_SLACK / 2); /* for those who take turns between ranks */
    in->input.at = at;
    in->call.index++;
    if (CX_SELDOM(function == DUMPI_Finalize)) {
        in->finalized = true;
        in->setting = CX_NO_SETTING;
    }
    return true;
}

const struct cx_call *cx_dumpi_next(struct cx_reader *reader)
{
    dumpi_profile *in = (dumpi_profile *)reader;

    while (!CX_USUALLY(take_record(in)))
        if (!recover(in))
            return nullptr;
    return &in->call;
}

int cx_dumpi_pour(struct cx_reader *reader, const struct cx_outlet *outlet, int most)
{
    dumpi_profile *in = (dumpi_profile *)reader;
    const libundumpi_unsafe_fun *callbacks = outlet->callbacks;
    const int *active = outlet->active;
    int left = most;

    *outlet->current = &in->call;
    do {
        unsigned function = next_function(in);
        libundumpi_unsafe_fun callback =
            function < DUMPI_END_OF_STREAM ? callbacks[function] : nullptr;
        if (CX_SELDOM(!callback || !take_record(in)))
            break;
        callback(&in->arguments, in->call.thread, &in->cpu, &in->wall, in->call.perf, outlet->user);
    } while (CX_USUALLY(--left > 0 && outlet->open && *active));
    return most - left;
}
