#include "readers/cube/derived.h"

#include "support/text.h"

#include <cortex/cube.h>

enum { DEEPEST = 32, COSTLIEST = 4096 };

/* Steps for one value, and for all initializations. Both grow with the profile, over which programs
 * may loop. */
enum { STEPS = 100000, STEPS_PER_THING = 50 };
enum { INITIAL_STEPS = 10000000, INITIAL_STEPS_PER_THING = 2000 };

static int64_t things_in(const struct cube *cube)
{
    return (int64_t)(cube->nodes.count + cube->regions.count + cube->locations.count);
}

struct cubepl_run cx_cube_run_at(const struct cube_derivation *derivation, int node, int location,
                                 cortex_view view)
{
    return (struct cubepl_run){.cubepl = derivation->cube->cubepl,
                               .metric = derivation->metric,
                               .node = node,
                               .location = location,
                               .view = view,
                               .steps = STEPS + STEPS_PER_THING * things_in(derivation->cube)};
}

static double evaluate(const cortex_formula *self, int node, int location, cortex_view view,
                       const double (*values)[2])
{
    const struct cube_derivation *derivation = (const struct cube_derivation *)self;
    struct cubepl_run run = cx_cube_run_at(derivation, node, location, view);

    run.operands = values;
    return cx_cubepl_run(&derivation->program, &run);
}

const cortex_formula *cx_cube_formula(const struct cube_metric *metric)
{
    return metric->derivation && metric->origin == CUBE_POSTDERIVED ? &metric->derivation->formula
                                                                    : nullptr;
}

const char *cortex_cube_program(const cortex_formula *formula)
{
    const struct cube_derivation *derivation = (const struct cube_derivation *)formula;

    if (formula->evaluate != evaluate || derivation->program.uses_builtins ||
        derivation->program.uses_variables)
        return nullptr;
    return derivation->cube->metrics.items[derivation->metric].expression;
}

static void drop_derivation(struct cube_metric *metric)
{
    if (metric->derivation)
        free(metric->derivation->program.operands.items);
    metric->derivation = nullptr;
}

