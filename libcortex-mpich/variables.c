/* The names and values of MPICH's variables. One that cannot change a message is accepted and
 * ignored, unless it looks like a slip of one that can. */
#include "libcortex-mpich/rules.h"
#include "libcortex-mpich/settings.h"
#include "support/text.h"
#include "support/vector.h"

#include <cortex/mpich-constants.h>

#include <fnmatch.h>
#include <stddef.h>
#include <strings.h>

enum { LONGEST_NAME = 96, LONGEST_LIST = 1024 };

const struct settings cx_default_settings = {
    .alltoall_batch = CORTEX_ALLTOALL_THROTTLE,
    .allgatherv_piece = CORTEX_ALLGATHERV_PIPELINE_MSG_SIZE,
    .gatherv_synchronous_ranks = CORTEX_GATHERV_SSEND_MIN_PROCS,
    .bcast_min_ranks = CORTEX_BCAST_MIN_PROCS,
    .bcast_short = CORTEX_BCAST_SHORT_MSG_SIZE,
    .bcast_long = CORTEX_BCAST_LONG_MSG_SIZE,
};

static const struct number {
    const char *name;
    size_t offset;
    int lowest;
} numbers[] = {
    {"ALLTOALL_THROTTLE", offsetof(struct settings, alltoall_batch), 0},
    {"ALLGATHERV_PIPELINE_MSG_SIZE", offsetof(struct settings, allgatherv_piece), INT_MIN},
    {"GATHERV_INTER_SSEND_MIN_PROCS", offsetof(struct settings, gatherv_synchronous_ranks), -1},
    {"BCAST_MIN_PROCS", offsetof(struct settings, bcast_min_ranks), INT_MIN},
    {"BCAST_SHORT_MSG_SIZE", offsetof(struct settings, bcast_short), INT_MIN},
    {"BCAST_LONG_MSG_SIZE", offsetof(struct settings, bcast_long), INT_MIN},
};

