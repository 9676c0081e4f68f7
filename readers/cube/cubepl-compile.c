/* Recursive descent, straight from the text. After a failure every rule gives a harmless term. */
#include "readers/cube/cubepl.h"
#include "stream/profile.h"
#include "support/locale.h"
#include "support/text.h"

#include <math.h>

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { DEEPEST = 100, HIGHEST = 500, LONGEST_PROGRAM = 1 << 22 };
enum { LONGEST_PATTERN = 1 << 14, DEEPEST_PATTERN = 8, MOST_REPEATS = 64 };
enum precedence { LOGIC, COMPARISON, SUM, PRODUCT, POWER, SIGN };

struct parser {
    struct cubepl *cubepl;
    struct cubepl_program *program;
    const char *start, *at;
    int depth;
    const char *failure;
    struct cubepl_term harmless;
};

struct name {
    const char *start;
    size_t length;
};

/* Longer spellings come first. */
static const struct {
    const char *spelling;
    enum precedence precedence;
    enum cubepl_operation operation;
} operators[] = {
    {"and", LOGIC, CUBEPL_AND},
    {"or", LOGIC, CUBEPL_OR},
    {"xor", LOGIC, CUBEPL_XOR},
    {"==", COMPARISON, CUBEPL_EQUAL},
    {"!=", COMPARISON, CUBEPL_UNEQUAL},
    {"<=", COMPARISON, CUBEPL_AT_MOST},
    {">=", COMPARISON, CUBEPL_AT_LEAST},
    {"<", COMPARISON, CUBEPL_LESS},
    {">", COMPARISON, CUBEPL_GREATER},
    {"eq", COMPARISON, CUBEPL_SAME_TEXT},
    {"seq", COMPARISON, CUBEPL_SIMILAR_TEXT},
    {"=~", COMPARISON, CUBEPL_MATCH},
    {"+", SUM, CUBEPL_ADD},
    {"-", SUM, CUBEPL_SUBTRACT},
    {"*", PRODUCT, CUBEPL_MULTIPLY},
    {"/", PRODUCT, CUBEPL_DIVIDE},
    {"^", POWER, CUBEPL_POWER},
};

#define FUNCTION(name, result)   \
    static double name(double x) \
    {                            \
        return result;           \
    }

FUNCTION(sign_of, (x > 0) - (x < 0))
FUNCTION(positive_part, x > 0 ? x : 0)
FUNCTION(negative_part, x < 0 ? x : 0)
FUNCTION(negated, 0 - x)
FUNCTION(is_false, x == 0)

static const struct {
    const char *name;
    double (*function)(double);
} functions[] = {
    {"sqrt", sqrt},         {"sin", sin},           {"asin", asin},   {"cos", cos},
    {"acos", acos},         {"tan", tan},           {"atan", atan},   {"exp", exp},
    {"log", log},           {"abs", fabs},          {"floor", floor}, {"ceil", ceil},
    {"pos", positive_part}, {"neg", negative_part}, {"sgn", sign_of}, {"not", is_false}};

/* ---- Text ---- */

static struct cubepl_term *fail(struct parser *parser, const char *cause)
{
    int line = 1;

    if (!parser->failure) {
        for (const char *at = parser->start; at < parser->at; at++)
            line += *at == '\n';

        int shown = (int)strcspn(parser->at, "\r\n");
        char *text = cx_text("line %d of its CubePL program, at \"%.*s\": %s", line,
                             shown < 32 ? shown : 32, parser->at, cause);
        parser->failure = cx_cube_keep(parser->cubepl->cube, text, strlen(text));
        cx_text_free(text);
    }
    parser->at = "";
    return &parser->harmless;
}

static struct cubepl_term *out_of_memory(struct parser *parser)
{
    cx_cube_out_of_memory(parser->cubepl->cube);
    return fail(parser, cx_cubepl_no_memory);
}

static char peek(struct parser *parser)
{
    for (;;) {
        parser->at += strspn(parser->at, " \t\r\n");
        if (strncmp(parser->at, "//", 2) != 0)
            return *parser->at;
        parser->at += strcspn(parser->at, "\n");
    }
}

/* A word is not taken from the start of a longer one. */
static bool accept(struct parser *parser, const char *spelling)
{
    size_t length = strlen(spelling);

    if (peek(parser) != *spelling || strncmp(parser->at, spelling, length) != 0 ||
        (strchr(WORD, spelling[length - 1]) && strspn(parser->at + length, WORD)))
        return false;
    parser->at += length;
    return true;
}

static void expect(struct parser *parser, const char *spelling)
{
    char cause[32];

    if (accept(parser, spelling))
        return;
    snprintf(cause, sizeof cause, "%s is expected", spelling);
    fail(parser, cause);
}

