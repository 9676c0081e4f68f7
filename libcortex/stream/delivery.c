#include "stream/delivery.h"

#include "job/job.h"
#include "stream/errors.h"
#include "stream/source.h"
#include "support/text.h"

#include <ucontext.h>

enum { STACK_SIZE = 8 << 20 }; /* as much as a main thread has; only what is used takes memory */

struct cx_stepper {
    ucontext_t reader, program;
    cx_callout *callout; /* NULL once the reader has returned */
    const void *event;
    char stack[STACK_SIZE];
};

/* makecontext cannot pass a pointer. */
static thread_local struct cx_profile *starting;

bool cx_asks_for_profile(const cortex_callbacks *c)
{
    return c->on_attribute || c->on_module || c->on_location || c->on_region || c->on_node ||
           c->on_metric || c->on_values || c->on_enter || c->on_leave || c->on_sample ||
           c->on_range || c->on_record || c->on_tally;
}

static void read_all(struct cx_profile *profile)
{
    struct cx_run *run = profile->source->job->run;

    run->methods->read_profile(run, profile);
    cx_finish_timing(profile);
}

static void read_in_steps(void)
{
    read_all(starting);
}

void cx_pause(struct cx_profile *profile, cx_callout *callout, const void *event)
{
    struct cx_stepper *stepper = profile->stepper;

    stepper->callout = callout;
    stepper->event = event;
    swapcontext(&stepper->reader, &stepper->program);
}

/* Returns whether the reader has paused at an event. */
static bool resume(struct cx_profile *profile)
{
    struct cx_stepper *stepper = profile->stepper;

    starting = profile;
    stepper->callout = nullptr;
    swapcontext(&stepper->program, &stepper->reader);
    return stepper->callout != nullptr;
}

static bool add_stepper(struct cx_profile *profile)
{
    struct cx_stepper *stepper = profile->stepper = calloc(1, sizeof *stepper);

    if (!stepper)
        return cx_profile_out_of_memory(profile);
    getcontext(&stepper->reader);
    stepper->reader.uc_stack = (stack_t){.ss_sp = stepper->stack, .ss_size = STACK_SIZE};
    stepper->reader.uc_link = &stepper->program;
    makecontext(&stepper->reader, read_in_steps, 0);
    return true;
}

static int conclude(const struct cx_profile *profile, bool with_notice)
{
    bool failed = profile->error && (!profile->source->partial || profile->stopped);

    if (failed || (profile->error && with_notice))
        cortex_log(failed ? CORTEX_LOG_ERROR : CORTEX_LOG_NOTICE, "%s", profile->error);
    return failed ? -1 : 0;
}

bool cortex_has_rank_profiles(const cortex_source *source)
{
    return source->job->run->methods->read_rank_profile != nullptr;
}

int cortex_read_rank_profile(cortex_source *source, int rank, const cortex_callbacks *callbacks,
                             void *user)
{
    struct cx_profile profile = {callbacks, source, .user = user};
    struct cx_run *run = source->job->run;

    if (!cortex_has_rank_profiles(source))
        cx_profile_fail(&profile, cx_text("the ranks of a %s source cannot be read one by one",
                                          cortex_format_name(source)));
    else if (!cortex_is_selected(source, rank))
        cx_profile_fail(&profile, cx_text("rank %d is not among the selected ones", rank));
    else
        run->methods->read_rank_profile(run, &profile, rank);
    cx_finish_timing(&profile);
    int result = conclude(&profile, false);
    cx_profile_clear(&profile);
    return result;
}

int cx_deliver_profile(struct cx_profile **under_way, cortex_source *source,
                       const cortex_callbacks *callbacks, void *user, bool singly)
{
    if (!*under_way && !(*under_way = calloc(1, sizeof **under_way))) {
        cortex_log(CORTEX_LOG_ERROR, "out of memory");
        return -1;
    }
    struct cx_profile *profile = *under_way;
    profile->source = source;
    profile->callbacks = callbacks;
    profile->user = user;
    profile->filter = source->filter;
    if (!singly && !profile->stepper) {
        read_all(profile);
    } else if ((profile->stepper || add_stepper(profile)) && resume(profile)) {
        profile->stepper->callout(profile, profile->stepper->event);
        return 1;
    }
    int result = conclude(profile, true);
    cx_profile_free(profile);
    *under_way = nullptr;
    return result;
}

void cx_profile_free(struct cx_profile *profile)
{
    if (!profile)
        return;
    profile->over = profile->stopped = true;
    if (profile->stepper && profile->stepper->callout)
        resume(profile); /* so that the reader frees what it holds */
    cx_profile_clear(profile);
    free(profile->stepper);
    free(profile);
}

void cx_profile_clear(struct cx_profile *profile)
{
    CX_EACH (track, profile->tracks)
        free(track->open.items);
    free(profile->tracks.items);
    free(profile->wanted.items);
    free(profile->words.items);
    cx_table_clear(&profile->names, free);
    free(profile->children.buckets);
    cx_arena_free(&profile->arena);
    cx_timing_free(profile->timing);
    cx_text_free(profile->error);
}
