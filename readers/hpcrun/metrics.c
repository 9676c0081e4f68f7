/* The files of a run share metrics by name, unless they are kept apart. */
#include "readers/hpcrun/formula.h"
#include "readers/hpcrun/reading.h"
#include "support/text.h"

#include <errno.h>

struct known {
    struct cx_entry entry;
    int id;
    int table; /* the latest one that has it */
    bool real, derived;
    struct {
        int table, last[2][2]; /* by the two flags */
    } repeats;                 /* of its name, so that they are not tried again in that table */
    char name[];
};

static int next_id(const struct cx_hpcrun_reading *reading)
{
    return reading->forgotten_metrics + (int)reading->known_metrics.count;
}

static struct known *add_known(struct cx_hpcrun_reading *reading,
                               const struct cx_hpcrun_metric *metric, const char *name)
{
    size_t length = strlen(name);
    struct known *known = malloc(sizeof *known + length + 1);

    if (!known)
        return nullptr;
    *known = (struct known){
        .id = next_id(reading), .real = metric->real, .derived = *metric->formula != '\0'};
    if (cx_table_add(&reading->known_metrics, known, memcpy(known->name, name, length + 1), length))
        return known;
    free(known);
    return nullptr;
}

static struct known *named(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_metric *metric,
                           const char *name)
{
    struct known *known = cx_table_find(&reading->known_metrics, name, strlen(name));

    return known ? known : add_known(reading, metric, name);
}

/* A name that is taken, by the same table or by values of another type, gets ".1", ".2"... */
static struct known *match(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_metric *metric)
{
    struct known *first = named(reading, metric, metric->name), *known = first;
    bool derived = *metric->formula != '\0';

    if (first && first->repeats.table != reading->table_count)
        first->repeats = (typeof(first->repeats)){.table = reading->table_count};
    while (known && (known->table == reading->table_count || known->real != metric->real ||
                     known->derived != derived)) {
        char *name = cx_text("%s.%d", metric->name, ++first->repeats.last[metric->real][derived]);

        known = cx_exact(name) ? named(reading, metric, name) : nullptr;
        cx_text_free(name);
    }
    return known;
}

/* The unit is only in the name, as in "CPUTIME (sec)". */
static const char *unit_of(const char *name)
{
    return strstr(name, "(sec)") ? "sec" : strstr(name, "(usec)") ? "usec" : "";
}

static void define(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_metric *metric,
                   const char *name)
{
    errno = 0;

    const cortex_formula *formula =
        *metric->formula ? cx_hpcrun_formula(reading->lasting, metric->formula,
                                             reading->metrics.items, reading->metrics.count)
                         : nullptr;
    if (!formula && errno == ENOMEM)
        cx_profile_out_of_memory(reading->profile);
    bool available = formula || !*metric->formula;
    cx_define_metric(
        reading->profile,
        (cortex_metric){.parent = CORTEX_NONE,
                        .name = name,
                        .unit = unit_of(name),
                        .description = metric->description,
                        .arithmetic =
                            metric->real || formula ? &cortex_real_sum : &cortex_integer_sum,
                        .stored = CORTEX_EXCLUSIVE,
                        .formula = formula,
                        .unavailable = available ? "" : "its formula is not understood",
                        .preferred = available && !reading->has_preferred});
    reading->has_preferred |= available;
}

bool cx_hpcrun_match_metrics(struct cx_hpcrun_reading *reading, const struct cx_hpcrun_epoch *epoch)
{
    int first_new = next_id(reading);
    const struct known *fresh = nullptr;

    reading->table_count++;
    reading->metrics.count = 0;
    for (size_t i = 0; i < epoch->metric_count; i++) {
        struct known *known = match(reading, &epoch->metrics[i]);
        if (!known || !CX_APPEND(reading->metrics, known->id))
            return false;
        known->table = reading->table_count;
        fresh = known->id == first_new ? known : fresh;
    }

    /* Only now, since a formula may use a later metric. */
    for (size_t i = 0; fresh && i < epoch->metric_count; i++) {
        if (reading->metrics.items[i] == fresh->id) {
            define(reading, &epoch->metrics[i], fresh->name);
            fresh = cx_table_next(fresh);
        }
    }
    return true;
}

void cx_hpcrun_forget_metrics(struct cx_hpcrun_reading *reading)
{
    reading->forgotten_metrics = next_id(reading);
    reading->has_preferred = false;
    cx_table_clear(&reading->known_metrics, free);
}
