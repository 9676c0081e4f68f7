/* cortex_post_MPI_Send and its like, and the two translations that are made of them. */
#include "calls/translators.h"

#include <cortex/call-list.h>
#include <cortex/cortex.h>
#include <cortex/default-callbacks.h>

#define POSTER(name, number, type)                                                            \
    int name(const type *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall, \
             const dumpi_perfinfo *perf, void *uarg)                                          \
    {                                                                                         \
        return cortex_post(uarg, number, prm, thread, cpu, wall, perf);                       \
    }

/* The three do the same. Their addresses tell the dispatch what a table asks for. */
#define POSTERS(name, number, type, member)               \
    POSTER(cortex_post_##name, number, type)              \
    POSTER(cortex_default_translate_##name, number, type) \
    POSTER(cortex_plain_translate_##name, number, type)

CORTEX_EACH_CALL(POSTERS)

#define DEFAULT_MEMBER(name, number, type, member) .member = cortex_default_translate_##name,
#define PLAIN_MEMBER(name, number, type, member) .member = cortex_plain_translate_##name,
#define DEFAULT_ENTRY(name, number, type, member) \
    [number] = (libundumpi_unsafe_fun)cortex_default_translate_##name,
#define PLAIN_ENTRY(name, number, type, member) \
    [number] = (libundumpi_unsafe_fun)cortex_plain_translate_##name,

static const libundumpi_callbacks no_translation = {CORTEX_EACH_CALL(DEFAULT_MEMBER)};
static const libundumpi_callbacks plain_translation = {CORTEX_EACH_CALL(PLAIN_MEMBER)};

const libundumpi_callbacks *CORTEX_NO_TRANSLATION = &no_translation;
const libundumpi_callbacks *CORTEX_PLAIN_TRANSLATION = &plain_translation;

const libundumpi_unsafe_fun cx_default_translators[] = {CORTEX_EACH_CALL(DEFAULT_ENTRY)};
const libundumpi_unsafe_fun cx_plain_translators[] = {CORTEX_EACH_CALL(PLAIN_ENTRY)};
