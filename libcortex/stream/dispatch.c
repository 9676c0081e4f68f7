#include "stream/dispatch.h"

#include "calls/translators.h"
#include "plain/lower.h"
#include "stream/errors.h"
#include "support/text.h"

enum {
    TRACKED_ROLES = 1 << CORTEX_ROLE_CONSTRUCTOR | 1 << CORTEX_ROLE_DYNAMIC |
                    1 << CORTEX_ROLE_COMM | 1 << CORTEX_ROLE_DATATYPE | 1 << CORTEX_ROLE_OPERATION
};

static bool is_tracked(dumpi_function function)
{
    return TRACKED_ROLES >> cortex_calls[function].role & 1;
}

static void track(struct cx_handle *handle, const struct cx_call *call)
{
    cortex_role role = cortex_calls[call->function].role;

    if (call->phase == CX_END)
        return;
    if (role == CORTEX_ROLE_DATATYPE || role == CORTEX_ROLE_OPERATION)
        cx_track_datatype(handle, call);
    else
        cx_track_comm(handle, call);
}

[[gnu::cold]] static void end_of_records(struct cx_handle *handle)
{
    const char *error = handle->calls->error;

    handle->call = &cx_no_call;
    if (error && handle->partial && !handle->scout)
        cx_say(handle,
               (struct cx_remark){.level = CORTEX_LOG_NOTICE, .text = cx_text("%s", error)});
    else if (error)
        cx_fail_with(handle, cx_text("%s", error));
    if (handle->plain.on)
        cx_plain_finish(handle);
    handle->public.active = 0;
}

CX_INLINE const struct cx_call *next_record(struct cx_handle *handle)
{
    const struct cx_call *call = handle->calls->next(handle->calls);

    if (!call) {
        end_of_records(handle);
        return nullptr;
    }
    handle->call = call;
    if (CX_SELDOM(is_tracked(call->function)))
        track(handle, call);
    return call;
}

const struct cx_call *cx_next_record(struct cx_handle *handle)
{
    handle->started = true;
    return handle->public.active ? next_record(handle) : nullptr;
}

CX_INLINE void advance(struct cx_handle *handle, const libundumpi_cbpair *translation)
{
    const struct cx_call *call = next_record(handle);

    if (!call)
        return;
    libundumpi_unsafe_fun translator = translation ? translation[call->function].callout : nullptr;
    if (handle->plain.on)
        cx_plain_record(handle, call, translator);
    else if (!translation || translator == cx_default_translators[call->function])
        cx_deliver(handle, call);
    else if (translator)
        translator(call->arguments, call->thread, call->cpu, call->wall, call->perf, handle);
}

void cx_enqueue(struct cx_handle *handle, dumpi_function function, const void *arguments,
                uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                const dumpi_perfinfo *perf)
{
    struct cx_call call = cx_posted_call(function, arguments, thread, cpu, wall, perf);

    handle->outlet.open = false;
    if (!handle->error && !cx_queue_push(&handle->queue, &call, &handle->origin))
        cx_out_of_memory(handle);
}

static void deliver_queued(struct cx_handle *handle)
{
    struct cx_queued *queued = handle->queue.first;
    const struct cx_setting *setting = queued->setting;

    handle->origin = setting->origin;
    handle->origin.public.send_bytes = queued->send_bytes;
    handle->origin.public.recv_bytes = queued->recv_bytes;
    handle->origin.public.step = queued->step++;
    handle->sink.appetite = CX_ONE;
    cx_hand_over(handle, queued->function, queued + 1, setting->thread, &setting->cpu,
                 &setting->wall, setting->perf);
    handle->origin.public.repeats = 0;
    if (queued->repeats-- == 0)
        cx_queue_pop(&handle->queue);
}

int cortex_post(cortex_dumpi_profile *profile, dumpi_function function, const void *prm,
                uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                const dumpi_perfinfo *perf)
{
    struct cx_handle *handle = cx_handle_of(profile);
    struct cx_call call = cx_posted_call(function, prm, thread, cpu, wall, perf);

    if (handle->error)
        return 0;
    if ((unsigned)function >= DUMPI_END_OF_STREAM || !cortex_calls[function].name || !prm)
        return cx_fail(handle, "a translator posted something that is no call");
    if (handle->plain.on && handle->sink.appetite != CX_BUSY)
        cx_lower(handle, &call);
    else
        cx_deliver(handle, &call);
    return !handle->error;
}

