#include "tests/library/fixture.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

struct log captured;

static char folder[PATH_MAX];
static unsigned seed;

void record(struct rank *r, dumpi_function function, const void *arguments)
{
    dumpi_time time = {{r->seconds, 0}, {r->seconds + 1, 0}};

    cortex_dumpi_write(r->writer, function, arguments, r->thread, &time, &time);
    r->seconds++;
}

void write_trace(int size, void (*program)(struct rank *r))
{
    for (int rank = 0; rank < size; rank++) {
        struct rank r = {
            .writer = cortex_dumpi_create("t", rank, "host"), .rank = rank, .size = size};
        ck_assert_ptr_nonnull(r.writer);
        CALL(&r, Init, init, 0, nullptr);
        program(&r);
        CALL(&r, Finalize, finalize, 0);
        ck_assert_int_eq(cortex_dumpi_finish(r.writer), 0);
    }
    ck_assert_int_eq(cortex_dumpi_write_meta("t", size), 0);
}

cortex_dumpi_profile *open_rank(int size, int rank)
{
    char name[32];

    snprintf(name, sizeof name, "t-%04d.bin", rank);
    cortex_dumpi_profile *profile = cortex_undumpi_open(name, 0, (size_t)size, rank);
    ck_assert_msg(profile, "%s", captured.last);
    return profile;
}

int random_below(int limit)
{
    return rand_r(&seed) % limit;
}

static void capture(cortex_log_level level, const char *message, void *)
{
    captured.counts[level]++;
    snprintf(captured.last, sizeof captured.last, "%s", message);
}

static void set_up(void)
{
    const char *temporary = getenv("TMPDIR"), *chosen = getenv("CORTEX_SEED");

    snprintf(folder, sizeof folder, "%s/cortex-test-XXXXXX", temporary ? temporary : "/tmp");
    ck_assert(mkdtemp(folder) && chdir(folder) == 0);
    seed = chosen ? (unsigned)strtoul(chosen, nullptr, 10) : 1;
    captured = (struct log){};
    cortex_set_log_handler(capture, nullptr);
    ck_assert_int_eq(cortex_mpich_reset(), 0);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static void tear_down(void)
{
    ck_assert_int_eq(nftw(folder, remove_entry, 1, FTW_DEPTH), 0);
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);

    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 240);
    suite_add_tcase(suite, tests);
    return tests;
}

int main(void)
{
    Suite *suite = suite_create("libcortex");

    add_call_tests(suite);
    add_check_tests(suite);
    add_handle_tests(suite);
    add_posting_tests(suite);
    add_object_tests(suite);
    add_algorithm_tests(suite);
    add_tree_tests(suite);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
