/* CubePL, the language of derived metrics. A program is compiled to a tree of terms, which is then
 * walked. Both the height of that tree and the steps of a run are bounded. */
#ifndef CX_READERS_CUBE_CUBEPL_H
#define CX_READERS_CUBE_CUBEPL_H

#include "readers/cube/model.h"

#include <regex.h>

/* A number, unless it has a text. */
struct cubepl_value {
    double number;
    const char *text;
};

/* Every variable is an array. One that no program declares global starts each run empty. */
struct cubepl_variable {
    struct cx_entry entry;
    bool is_global;
    uint64_t run; /* the latest that set it */
    CX_VECTOR(struct cubepl_value) cells;
};

struct cubepl_pattern {
    struct cubepl_pattern *next;
    const char *text;
    bool is_compiled;
    regex_t compiled;
};

/* clang-format off */
enum cubepl_operation {
    CUBEPL_CONSTANT, CUBEPL_METRIC, CUBEPL_VARIABLE, CUBEPL_BUILTIN, CUBEPL_SIZE, CUBEPL_DEFINED,
    CUBEPL_FUNCTION, CUBEPL_LOWERCASE, CUBEPL_UPPERCASE, CUBEPL_MATCH,
    CUBEPL_ADD, CUBEPL_SUBTRACT, CUBEPL_MULTIPLY, CUBEPL_DIVIDE, CUBEPL_POWER, CUBEPL_MIN, CUBEPL_MAX,
    CUBEPL_EQUAL, CUBEPL_UNEQUAL, CUBEPL_LESS, CUBEPL_AT_MOST, CUBEPL_GREATER, CUBEPL_AT_LEAST,
    CUBEPL_AND, CUBEPL_OR, CUBEPL_XOR, CUBEPL_SAME_TEXT, CUBEPL_SIMILAR_TEXT,
    CUBEPL_BLOCK, CUBEPL_RETURN, CUBEPL_IF, CUBEPL_WHILE, CUBEPL_ASSIGN, CUBEPL_SET_VALUE
};
/* clang-format on */

enum { CUBEPL_SAME_VIEW = 2 }; /* beside the two of cortex_view */

struct cubepl_term {
    enum cubepl_operation operation;
    int height;
    struct cubepl_term *first, *second, *third; /* operands; an index; a condition and branches */
    struct cubepl_term *next;                   /* statement */
    union {
        struct cubepl_value constant;
        struct {
            int operand, view;
        };
        int metric;
        struct cubepl_variable *variable;
        const struct cubepl_builtin *builtin;
        struct cubepl_pattern *pattern;
        double (*function)(double);
    };
};

struct cubepl_program {
    struct cubepl_term *body;
    CX_VECTOR(int) operands; /* the metrics it reads; the owner frees the items */
    bool reads_view[CUBEPL_SAME_VIEW + 1];
    bool uses_variables, uses_builtins;
};

/* What the programs of one file share. A zeroed one with `cube` set is ready. */
struct cubepl {
    struct cube *cube;
    int *node_by_id; /* NULL unless the ids are 0 to n - 1; programs then count in preorder */
    struct cx_table variables;
    struct cubepl_pattern *patterns;
    struct cx_arena scratch;
    uint64_t runs;
};

/* One run of a program. Its caller sets all but the last three members. */
struct cubepl_run {
    struct cubepl *cubepl;
    int metric, node, location; /* the last two may be negative, for several at once */
    cortex_view view;
    const double (*operands)[2];
    bool initializes; /* only then may it change globals and metrics */
    int64_t steps;    /* that are left */

    bool varies;         /* whether the result may differ at another location */
    bool returned;       /* private */
    const char *failure; /* or NULL */
};

/* The one failure that is not the program's fault. */
extern const char cx_cubepl_no_memory[];

/* Gives NULL, or why the text cannot be run. That lives as long as the cube. */
const char *cx_cubepl_compile(struct cubepl *cubepl, const char *text,
                              struct cubepl_program *program);

/* NaN if it fails. */
double cx_cubepl_run(const struct cubepl_program *program, struct cubepl_run *run);

void cx_cubepl_free(struct cubepl *cubepl);

/* The variables that describe the profile, such as ${cube::region::name}. NULL if there is none. */
const struct cubepl_builtin *cx_cubepl_find_builtin(const char *name, size_t length);
size_t cx_cubepl_builtin_size(const struct cubepl_builtin *builtin, const struct cube *cube);
struct cubepl_value cx_cubepl_builtin(const struct cubepl_builtin *builtin, struct cubepl_run *run,
                                      size_t index);

#endif
