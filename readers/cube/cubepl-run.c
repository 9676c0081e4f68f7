/* Walks a compiled program. Text and memory cost steps too, so one limit bounds all three. */
#include "readers/cube/cubepl.h"
#include "support/locale.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

enum { STEPS_PER_CELL = 4, BYTES_PER_STEP = 4, STEPS_PER_MATCH = 16, LONGEST_NUMBER = 32 };

const char cx_cubepl_no_memory[] = "out of memory";

static const struct cubepl_value nothing;

static struct cubepl_value fail(struct cubepl_run *run, const char *cause)
{
    if (!run->failure)
        run->failure = cause;
    run->steps = 0;
    return nothing;
}

static bool spend(struct cubepl_run *run, size_t steps)
{
    if (steps >= (uint64_t)run->steps) {
        fail(run, "its CubePL program takes too many steps");
        return false;
    }
    run->steps -= (int64_t)steps;
    return true;
}

static struct cubepl_value number(double value)
{
    return (struct cubepl_value){value, nullptr};
}

/* What an initialization makes may be kept in globals. */
static char *new_text(struct cubepl_run *run, size_t size)
{
    struct cx_arena *arena = run->initializes ? &run->cubepl->cube->arena : &run->cubepl->scratch;
    char *text = spend(run, size / BYTES_PER_STEP) ? cx_arena_take(arena, size) : nullptr;

    if (!text)
        fail(run, cx_cubepl_no_memory);
    return text;
}

static double as_number(struct cubepl_run *run, struct cubepl_value value)
{
    if (!value.text || !spend(run, strlen(value.text) / BYTES_PER_STEP))
        return value.number;
    return strtod_l(value.text, nullptr, cx_plain_locale());
}

static const char *as_text(struct cubepl_run *run, struct cubepl_value value)
{
    if (value.text)
        return spend(run, strlen(value.text) / BYTES_PER_STEP / 16) ? value.text : "";

    char *text = new_text(run, LONGEST_NUMBER);
    if (!text)
        return "";

    locale_t own = uselocale(cx_plain_locale());
    snprintf(text, LONGEST_NUMBER, "%.14g", value.number);
    uselocale(own);
    return text;
}

static struct cubepl_value change_case(struct cubepl_run *run, const char *text, bool upper)
{
    locale_t locale = cx_plain_locale();
    size_t size = strlen(text) + 1;
    char *changed = new_text(run, size);

    for (size_t i = 0; changed && i < size; i++)
        changed[i] = (char)(upper ? toupper_l((unsigned char)text[i], locale)
                                  : tolower_l((unsigned char)text[i], locale));
    return (struct cubepl_value){0, changed};
}

/* Most patterns of a remapped profile are never reached, so they are compiled on first use. */
static bool matches(struct cubepl_run *run, struct cubepl_pattern *pattern, const char *text)
{
    locale_t own = uselocale(cx_plain_locale());

    errno = 0; /* regexec tells a lack of memory in no other way */
    if (!pattern->is_compiled)
        pattern->is_compiled =
            regcomp(&pattern->compiled, pattern->text, REG_EXTENDED | REG_NOSUB) == 0;

    bool found = pattern->is_compiled &&
                 spend(run, STEPS_PER_MATCH + strlen(text) / BYTES_PER_STEP) &&
                 regexec(&pattern->compiled, text, 0, nullptr, 0) == 0;
    if (!found && errno == ENOMEM)
        fail(run, cx_cubepl_no_memory);
    else if (!pattern->is_compiled)
        fail(run, "its CubePL program has a regular expression that is not valid POSIX");
    uselocale(own);
    return found;
}

static size_t size_of(const struct cubepl_run *run, const struct cubepl_term *term)
{
    if (term->operation == CUBEPL_BUILTIN)
        return cx_cubepl_builtin_size(term->builtin, run->cubepl->cube);
    return term->variable->is_global || term->variable->run == run->cubepl->runs
               ? term->variable->cells.count
               : 0;
}

static void assign(struct cubepl_run *run, const struct cubepl_term *target, size_t index,
                   struct cubepl_value value)
{
    struct cubepl_variable *variable = target->variable;
    size_t size = size_of(run, target);

    if (variable->is_global && !run->initializes) {
        fail(run,
             "its CubePL program changes a global variable, so the order of evaluation matters");
        return;
    }
    if (index >= size) {
        if (!spend(run, (index - size) * STEPS_PER_CELL))
            return;
        if (!CX_RESERVE(variable->cells, index + 1)) {
            fail(run, cx_cubepl_no_memory);
            return;
        }
        memset(variable->cells.items + size, 0, (index - size) * sizeof value);
        variable->cells.count = index + 1;
    }
    variable->run = run->cubepl->runs;
    variable->cells.items[index] = value;
}

static double combine(enum cubepl_operation operation, double left, double right)
{
    switch (operation) {
    case CUBEPL_ADD:
        return left + right;
    case CUBEPL_SUBTRACT:
        return left - right;
    case CUBEPL_MULTIPLY:
        return left * right;
    case CUBEPL_DIVIDE:
        return right == 0 ? NAN : left / right;
    case CUBEPL_POWER:
        return pow(left, right);
    case CUBEPL_MIN:
        return left < right ? left : right;
    case CUBEPL_MAX:
        return left > right ? left : right;
    case CUBEPL_EQUAL:
        return left == right;
    case CUBEPL_UNEQUAL:
        return left != right;
    case CUBEPL_LESS:
        return left < right;
    case CUBEPL_AT_MOST:
        return left <= right;
    case CUBEPL_GREATER:
        return left > right;
    case CUBEPL_AT_LEAST:
        return left >= right;
    case CUBEPL_XOR:
        return (left != 0) != (right != 0);
    default: /* `and` and `or`, once the left side has not decided */
        return right != 0;
    }
}