bool cortex_is_plain(const cortex_dumpi_profile *profile)
{
    return cx_handle_of(profile)->plain.on;
}

int cortex_has_operation(cortex_dumpi_profile *profile)
{
    return cx_handle_of(profile)->queue.first != nullptr;
}

int cortex_exec(cortex_dumpi_profile *profile, libundumpi_cbpair *callbacks, void *uarg,
                int *finalized)
{
    struct cx_handle *handle = cx_handle_of(profile);
    struct cx_sink outer = handle->sink;

    if (!handle->queue.first)
        return 0;
    handle->sink = (struct cx_sink){.callbacks = callbacks, .user = uarg};
    handle->sink.finalized = finalized;
    deliver_queued(handle);
    handle->sink = outer;
    return 1;
}

const cortex_origin *cortex_origin_of(cortex_dumpi_profile *profile)
{
    struct cx_handle *handle = cx_handle_of(profile);
    cortex_origin *origin = &handle->origin.public;

    origin->index = handle->call->index;
    origin->function = handle->call->function;
    origin->began = handle->call->wall->start;
    return origin;
}

static bool asks_for_plain(const libundumpi_cbpair *translation)
{
    for (int function = 0; translation && function < DUMPI_END_OF_STREAM; function++)
        if (translation[function].callout &&
            translation[function].callout == cx_plain_translators[function])
            return true;
    return false;
}

static void start_with(struct cx_handle *handle, const libundumpi_cbpair *translation, bool plain)
{
    handle->started = true;
    handle->inspected = translation;
    handle->plain.on = plain;
}

static bool has_more(const struct cx_handle *handle)
{
    return handle->public.active || handle->queue.first;
}

CX_INLINE bool deliver_one(struct cx_handle *handle, const libundumpi_cbpair *callbacks,
                           const libundumpi_cbpair *translation, void *user, int *finalized)
{
    handle->sink = (struct cx_sink){.callbacks = callbacks, .user = user};
    handle->sink.finalized = finalized;
    if (handle->queue.first) {
        deliver_queued(handle);
    } else if (handle->public.active) {
        handle->sink.appetite = CX_ONE;
        advance(handle, translation);
        handle->sink.appetite = CX_NONE;
    }
    return has_more(handle);
}

int cortex_undumpi_read_single_call(cortex_dumpi_profile *profile, libundumpi_cbpair *callbacks,
                                    libundumpi_cbpair *translation, void *uarg, int *finalized)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (!handle)
        return 0;
    if (!handle->started || translation != handle->inspected) {
        start_with(handle, translation, asks_for_plain(translation));
        if (handle->file)
            memset(handle->file->unread, 0, sizeof handle->file->unread);
    }
    return deliver_one(handle, callbacks, translation, uarg, finalized);
}

void cx_fill_tables(struct cx_tables *tables, const libundumpi_callbacks *callbacks,
                    const libundumpi_callbacks *translation)
{
    libundumpi_populate_callbacks(callbacks, tables->callbacks);
    libundumpi_populate_callbacks(translation ? translation : CORTEX_NO_TRANSLATION,
                                  tables->translators);
    tables->plain = asks_for_plain(tables->translators);
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        libundumpi_unsafe_fun translator = tables->translators[function].callout;
        bool passed_on = translator == cx_default_translators[function] ||
                         translator == cx_plain_translators[function];
        bool lowered = tables->plain && cortex_calls[function].role == CORTEX_ROLE_MESSAGE;
        tables->unread[function] =
            passed_on && !tables->callbacks[function].callout && !lowered && !is_tracked(function);
        if (lowered && translator == cx_plain_translators[function])
            tables->direct[function] = cx_plain_message;
        else if (!tables->plain && translator == cx_default_translators[function] &&
                 !is_tracked(function))
            tables->direct[function] = tables->callbacks[function].callout;
        else
            tables->direct[function] = nullptr;
    }
}

