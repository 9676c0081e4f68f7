/* A formula is compiled into steps for a stack machine. */
#include "readers/hpcrun/formula.h"

#include "support/locale.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STEPS = 64 };
enum { CONSTANT = 'c', OPERAND = '#', MINIMUM = '<', MAXIMUM = '>' }; /* and + - * / ^ */

struct program {
    cortex_formula formula;
    int operands[MOST_STEPS];
    int count;
    struct step {
        char action;
        double constant;
    } steps[MOST_STEPS];
};

struct parser {
    const char *at;
    const int *metrics;
    size_t metric_count;
    int depth;
    struct program program;
};

static double operate(char action, double left, double right)
{
    switch (action) {
    case '+':
        return left + right;
    case '-':
        return left - right;
    case '*':
        return left * right;
    case '/':
        return right == 0 ? NAN : left / right;
    case '^':
        return pow(left, right);
    default:
        return isnan(left) || (action == MINIMUM ? left < right : left > right) ? left : right;
    }
}

static double evaluate(const cortex_formula *self, int, int, cortex_view view,
                       const double (*values)[2])
{
    const struct program *program = (const struct program *)self;
    double stack[MOST_STEPS] = {};
    int height = 0;

    for (const struct step *step = program->steps; step < program->steps + program->count; step++) {
        if (step->action == CONSTANT) {
            stack[height++] = step->constant;
        } else if (step->action == OPERAND) {
            stack[height++] = (*values++)[view];
        } else if (height >= 2) {
            height--;
            stack[height - 1] = operate(step->action, stack[height - 1], stack[height]);
        }
    }
    return stack[0];
}

static bool emit(struct parser *parser, char action, double constant)
{
    if (parser->program.count == MOST_STEPS)
        return false;
    parser->program.steps[parser->program.count++] = (struct step){action, constant};
    return true;
}

static bool accept_word(struct parser *parser, const char *word)
{
    parser->at += strspn(parser->at, " \t");
    if (strncmp(parser->at, word, strlen(word)) != 0)
        return false;
    parser->at += strlen(word);
    return true;
}

static bool parse_operand(struct parser *parser)
{
    char *end;
    unsigned long index = strtoul(parser->at, &end, 10);

    if (end == parser->at || index >= parser->metric_count || !emit(parser, OPERAND, 0))
        return false;
    parser->at = end;
    parser->program.operands[parser->program.formula.operand_count++] = parser->metrics[index];
    return true;
}

static bool parse_constant(struct parser *parser)
{
    char *end;

    if (!isdigit((uint8_t)*parser->at))
        return false;
    double constant = strtod_l(parser->at, &end, cx_plain_locale());
    parser->at = end;
    return emit(parser, CONSTANT, constant);
}

enum binding { NO_OPERATOR, SUM, PRODUCT, POWER };

static enum binding binding_of(char sign)
{
    return sign == '^'                  ? POWER
           : sign == '*' || sign == '/' ? PRODUCT
           : sign == '+' || sign == '-' ? SUM
                                        : NO_OPERATOR;
}

/* NOLINTBEGIN(misc-no-recursion): parse_expression limits the depth */
static bool parse_expression(struct parser *parser, enum binding weakest);

static bool parse_arguments(struct parser *parser, char action)
{
    bool good = accept_word(parser, "(") && parse_expression(parser, SUM);

    while (good && accept_word(parser, ","))
        good = parse_expression(parser, SUM) && emit(parser, action, 0);
    return good && accept_word(parser, ")");
}

static bool parse_term(struct parser *parser)
{
    if (accept_word(parser, "#"))
        return parse_operand(parser);
    if (accept_word(parser, "("))
        return parse_expression(parser, SUM) && accept_word(parser, ")");
    if (accept_word(parser, "-"))
        return emit(parser, CONSTANT, 0) && parse_expression(parser, POWER) && emit(parser, '-', 0);
    if (accept_word(parser, "min"))
        return parse_arguments(parser, MINIMUM);
    if (accept_word(parser, "max"))
        return parse_arguments(parser, MAXIMUM);
    return parse_constant(parser);
}

static bool parse_expression(struct parser *parser, enum binding weakest)
{
    bool good = ++parser->depth < MOST_STEPS && parse_term(parser);

    while (good && accept_word(parser, "") && binding_of(*parser->at) >= weakest) {
        char sign = *parser->at++;
        good = parse_expression(parser, sign == '^' ? POWER : binding_of(sign) + 1) &&
               emit(parser, sign, 0);
    }
    parser->depth--;
    return good;
}
/* NOLINTEND(misc-no-recursion) */

const cortex_formula *cx_hpcrun_formula(struct cx_arena *arena, const char *text,
                                        const int *metrics, size_t metric_count)
{
    struct parser parser = {text, metrics, metric_count, .program.formula.evaluate = evaluate};

    if (!parse_expression(&parser, SUM) || *parser.at)
        return nullptr;
    struct program *program = cx_arena_copy(arena, &parser.program, sizeof *program);
    if (!program)
        return nullptr;
    program->formula.operands = program->operands;
    return &program->formula;
}