static struct name read_name(struct parser *parser)
{
    peek(parser);

    struct name name = {parser->at, strspn(parser->at, WORD ":#-=")};
    parser->at += name.length;
    if (!name.length)
        fail(parser, "a name is expected");
    return name;
}

static struct name read_name_between(struct parser *parser, const char *open, const char *close)
{
    expect(parser, open);

    struct name name = read_name(parser);
    expect(parser, close);
    return name;
}

/* A backslash hides the delimiter, and is otherwise kept. */
static const char *read_delimited(struct parser *parser, const char *delimiter)
{
    expect(parser, delimiter);

    const char *end = parser->at;
    while (*end && *end != *delimiter)
        end += *end == '\\' && end[1] ? 2 : 1;

    char *text = cx_cube_take(parser->cubepl->cube, (size_t)(end - parser->at) + 1, 1);
    for (char *to = text; text && parser->at < end; parser->at++)
        if (parser->at[0] != '\\' || parser->at[1] != *delimiter)
            *to++ = *parser->at;
    expect(parser, delimiter);
    return text ? text : "";
}

/* ---- Terms ---- */

static int height_of(const struct cubepl_term *term)
{
    return term ? term->height : 0;
}

static struct cubepl_term *make(struct parser *parser, struct cubepl_term term)
{
    struct cubepl_term *made = cx_cube_take(parser->cubepl->cube, 1, sizeof *made);
    const struct cubepl_term *below[] = {term.first, term.second, term.third};

    for (int i = 0; i < 3; i++)
        if (height_of(below[i]) >= term.height)
            term.height = height_of(below[i]) + 1;
    if (!made || term.height > HIGHEST)
        return made ? fail(parser, "the expression is too long") : out_of_memory(parser);
    *made = term;
    return made;
}

#define MAKE(parser, kind, ...) make(parser, (struct cubepl_term){.operation = (kind), __VA_ARGS__})

static struct cubepl_term *number(struct parser *parser, double value)
{
    return MAKE(parser, CUBEPL_CONSTANT, .constant.number = value);
}

static struct cubepl_term *apply(struct parser *parser, double (*function)(double),
                                 struct cubepl_term *argument)
{
    return MAKE(parser, CUBEPL_FUNCTION, .first = argument, .function = function);
}

static struct cubepl_term *variable_named(struct parser *parser, struct name name)
{
    const struct cubepl_builtin *builtin = cx_cubepl_find_builtin(name.start, name.length);
    struct cx_table *table = &parser->cubepl->variables;
    struct cubepl_variable *variable = cx_table_find(table, name.start, name.length);

    parser->program->uses_builtins |= builtin != nullptr;
    if (builtin)
        return MAKE(parser, CUBEPL_BUILTIN, .builtin = builtin);
    if (!parser->failure &&
        (strncmp(name.start, "cube::", 6) == 0 || strncmp(name.start, "calculation::", 13) == 0)) {
        parser->at = name.start;
        return fail(parser, "Cortex does not provide this variable");
    }
    if (!variable && (!(variable = cx_cube_take(parser->cubepl->cube, 1, sizeof *variable)) ||
                      !cx_table_add(table, variable, name.start, name.length)))
        return out_of_memory(parser);
    parser->program->uses_variables = true;
    return MAKE(parser, CUBEPL_VARIABLE, .variable = variable);
}

/* regcomp and regexec can take exponential time over back references and nested repeats. */
static bool is_tame(const char *pattern)
{
    long depth = 0, repeats = 1;

    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && (!*++at || (strchr(WORD, *at) && !strchr("wWsSbB", *at))))
            return false;
        if (at > pattern && at[-1] == '\\')
            continue;
        if (strchr("*+?}", *at) && at[1] && strchr("*+?{", at[1]))
            return false;
        depth += (*at == '(') - (*at == ')' && depth > 0);
        if (*at == '{') {
            char *end;
            long least = strtol(at + 1, &end, 10);
            long most = *end != ',' ? least : end[1] == '}' ? 2 : strtol(end + 1, nullptr, 10);

            most = least > most ? least : most;
            repeats *= most > MOST_REPEATS ? MOST_REPEATS + 1 : most > 1 ? most : 1;
        }
        if (depth > DEEPEST_PATTERN || repeats > MOST_REPEATS || at - pattern > LONGEST_PATTERN)
            return false;
    }
    return true;
}

static struct cubepl_term *parse_match(struct parser *parser, struct cubepl_term *subject)
{
    struct cubepl_pattern *pattern = cx_cube_take(parser->cubepl->cube, 1, sizeof *pattern);

