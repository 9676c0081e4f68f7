/* Prederived metrics are computed in reverse preorder, which reaches a node right after its
 * children. So either view of an operand follows from its row and the sum of the children's
 * inclusive rows, each row is read once, and only the sums of unfinished parents are kept. */
#include "readers/cube/derived.h"
#include "readers/cube/rows.h"

#include <math.h>

/* A metric as the pass sees it. */
struct column {
    const struct cube_metric *metric;
    bool needed, is_operand, needs_both_views;
    struct cube_rows *rows;
    size_t words;             /* in a row */
    cortex_word *own, *other; /* the current node's row, in the stored view and in the other */
    double (*numbers)[2];     /* the same by location and view */
    CX_VECTOR(int) parents;   /* that are unfinished */
    CX_VECTOR(cortex_word) sums;
};

struct pass {
    struct cube *cube;
    struct cx_profile *profile;
    struct column *columns; /* by metric */
    CX_VECTOR(int) order;
};

static void find_needs(struct pass *pass)
{
    const struct cube *cube = pass->cube;

    for (size_t i = cube->evaluation_order.count; i-- > 0;) {
        int index = cube->evaluation_order.items[i];
        const struct cube_metric *metric = &cube->metrics.items[index];
        const struct cubepl_program *program = &metric->derivation->program;

        pass->columns[index].needed |=
            metric->origin == CUBE_PREDERIVED && cx_wants(pass->profile, index);
        if (!pass->columns[index].needed)
            continue;
        CX_EACH (operand, program->operands) {
            struct column *column = &pass->columns[*operand];
            cortex_view other = !cube->metrics.items[*operand].stored;

            column->needed = column->is_operand = true;
            column->needs_both_views |=
                program->reads_view[other] ||
                (program->reads_view[CUBEPL_SAME_VIEW] &&
                 (metric->origin == CUBE_POSTDERIVED || metric->stored == other));
        }
    }
}

static bool open_column(struct pass *pass, int index)
{
    struct cube *cube = pass->cube;
    struct column *column = &pass->columns[index];
    const struct cube_metric *metric = column->metric = &cube->metrics.items[index];

    if (!column->needed)
        return true;
    column->words = cube_row_words(cube, metric);
    column->own = calloc(column->words, sizeof(cortex_word));
    column->other = calloc(column->words, sizeof(cortex_word));
    column->numbers = calloc(cube->locations.count, sizeof *column->numbers);
    if (!column->own || !column->other || !column->numbers || !CX_APPEND(pass->order, index))
        return cx_cube_out_of_memory(cube);
    if (metric->origin == CUBE_STORED && !cube_is_void(metric))
        column->rows = cx_cube_open_rows(cube, metric);
    return !cube->error;
}

static void close_column(struct column *column)
{
    cx_cube_close_rows(column->rows);
    free(column->own);
    free(column->other);
    free(column->numbers);
    free(column->parents.items);
    free(column->sums.items);
}

/* Runs the program at every location, into `column->own`. Gives whether any result is not zero. */
static bool compute(struct pass *pass, struct column *column, int node, cortex_view view)
{
    const struct cube_derivation *derivation = column->metric->derivation;
    const struct cubepl_program *program = &derivation->program;
    const struct cubepl_run start = cx_cube_run_at(derivation, node, 0, view);
    double operands[program->operands.count + 1][2], result = 0;
    bool varies = true, any = false;

    for (size_t location = 0; location < pass->cube->locations.count; location++) {
        if (varies) {
            struct cubepl_run run = start;

            for (size_t i = 0; i < program->operands.count; i++)
                memcpy(operands[i], pass->columns[program->operands.items[i]].numbers[location],
                       sizeof operands[i]);
            run.location = (int)location;
            run.operands = (const double (*)[2])operands;
            result = cx_cubepl_run(program, &run);
            varies = run.varies;
            any |= result != 0;
            if (run.failure)
                return cx_cube_fail(pass->cube, "metric %s, node %d, location %zu: %s",
                                    column->metric->name, pass->cube->nodes.items[node].id,
                                    location, run.failure);
        }
        column->own[location].real = result;
    }
    return any;
}