/* NOLINTBEGIN(misc-no-recursion): the compiler bounds the height of a term */

static struct cubepl_value evaluate(struct cubepl_run *run, const struct cubepl_term *term);

static double number_of(struct cubepl_run *run, const struct cubepl_term *term)
{
    return as_number(run, evaluate(run, term));
}

static const char *text_of(struct cubepl_run *run, const struct cubepl_term *term)
{
    return as_text(run, evaluate(run, term));
}

/* One that is negative or absurd is beyond every array. */
static size_t index_of(struct cubepl_run *run, const struct cubepl_term *variable)
{
    double index = variable->first ? number_of(run, variable->first) : 0;

    return index >= 0 && index < INT32_MAX ? (size_t)index : INT32_MAX;
}

/* In CubePL, zero times or over anything is zero. */
static double evaluate_binary(struct cubepl_run *run, const struct cubepl_term *term)
{
    enum cubepl_operation operation = term->operation;
    double left = number_of(run, term->first);

    if (left == 0 &&
        (operation == CUBEPL_MULTIPLY || operation == CUBEPL_DIVIDE || operation == CUBEPL_AND))
        return 0;
    if (left != 0 && operation == CUBEPL_OR)
        return 1;
    return combine(operation, left, number_of(run, term->second));
}

static bool are_alike(struct cubepl_run *run, const struct cubepl_term *term)
{
    const char *left = text_of(run, term->first), *right = text_of(run, term->second);

    return (term->operation == CUBEPL_SAME_TEXT
                ? strcmp(left, right)
                : strcasecmp_l(left, right, cx_plain_locale())) == 0;
}

/* A statement gives the value that it returns, if `run->returned`. */
static struct cubepl_value execute(struct cubepl_run *run, const struct cubepl_term *term)
{
    struct cubepl_value value = nothing;

    switch (term->operation) {
    case CUBEPL_BLOCK:
        for (term = term->first; term && !run->returned && !run->failure; term = term->next)
            value = evaluate(run, term);
        break;
    case CUBEPL_RETURN: /* the statement, or else the block that it leaves */
        value = evaluate(run, term->second ? term->second : term->first);
        run->returned = term->second;
        break;
    case CUBEPL_IF:
        term = number_of(run, term->first) != 0 ? term->second : term->third;
        return term ? evaluate(run, term) : nothing;
    case CUBEPL_WHILE:
        while (!run->returned && !run->failure && number_of(run, term->first) != 0)
            value = evaluate(run, term->second);
        break;
    case CUBEPL_ASSIGN:
        value = evaluate(run, term->second);
        assign(run, term->first, index_of(run, term->first), value);
        return nothing;
    default:
        if (!run->initializes)
            return fail(run, "its CubePL program changes a metric outside an initialization");
        run->cubepl->cube->metrics.items[term->metric].value = term->first->constant.text;
    }
    return value;
}

static struct cubepl_value evaluate(struct cubepl_run *run, const struct cubepl_term *term)
{
    size_t index;

    if (!spend(run, 1))
        return nothing;
    switch (term->operation) {
    case CUBEPL_CONSTANT:
        return term->constant;
    case CUBEPL_METRIC:
        run->varies = true;
        if (!run->operands)
            return fail(run, "a CubePL initialization reads a metric");
        return number(run->operands[term->operand]
                                   [term->view == CUBEPL_SAME_VIEW ? (int)run->view : term->view]);
    case CUBEPL_VARIABLE:
        index = index_of(run, term);
        return index < size_of(run, term) ? term->variable->cells.items[index] : nothing;
    case CUBEPL_BUILTIN:
        index = index_of(run, term);
        return index < size_of(run, term) ? cx_cubepl_builtin(term->builtin, run, index) : nothing;
    case CUBEPL_SIZE:
        return number((double)size_of(run, term->first));
    case CUBEPL_DEFINED:
        return number(size_of(run, term->first) > 0);
    case CUBEPL_FUNCTION:
        return number(term->function(number_of(run, term->first)));
    case CUBEPL_LOWERCASE:
    case CUBEPL_UPPERCASE:
        return change_case(run, text_of(run, term->first), term->operation == CUBEPL_UPPERCASE);
    case CUBEPL_MATCH:
        return number(matches(run, term->pattern, text_of(run, term->first)));
    case CUBEPL_SAME_TEXT:
    case CUBEPL_SIMILAR_TEXT:
        return number(are_alike(run, term));
    default:
        return term->operation < CUBEPL_BLOCK ? number(evaluate_binary(run, term))
                                              : execute(run, term);
    }
}

/* NOLINTEND(misc-no-recursion) */

double cx_cubepl_run(const struct cubepl_program *program, struct cubepl_run *run)
{
    run->cubepl->runs++;
    cx_arena_reset(&run->cubepl->scratch);

    double result = number_of(run, program->body);
    return run->failure ? NAN : result;
}

static void free_variable(void *variable)
{
    free(((struct cubepl_variable *)variable)->cells.items);
}

void cx_cubepl_free(struct cubepl *cubepl)
{
    for (struct cubepl_pattern *pattern = cubepl->patterns; pattern; pattern = pattern->next)
        if (pattern->is_compiled)
            regfree(&pattern->compiled);
    cx_table_clear(&cubepl->variables, free_variable);
    cx_arena_free(&cubepl->scratch);
}