    if (!pattern)
        return out_of_memory(parser);
    pattern->text = read_delimited(parser, "/");
    pattern->next = parser->cubepl->patterns;
    parser->cubepl->patterns = pattern;
    if (!is_tame(pattern->text))
        return fail(parser, "the regular expression before this is too complex");
    return MAKE(parser, CUBEPL_MATCH, .first = subject, .pattern = pattern);
}

static int parse_view(struct parser *parser)
{
    if (accept(parser, "e"))
        return CORTEX_EXCLUSIVE;
    if (accept(parser, "i"))
        return CORTEX_INCLUSIVE;
    accept(parser, "*");
    return CUBEPL_SAME_VIEW;
}

/* Remapping drops the metrics of unused paradigms and keeps references to them, which are 0. */
static struct cubepl_term *parse_metric(struct parser *parser)
{
    struct cubepl_program *program = parser->program;
    size_t operand = 0;

    accept(parser, "context::");

    struct name name = read_name(parser);
    if (memchr(name.start, ':', name.length)) {
        parser->at = name.start;
        return fail(parser, "Cortex does not evaluate this kind of metric reference");
    }
    expect(parser, "(");

    int metric = cx_cube_find_metric(parser->cubepl->cube, name.start, name.length);
    int view = parse_view(parser);
    if (accept(parser, ",") && parse_view(parser) == CORTEX_EXCLUSIVE)
        return fail(parser, "Cortex has no exclusive view of the system tree");
    expect(parser, ")");
    if (metric == CORTEX_NONE)
        return number(parser, 0);
    while (operand < program->operands.count && program->operands.items[operand] != metric)
        operand++;
    if (operand == CX_MOST_OPERANDS)
        return fail(parser, "it reads too many metrics");
    if (operand == program->operands.count && !CX_APPEND(program->operands, metric))
        return out_of_memory(parser);
    program->reads_view[view] = true;
    return MAKE(parser, CUBEPL_METRIC, .operand = (int)operand, .view = view);
}

static struct cubepl_term *parse_set_value(struct parser *parser)
{
    struct name name = read_name(parser);
    int metric = cx_cube_find_metric(parser->cubepl->cube, name.start, name.length);

    expect(parser, "(");

    const char *property = read_delimited(parser, "\"");
    expect(parser, ",");

    const char *value = read_delimited(parser, "\"");
    expect(parser, ")");
    if (metric == CORTEX_NONE || strcmp(property, "value") != 0)
        return number(parser, 0);
    return MAKE(parser, CUBEPL_SET_VALUE, .metric = metric,
                .first = MAKE(parser, CUBEPL_CONSTANT, .constant.text = value));
}

/* NOLINTBEGIN(misc-no-recursion): `nested` bounds it */

static struct cubepl_term *parse_expression(struct parser *parser, int lowest);
static struct cubepl_term *parse_block(struct parser *parser);

static struct cubepl_term *nested(struct parser *parser,
                                  struct cubepl_term *(*rule)(struct parser *parser))
{
    struct cubepl_term *term =
        ++parser->depth > DEEPEST ? fail(parser, "it is nested too deeply") : rule(parser);

    parser->depth--;
    return term;
}

static struct cubepl_term *parse_between(struct parser *parser, const char *open, const char *close)
{
    expect(parser, open);

    struct cubepl_term *term = parse_expression(parser, LOGIC);
    expect(parser, close);
    return term;
}

static struct cubepl_term *parse_variable(struct parser *parser)
{
    struct cubepl_term term = *variable_named(parser, read_name_between(parser, "{", "}"));

    if (peek(parser) == '[')
        term.first = parse_between(parser, "[", "]");
    return make(parser, term);
}

static struct cubepl_term *parse_pair(struct parser *parser, enum cubepl_operation operation)
{
    struct cubepl_term *first = parse_between(parser, "(", ",");
    struct cubepl_term *second = parse_expression(parser, LOGIC);

    expect(parser, ")");
    return MAKE(parser, operation, .first = first, .second = second);
}

static struct cubepl_term *parse_call(struct parser *parser)
{
    for (size_t i = 0; i < CX_COUNT(functions); i++)
        if (accept(parser, functions[i].name))
            return apply(parser, functions[i].function, parse_between(parser, "(", ")"));
    if (accept(parser, "min"))
        return parse_pair(parser, CUBEPL_MIN);
    if (accept(parser, "max"))
        return parse_pair(parser, CUBEPL_MAX);
    if (accept(parser, "lowercase"))
        return MAKE(parser, CUBEPL_LOWERCASE, .first = parse_between(parser, "(", ")"));
    if (accept(parser, "uppercase"))
        return MAKE(parser, CUBEPL_UPPERCASE, .first = parse_between(parser, "(", ")"));