/* Takes over a cause from cx_text. */
static void give_up(struct cube *cube, struct cube_metric *metric, char *cause)
{
    metric->unavailable = cx_cube_keep(cube, cause, strlen(cause));
    drop_derivation(metric);
    cx_text_free(cause);
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

/* Gives NULL, or from cx_text why the globals cannot be trusted. */
static char *initialize(struct cube *cube)
{
    int64_t steps = INITIAL_STEPS + INITIAL_STEPS_PER_THING * things_in(cube);

    CX_EACH (metric, cube->metrics) {
        struct cubepl_program program = {};
        struct cubepl_run run = {.cubepl = cube->cubepl,
                                 .metric = (int)(metric - cube->metrics.items),
                                 .node = CORTEX_NONE,
                                 .location = CORTEX_NONE,
                                 .initializes = true,
                                 .steps = steps};

        if (is_blank(metric->initialization))
            continue;
        run.failure = cx_cubepl_compile(cube->cubepl, metric->initialization, &program);
        if (!run.failure)
            cx_cubepl_run(&program, &run);
        free(program.operands.items);
        if (run.failure == cx_cubepl_no_memory)
            cx_cube_out_of_memory(cube);
        if (run.failure)
            return cx_text("the initialization of %s fails: %s", metric->name, run.failure);
        steps = run.steps;
    }
    return nullptr;
}

static const char *compile(struct cube *cube, struct cube_metric *metric)
{
    if (!cube->is_archive)
        return "a CUBE3 file cannot have derived metrics";
    if (!is_blank(metric->aggregation))
        return "it has its own way of adding up (cubeplaggr), which Cortex does not evaluate";
    metric->derivation = cx_cube_take(cube, 1, sizeof *metric->derivation);
    if (!metric->derivation)
        return cx_cubepl_no_memory;

    struct cubepl_program *program = &metric->derivation->program;
    const char *failure = cx_cubepl_compile(cube->cubepl, metric->expression, program);
    metric->derivation->cube = cube;
    metric->derivation->metric = (int)(metric - cube->metrics.items);
    metric->derivation->formula =
        (cortex_formula){(int)program->operands.count, program->operands.items, evaluate};
    return failure;
}

/* Most programs that fail do so everywhere, and one trial finds that out in time to say so. */
static const char *try_once(const struct cube_metric *metric)
{
    const struct cube_derivation *derivation = metric->derivation;
    size_t count = derivation->program.operands.count;
    struct cubepl_run run =
        cx_cube_run_at(derivation, derivation->cube->nodes.count ? 0 : -1, 0, metric->stored);
    double ones[count + 1][2];

    for (size_t i = 0; i <= count; i++)
        ones[i][CORTEX_EXCLUSIVE] = ones[i][CORTEX_INCLUSIVE] = 1;
    run.operands = (const double (*)[2])ones;
    cx_cubepl_run(&derivation->program, &run);
    return run.failure;
}

/* Gives a metric its place in the order of evaluation, if its operands have theirs by now. */
static void place(struct cube *cube, struct cube_metric *metric, int depth)
{
    struct cube_derivation *derivation = metric->derivation;
    int cost = 1;

    CX_EACH (index, derivation->program.operands) {
        const struct cube_metric *operand = &cube->metrics.items[*index];
        const struct cube_derivation *before = operand->derivation;

        if (*operand->unavailable) {
            give_up(cube, metric, cx_text("it needs %s, which is unavailable", operand->name));
            return;
        }
        if (before && (!before->depth || before->depth == depth))
            return;
        cost += before && cx_cube_formula(operand) ? before->cost : 1;
    }
    derivation->depth = depth;
    derivation->cost = cost;
    if (cost > COSTLIEST)
        give_up(cube, metric, cx_text("it takes more than %d other values", COSTLIEST));
    else if (!CX_APPEND(cube->evaluation_order, derivation->metric))
        cx_cube_out_of_memory(cube);
}

static void order(struct cube *cube)
{
    for (int depth = 1; depth <= DEEPEST + 1; depth++)
        CX_EACH (metric, cube->metrics) {
            if (!metric->derivation || metric->derivation->depth)
                continue;
            if (depth <= DEEPEST)
                place(cube, metric, depth);
            else
                give_up(cube, metric,
                        cx_text("it is derived in a circle, or in more than %d stages", DEEPEST));
        }
}

static int *nodes_by_id(struct cube *cube)
{
    int *nodes = cx_cube_take(cube, cube->nodes.count, sizeof(int));

    for (int node = 0; nodes && node < (int)cube->nodes.count; node++) {
        if ((size_t)cube->nodes.items[node].id >= cube->nodes.count)
            return nullptr;
        nodes[cube->nodes.items[node].id] = node;
    }
    return nodes;
}

bool cx_cube_prepare_derived(struct cube *cube)
{
    cube->cubepl = cx_cube_take(cube, 1, sizeof *cube->cubepl);
    if (!cube->cubepl)
        return false;
    cube->cubepl->cube = cube;
    cube->cubepl->node_by_id = nodes_by_id(cube);

    char *no_globals = initialize(cube);
    CX_EACH (metric, cube->metrics) {
        if (metric->origin == CUBE_STORED || *metric->unavailable || cube_is_void(metric))
            continue;

        const char *failure = compile(cube, metric);
        if (!failure && no_globals && metric->derivation->program.uses_variables)
            failure = no_globals;
        if (failure || (failure = try_once(metric)))
            give_up(cube, metric, cx_text("%s", failure));
        if (failure == cx_cubepl_no_memory)
            cx_cube_out_of_memory(cube);
    }
    cx_text_free(no_globals);
    order(cube);
    return !cube->error;
}

void cx_cube_free_derived(struct cube *cube)
{
    CX_EACH (metric, cube->metrics)
        drop_derivation(metric);
    if (cube->cubepl)
        cx_cubepl_free(cube->cubepl);
    free(cube->evaluation_order.items);
}