static void to_numbers(const struct pass *pass, struct column *column, const cortex_word *row,
                       cortex_view view)
{
    const cortex_arithmetic *arithmetic = column->metric->type.arithmetic;

    for (size_t location = 0; location < pass->cube->locations.count; location++)
        column->numbers[location][view] =
            row ? arithmetic->number(arithmetic, row + location * (size_t)arithmetic->words) : NAN;
}

static void combine_rows(const struct column *column, bool subtract, cortex_word *sum,
                         const cortex_word *row)
{
    const cortex_arithmetic *arithmetic = column->metric->type.arithmetic;

    for (size_t i = 0; i < column->words; i += (size_t)arithmetic->words)
        (subtract ? arithmetic->subtract : arithmetic->add)(arithmetic, sum + i, row + i);
}

/* The sum of the node's children so far, or NULL if it is not the latest unfinished parent. */
static cortex_word *sum_below(const struct column *column, int node)
{
    size_t count = column->parents.count;

    return count && column->parents.items[count - 1] == node
               ? column->sums.items + (count - 1) * column->words
               : nullptr;
}

static void find_other_view(struct pass *pass, struct column *column, int node)
{
    bool is_inclusive = column->metric->stored == CORTEX_INCLUSIVE;
    const cortex_word *inclusive = is_inclusive ? column->own : column->other;
    int parent = pass->cube->nodes.items[node].parent;
    cortex_word *sum = sum_below(column, node);

    if (is_inclusive && !column->metric->type.arithmetic->subtract) {
        to_numbers(pass, column, nullptr, CORTEX_EXCLUSIVE);
        return;
    }
    memcpy(column->other, column->own, column->words * sizeof *sum);
    if (sum) {
        combine_rows(column, is_inclusive, column->other, sum);
        column->parents.count--;
    }
    to_numbers(pass, column, column->other, is_inclusive ? CORTEX_EXCLUSIVE : CORTEX_INCLUSIVE);
    if ((sum = sum_below(column, parent)))
        combine_rows(column, false, sum, inclusive);
    else if (CX_RESERVE(column->sums, (column->parents.count + 1) * column->words) &&
             CX_APPEND(column->parents, parent))
        memcpy(sum_below(column, parent), inclusive, column->words * sizeof *sum);
    else
        cx_cube_out_of_memory(pass->cube);
}

static void visit(struct pass *pass, struct column *column, int node)
{
    const struct cube_metric *metric = column->metric;
    const cortex_word *row = column->rows ? cx_cube_row(column->rows, node) : nullptr;

    if (cx_cube_formula(metric)) {
        for (cortex_view view = CORTEX_EXCLUSIVE; view <= CORTEX_INCLUSIVE; view++) {
            compute(pass, column, node, view);
            to_numbers(pass, column, column->own, view);
        }
        return;
    }
    if (metric->derivation) {
        bool any = compute(pass, column, node, metric->stored);

        if ((any || metric->type.arithmetic->empty) && !pass->cube->error)
            cx_cube_deliver_row(pass->cube, pass->profile, metric->derivation->metric, node,
                                column->own);
    } else if (row) {
        memcpy(column->own, row, column->words * sizeof *row);
    } else {
        cx_cube_clear(metric->type.arithmetic, column->own, pass->cube->locations.count);
    }
    if (column->is_operand)
        to_numbers(pass, column, column->own, metric->stored);
    if (column->needs_both_views)
        find_other_view(pass, column, node);
}

void cx_cube_deliver_prederived(struct cube *cube, struct cx_profile *profile)
{
    struct pass pass = {.cube = cube, .profile = profile};

    if (!cube->evaluation_order.count)
        return;
    pass.columns = calloc(cube->metrics.count, sizeof *pass.columns);
    if (!pass.columns) {
        cx_cube_out_of_memory(cube);
        return;
    }
    find_needs(&pass);
    for (int i = 0; i < (int)cube->metrics.count && !cube->error; i++)
        if (!cube->metrics.items[i].derivation)
            open_column(&pass, i);
    CX_EACH (index, cube->evaluation_order)
        open_column(&pass, *index);
    for (int node = (int)cube->nodes.count; node-- > 0 && cx_goes_on(profile);)
        for (size_t i = 0; i < pass.order.count && !cube->error; i++)
            visit(&pass, &pass.columns[pass.order.items[i]], node);
    for (size_t i = 0; i < cube->metrics.count; i++)
        close_column(&pass.columns[i]);
    free(pass.columns);
    free(pass.order.items);
}