    bool is_size = accept(parser, "sizeof");
    if (is_size || accept(parser, "defined"))
        return MAKE(parser, is_size ? CUBEPL_SIZE : CUBEPL_DEFINED,
                    .first = variable_named(parser, read_name_between(parser, "(", ")")));
    return fail(parser, "this is not an expression that Cortex evaluates");
}

static struct cubepl_term *parse_operand(struct parser *parser)
{
    char first = peek(parser), *end;

    if ((first >= '0' && first <= '9') || first == '.') {
        double value = strtod_l(parser->at, &end, cx_plain_locale());

        if (end == parser->at)
            return fail(parser, "a number is expected");
        parser->at = end;
        return number(parser, value);
    }
    if (first == '(')
        return parse_between(parser, "(", ")");
    if (first == '|')
        return apply(parser, fabs, parse_between(parser, "|", "|"));
    if (first == '"')
        return MAKE(parser, CUBEPL_CONSTANT, .constant.text = read_delimited(parser, "\""));
    if (first == '{')
        return MAKE(parser, CUBEPL_RETURN, .first = parse_block(parser));
    if (accept(parser, "-"))
        return apply(parser, negated, parse_expression(parser, SIGN));
    if (accept(parser, "$"))
        return parse_variable(parser);
    if (accept(parser, "metric::"))
        return parse_metric(parser);
    if (accept(parser, "true"))
        return number(parser, 1);
    return accept(parser, "false") ? number(parser, 0) : parse_call(parser);
}

/* All operators group from the left. */
static struct cubepl_term *parse_expression(struct parser *parser, int lowest)
{
    struct cubepl_term *term = nested(parser, parse_operand);

    for (size_t i = 0; i < CX_COUNT(operators);) {
        if ((int)operators[i].precedence < lowest || !accept(parser, operators[i].spelling)) {
            i++;
            continue;
        }
        term = operators[i].operation == CUBEPL_MATCH
                   ? parse_match(parser, term)
                   : MAKE(parser, operators[i].operation, .first = term,
                          .second = parse_expression(parser, (int)operators[i].precedence + 1));
        i = 0;
    }
    return term;
}

static struct cubepl_term *parse_if(struct parser *parser)
{
    struct cubepl_term term = {.operation = CUBEPL_IF, .first = parse_between(parser, "(", ")")};

    term.second = parse_block(parser);
    if (accept(parser, "elseif"))
        term.third = nested(parser, parse_if);
    else if (accept(parser, "else"))
        term.third = parse_block(parser);
    return make(parser, term);
}

static struct cubepl_term *parse_statement(struct parser *parser)
{
    struct cubepl_term *first;

    if (accept(parser, "if"))
        return parse_if(parser);
    if (accept(parser, "while")) {
        first = parse_between(parser, "(", ")");
        return MAKE(parser, CUBEPL_WHILE, .first = first, .second = parse_block(parser));
    }
    if (accept(parser, "return"))
        return MAKE(parser, CUBEPL_RETURN, .second = parse_expression(parser, LOGIC));
    if (accept(parser, "cube::metric::set::"))
        return parse_set_value(parser);

    bool is_global = accept(parser, "global");
    if (is_global || accept(parser, "local")) {
        first = variable_named(parser, read_name_between(parser, "(", ")"));
        if (first->operation == CUBEPL_VARIABLE)
            first->variable->is_global |= is_global;
        return number(parser, 0);
    }
    if (!accept(parser, "$"))
        return fail(parser, "this is not a statement that Cortex evaluates");
    first = parse_variable(parser);
    if (first->operation != CUBEPL_VARIABLE)
        return fail(parser, "the variable before this cannot be changed");
    expect(parser, "=");
    return MAKE(parser, CUBEPL_ASSIGN, .first = first, .second = parse_expression(parser, LOGIC));
}

static struct cubepl_term *parse_block(struct parser *parser)
{
    struct cubepl_term block = {.operation = CUBEPL_BLOCK}, **last = &block.first;

    expect(parser, "{");
    while (!parser->failure && !accept(parser, "}")) {
        *last = nested(parser, parse_statement);
        if ((*last)->height >= block.height)
            block.height = (*last)->height + 1;
        last = &(*last)->next;
        accept(parser, ";");
    }
    return make(parser, block);
}

/* NOLINTEND(misc-no-recursion) */

const char *cx_cubepl_compile(struct cubepl *cubepl, const char *text,
                              struct cubepl_program *program)
{
    struct parser parser = {.cubepl = cubepl, .program = program, .start = text, .at = text};

    if (strlen(text) > LONGEST_PROGRAM)
        return "its CubePL program is longer than 4 MiB";
    program->body = parse_expression(&parser, LOGIC);
    if (peek(&parser))
        fail(&parser, "the program should end here");
    if (parser.failure)
        program->body = nullptr;
    return parser.failure;
}
