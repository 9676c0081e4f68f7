/* The translators, and the two tables of them. */
#include "libcortex-mpich/rules.h"
#include "libcortex-mpich/settings.h"

#include <cortex/cortex-mpich.h>
#include <cortex/default-callbacks.h>
#include <cortex/mpich-callbacks.h>
#include <cortex/mpich-constants.h>

void cx_post_held(struct schedule *out, bool last)
{
    if (!out->holding)
        return;
    out->holding = false;
    out->held.last = last;
    cortex_post_transfer(out->profile, &out->held, out->thread, out->cpu, out->wall, out->perf);
}

static bool returns_at_once(const struct collective *collective, const cortex_collective *call)
{
    return call->comm->remote_size == 0 &&
           ((collective->shortcuts & IF_ALONE && call->comm->size == 1) ||
            (collective->shortcuts & IF_COUNT_IS_0 && call->recv.count == 0));
}

static int translate(dumpi_function function, const void *prm, uint16_t thread,
                     const dumpi_time *cpu, const dumpi_time *wall, const dumpi_perfinfo *perf,
                     cortex_dumpi_profile *profile)
{
    const struct collective *collective = cx_collectives[function];

    if (!collective && !cortex_is_plain(profile))
        return cortex_post(profile, function, prm, thread, cpu, wall, perf);
    const struct settings *settings = cx_settings_for(profile);
    const cortex_collective *call =
        settings ? cortex_describe_collective(profile, function, prm) : nullptr;
    if (!call)
        return !cortex_error(profile);

    struct schedule out = {.settings = settings,
                           .held.tag = collective ? collective->tag : CORTEX_CONSTRUCTOR_TAG,
                           .profile = profile,
                           .thread = thread,
                           .cpu = cpu,
                           .wall = wall,
                           .perf = perf};
    struct group group = cx_whole(call->comm, &out);
    if (!collective)
        cx_run_algorithm(&cx_constructor, &group, call, &out);
    else if (!returns_at_once(collective, call))
        cx_run_collective(DEVICE, &group, call, &out);
    cx_post_held(&out, true);
    return !cortex_error(profile);
}

#define TRANSLATOR(name, number, type, member)                                                 \
    int cortex_mpich_translate_##name(const type *prm, uint16_t thread, const dumpi_time *cpu, \
                                      const dumpi_time *wall, const dumpi_perfinfo *perf,      \
                                      void *uarg)                                              \
    {                                                                                          \
        return translate(number, prm, thread, cpu, wall, perf, uarg);                          \
    }

CORTEX_EACH_COLLECTIVE(TRANSLATOR)
CORTEX_EACH_CONSTRUCTOR(TRANSLATOR)

#define BY_MPICH(name, number, type, member) .member = cortex_mpich_translate_##name,
#define PLAIN(name, number, type, member) .member = cortex_plain_translate_##name,
#define AS_RECORDED(name, number, type, member) .member = cortex_default_translate_##name,

static const libundumpi_callbacks everything = {CORTEX_EACH_COLLECTIVE(
    BY_MPICH) CORTEX_EACH_CONSTRUCTOR(BY_MPICH) CORTEX_EACH_OTHER_CALL(PLAIN)};

static const libundumpi_callbacks collectives_only = {CORTEX_EACH_COLLECTIVE(
    BY_MPICH) CORTEX_EACH_CONSTRUCTOR(AS_RECORDED) CORTEX_EACH_OTHER_CALL(AS_RECORDED)};

const libundumpi_callbacks *CORTEX_MPICH_TRANSLATION = &everything;
const libundumpi_callbacks *CORTEX_MPICH_COLLECTIVES = &collectives_only;
