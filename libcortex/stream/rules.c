#include "stream/rules.h"

#include "stream/errors.h"
#include "support/text.h"

#include <limits.h>
#include <strings.h>

/* The functions that give a string give NULL, or a message from cx_text. */

static char *add_rule(struct cx_rules *rules, const char *name, int number, bool excludes)
{
    struct cx_rule rule = {strdup(name), excludes, number};

    if (rule.name && CX_APPEND(rules->list, rule))
        return nullptr;
    free(rule.name);
    return cx_text("out of memory");
}

/* Without its comment. */
static char *bare(char *text)
{
    char *comment = strstr(text, "//");

    if (comment)
        *comment = '\0';
    return cx_trim(text);
}

/* A line of AMReX's RegionFilters.txt. A name runs from the first quote to the last. */
static char *take_line(char *line, void *context)
{
    struct cx_rules *rules = context;
    char *open = strchr(line, '"'), *close = strrchr(line, '"');
    int number = CORTEX_NONE;

    if (open != close && strchr("+-:", *line)) {
        const char *rest = bare(close + 1);
        *close = '\0';
        if (*rest && !cx_parse_int(rest, 0, INT_MAX, &number))
            return cx_text("'%s' is not the number of a region", rest);
        if (*line != ':')
            return add_rule(rules, open + 1, number, *line == '-');
    } else if (strcasecmp(bare(line), "__IncludeAll__") == 0) {
        rules->includes_none = false;
    } else if (strcasecmp(line, "__IncludeNone__") == 0) {
        rules->includes_none = true;
    } else if (*line) {
        return cx_text(
            "expected __IncludeAll__, __IncludeNone__, or one of + - : and a quoted name");
    }
    return nullptr;
}

/* As in AMReX, a file includes all unless its last word on that says otherwise. */
static char *read_file(struct cx_rules *rules, const char *path)
{
    char *error = cx_read_lines(path, take_line, rules);
    size_t kept = 0;

    CX_EACH (rule, rules->list) {
        if (rule->excludes || rules->includes_none)
            rules->list.items[kept++] = *rule;
        else
            free(rule->name);
    }
    if (!error && kept < rules->list.count)
        cortex_log(CORTEX_LOG_NOTICE, "%s: lines with + have no effect without __IncludeNone__",
                   path);
    rules->list.count = kept;
    return error;
}

char *cx_gather_rules(struct cx_rules *rules, const cortex_region_choice *choice)
{
    char *error = choice->file ? read_file(rules, choice->file) : nullptr;

    for (int i = 0; !error && i < choice->included_count; i++)
        error = add_rule(rules, choice->included[i], CORTEX_NONE, false);
    for (int i = 0; !error && i < choice->excluded_count; i++)
        error = add_rule(rules, choice->excluded[i], CORTEX_NONE, true);
    return error;
}

void cx_rules_free(struct cx_rules *rules)
{
    CX_EACH (rule, rules->list)
        free(rule->name);
    free(rules->list.items);
}