void cx_use_tables(struct cx_handle *handle, const struct cx_tables *tables)
{
    handle->tables = tables;
    start_with(handle, tables->translators, tables->plain);
    if (handle->file)
        memcpy(handle->file->unread, tables->unread, sizeof tables->unread);
}

bool cx_prepare(struct cx_handle *handle, const libundumpi_callbacks *callbacks,
                const libundumpi_callbacks *translation)
{
    if (!handle->own_tables)
        handle->own_tables = malloc(sizeof *handle->own_tables);
    if (!handle->own_tables)
        return cx_out_of_memory(handle);
    cx_fill_tables(handle->own_tables, callbacks, translation);
    cx_use_tables(handle, handle->own_tables);
    return true;
}

/* Lets the reader pass on the records that need only one call each. Tells how many there were. */
static int pour(struct cx_handle *handle, int most)
{
    if (!handle->calls->pour)
        return 0;
    handle->outlet.open = true;
    handle->sink.appetite = handle->plain.on ? CX_ALL : CX_BUSY;
    return handle->calls->pour(handle->calls, &handle->outlet, most);
}

bool cx_deliver_records(struct cx_handle *handle, int count, void *user)
{
    const struct cx_tables *tables = handle->tables;

    handle->sink = (struct cx_sink){.callbacks = tables->callbacks, .user = user};
    handle->outlet = (struct cx_outlet){.callbacks = tables->direct,
                                        .user = tables->plain ? handle : user,
                                        .current = &handle->call,
                                        .active = &handle->public.active};
    for (;;) {
        while (handle->queue.first)
            deliver_queued(handle);
        if (count == 0 || !handle->public.active)
            break;
        count -= pour(handle, count);
        if (count > 0 && handle->public.active && !handle->queue.first) {
            count--;
            handle->sink.appetite = CX_ALL;
            advance(handle, tables->translators);
        }
    }
    handle->sink.appetite = CX_NONE;
    return has_more(handle);
}

bool cx_deliver_one(struct cx_handle *handle, void *user)
{
    return deliver_one(handle, handle->tables->callbacks, handle->tables->translators, user,
                       nullptr);
}

static int ignore(const void *, uint16_t, const dumpi_time *, const dumpi_time *,
                  const dumpi_perfinfo *, void *)
{
    return 0;
}

int cortex_undumpi_skip(cortex_dumpi_profile *profile, int count)
{
    struct cx_handle *handle = cx_handle_of(profile);
    libundumpi_unsafe_fun ignored[DUMPI_END_OF_STREAM];

    if (!handle)
        return 0;
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++)
        ignored[function] = is_tracked(function) ? nullptr : ignore;
    struct cx_outlet outlet = {ignored, nullptr, &handle->call, &handle->public.active, true};
    while (count > 0 && cx_next_record(handle))
        if (--count > 0 && handle->public.active && handle->calls->pour)
            count -= handle->calls->pour(handle->calls, &outlet, count);
    return has_more(handle);
}

int cortex_undumpi_read_stream_full(cortex_dumpi_profile *profile,
                                    const libundumpi_callbacks *callbacks,
                                    const libundumpi_callbacks *translation, void *uarg,
                                    bool log_progress, double percent)
{
    struct cx_handle *handle = cx_handle_of(profile);

    if (!handle || !cx_prepare(handle, callbacks, translation))
        return 0;
    bool stops_early = percent > 0 && percent < 100;
    bool watched = handle->file && (log_progress || stops_early);
    int logged = 0;
    for (bool more = true; more;) {
        more = cx_deliver_records(handle, watched ? 1 : INT32_MAX, uarg);
        if (!watched || handle->error)
            continue;
        double done = more ? 100 * handle->calls->methods->progress(handle->calls) : 100;
        if (log_progress && (int)done > logged) {
            logged = (int)done;
            cortex_log(CORTEX_LOG_PROGRESS, "%s: %d%% read", handle->file->path, logged);
        }
        more &= !stops_early || done < percent;
    }
    return !handle->error;
}

int cortex_undumpi_read_stream(cortex_dumpi_profile *profile, const libundumpi_callbacks *callbacks,
                               const libundumpi_callbacks *translation, void *uarg)
{
    return cortex_undumpi_read_stream_full(profile, callbacks, translation, uarg, false, 100);
}