static bool same(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

static bool fits(const char *name, const char *pattern)
{
    return fnmatch(pattern, name, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

static void append(char list[LONGEST_LIST], const char *item)
{
    size_t length = strlen(list);
    snprintf(list + length, LONGEST_LIST - length, "%s%s", length ? ", " : "", item);
}

static char *force(const struct algorithm **slot, const struct algorithm *const *choices,
                   const char *name, const char *value)
{
    char list[LONGEST_LIST] = "auto";

    if (same(value, "auto")) {
        *slot = nullptr;
        return nullptr;
    }
    for (; *choices; choices++) {
        if (same(value, (*choices)->name)) {
            *slot = *choices;
            return nullptr;
        }
        append(list, (*choices)->name);
    }
    return cx_text("%s cannot be '%s'%s; the choices are %s", name, value,
                   same(value, "nb") ? ", as the nonblocking algorithms are not modelled" : "",
                   list);
}

static char *set_number(struct settings *settings, const struct number *number, const char *name,
                        const char *value)
{
    int *slot = (int *)((char *)settings + number->offset);

    if (!cx_parse_int(value, number->lowest, INT_MAX, slot))
        return cx_text("%s cannot be '%s': it takes a whole number%s", name, value,
                       number->lowest == 0 ? " that is not negative" : "");
    if (settings->gatherv_synchronous_ranks == 0) /* MPICH's way of asking for the default */
        settings->gatherv_synchronous_ranks = cx_default_settings.gatherv_synchronous_ranks;
    return nullptr;
}

static char *set_device(struct settings *settings, const char *name, const char *value)
{
    static const char *const uses[] = {
        [DEVICE_PER_COLLECTIVE] = "percoll", [DEVICE_ALWAYS] = "all", [DEVICE_NEVER] = "none"};

    for (size_t use = 0; use < CX_COUNT(uses); use++) {
        if (same(value, uses[use])) {
            settings->device = (enum device_use)use;
            return nullptr;
        }
    }
    return cx_text("%s cannot be '%s'; the choices are percoll, all, none", name, value);
}

static char *decline_device(bool *declined, const char *name, const char *value)
{
    if (!fits(value, "@(1|true|yes|on|0|false|no|off)"))
        return cx_text("%s cannot be '%s'; the choices are true, false", name, value);
    *declined = fits(value, "@(0|false|no|off)");
    return nullptr;
}

/* Levenshtein's, for names within LONGEST_NAME. */
static int distance(const char *a, const char *b)
{
    int row[LONGEST_NAME + 1] = {}, length = (int)strlen(b);

    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int replaced = diagonal + (strncasecmp(a, &b[j - 1], 1) != 0);
            diagonal = row[j];
            row[j] = (int)smaller(replaced, smaller(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* Those of calls that DUMPI does not record, and of layers that Debian's MPICH does not have. */
static bool is_other_algorithm_variable(const char *key)
{
    return fits(key, "@(I@(BARRIER|BCAST|GATHER?(V)|SCATTER?(V)|ALLGATHER?(V)|ALLTOALL?(V|W)|"
                     "REDUCE|ALLREDUCE|REDUCE_SCATTER|?(EX)SCAN)|"
                     "?(I)REDUCE_SCATTER_BLOCK|?(I)NEIGHBOR_@(ALLGATHER?(V)|ALLTOALL?(V|W))|*_@("
                     "POSIX|OFI))_INT@(RA|ER)_ALGORITHM");
}

/* `key` is the name without its prefix. */
static char *refuse_or_ignore(const char *name, const char *key)
{
    char list[LONGEST_LIST] = "";

    if (fits(key, "*COLL_SELECTION_TUNING_JSON_FILE*"))
        return cx_text(
            "%s is not supported; force algorithms with MPIR_CVAR_<COLLECTIVE>_INTRA_ALGORITHM",
            name);
    for (size_t i = 0; i <= CX_COUNT(numbers); i++) {
        const char *known = i < CX_COUNT(numbers) ? numbers[i].name : "DEVICE_COLLECTIVES";
        if (distance(key, known) <= 2)
            return cx_text("MPICH has no variable %s; did you mean MPIR_CVAR_%s?", name, known);
    }
    if (!fits(key, "@(*_ALG*|*ITHM*|*_INT@(RA|ER)_+([A-Z]))") || is_other_algorithm_variable(key))
        return nullptr;
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++)
        if (cx_collectives[function])
            append(list, cx_collectives[function]->name);
    return cx_text(
        "MPICH has no variable %s; the choices are MPIR_CVAR_<COLLECTIVE>_INTRA_ALGORITHM, such as "
        "MPIR_CVAR_BCAST_INTRA_ALGORITHM, and _INTER_ALGORITHM, for %s",
        name, list);
}

static char *set_mpich_variable(struct settings *settings, const char *name, const char *key,
                                const char *value)
{
    if (same(key, "DEVICE_COLLECTIVES"))
        return set_device(settings, name, value);
    for (size_t i = 0; i < CX_COUNT(numbers); i++)
        if (same(key, numbers[i].name))
            return set_number(settings, &numbers[i], name, value);
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        const struct collective *collective = cx_collectives[function];
        if (!collective || strncasecmp(key, collective->name, strlen(collective->name)) != 0)
            continue;
        const char *rest = key + strlen(collective->name);
        bool inter = same(rest, "_INTER_ALGORITHM") && collective->choices[1][0];
        if (inter || same(rest, "_INTRA_ALGORITHM"))
            return force(&settings->forced[function][inter], collective->choices[inter], name,
                         value);
        if (same(rest, "_DEVICE_COLLECTIVE"))
            return decline_device(&settings->device_declined[function], name, value);
    }
    return refuse_or_ignore(name, key);
}

char *cx_set_variable(struct settings *settings, const char *name, const char *value)
{
    static const char *const prefixes[] = {"MPIR_CVAR_", "MPIR_PARAM_", "MPICH_"};

    if (same(name, "nodes")) {
        snprintf(settings->nodes, sizeof settings->nodes, "%s", value);
        return nullptr;
    }
    if (same(name, "ppn")) {
        *settings->nodes = '\0';
        return cx_parse_int(value, 1, INT_MAX, &settings->ranks_per_node)
                   ? nullptr
                   : cx_text("ppn cannot be '%s': it takes a positive number", value);
    }
    for (size_t i = 0; i < CX_COUNT(prefixes) && strlen(name) < LONGEST_NAME; i++)
        if (strncasecmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return set_mpich_variable(settings, name, name + strlen(prefixes[i]), value);
    return cx_text("'%s' is not a setting; the choices are ppn, nodes and MPICH's variables, such "
                   "as MPIR_CVAR_BCAST_INTRA_ALGORITHM",
                   name);
}
