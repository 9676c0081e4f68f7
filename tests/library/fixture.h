/* What the library's tests share. Each test runs in a folder of its own, with the log captured. */
#ifndef TESTS_LIBRARY_FIXTURE_H
#define TESTS_LIBRARY_FIXTURE_H

#include <cortex/cortex-mpich.h>
#include <cortex/dumpi-writer.h>
#include <cortex/stream.h>

#include <check.h>

enum { WORLD = DUMPI_COMM_WORLD };

struct rank {
    cortex_dumpi_writer *writer;
    int rank, size;
    int seconds; /* each record takes one */
    uint16_t thread;
};

void record(struct rank *r, dumpi_function function, const void *arguments);

#define CALL(r, name, type, ...) record(r, DUMPI_##name, &(dumpi_##type){__VA_ARGS__})

/* Writes the trace "t", with the program between MPI_Init and MPI_Finalize. */
void write_trace(int size, void (*program)(struct rank *r));

/* With the right size and rank, and asserted to open. */
cortex_dumpi_profile *open_rank(int size, int rank);

/* Those of a callback. */
#define PARAMETERS(type)                                                                 \
    [[maybe_unused]] const type *call, [[maybe_unused]] uint16_t thread,                 \
        [[maybe_unused]] const dumpi_time *cpu, [[maybe_unused]] const dumpi_time *wall, \
        [[maybe_unused]] const dumpi_perfinfo *perf, [[maybe_unused]] void *user

struct log {
    int counts[CORTEX_LOG_PROGRESS + 1];
    char last[1024];
};

extern struct log captured;

/* Seeded by CORTEX_SEED. From 0 up to `limit` - 1. */
int random_below(int limit);

/* Adds a case with the fixture to the suite. */
TCase *add_case(Suite *suite, const char *name);

void add_algorithm_tests(Suite *suite);
void add_tree_tests(Suite *suite);
void add_call_tests(Suite *suite);
void add_check_tests(Suite *suite);
void add_handle_tests(Suite *suite);
void add_object_tests(Suite *suite);
void add_posting_tests(Suite *suite);

#endif
