/* Opening and reading one rank, as dumpi-cortex's clients do. */
#include "tests/library/fixture.h"

#include <pthread.h>
#include <unistd.h>

struct seen {
    int calls;
    int thread, peer;
};

static int see(PARAMETERS(void))
{
    struct seen *seen = user;

    seen->calls++;
    seen->thread = thread;
    return 0;
}

static int see_send(PARAMETERS(dumpi_send))
{
    ((struct seen *)user)->peer = call->dest;
    return see(call, thread, cpu, wall, perf, user);
}

static const libundumpi_callbacks sends = {.on_send = see_send};

static void thousand_sends(struct rank *r)
{
    r->thread = 7;
    CALL(r, Function_enter, func_call, 1);
    for (int i = 0; i < 1000; i++)
        CALL(r, Send, send, 1, DUMPI_INT, r->rank, i, WORLD);
}

START_TEST(callbacks_get_the_users_pointer_and_the_thread)
{
    const libundumpi_callbacks *translations[] = {
        nullptr, CORTEX_NO_TRANSLATION, CORTEX_MPICH_COLLECTIVES, CORTEX_MPICH_TRANSLATION};
    libundumpi_callbacks callbacks = {.on_send = see_send,
                                      .on_function_enter = (dumpi_function_enter_call)see};
    struct seen seen = {};

    write_trace(3, thousand_sends);
    cortex_dumpi_profile *profile = open_rank(3, 2);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &callbacks, translations[_i], &seen), 1);
    ck_assert_int_eq(seen.calls, 1001);
    ck_assert_int_eq(seen.thread, 7);
    ck_assert_int_eq(cortex_dumpi_start_stream_read(profile), 1);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &callbacks, translations[_i], &seen), 1);
    ck_assert_int_eq(seen.calls, 2002);
    ck_assert_str_eq(captured.last, "");
    cortex_undumpi_close(profile);
}
END_TEST

START_TEST(a_read_reports_progress_and_stops_early)
{
    struct seen seen = {};

    write_trace(1, thousand_sends);
    cortex_dumpi_profile *profile = open_rank(1, 0);
    ck_assert_int_eq(cortex_undumpi_read_stream_full(profile, &sends, nullptr, &seen, true, 25), 1);
    ck_assert_int_eq(captured.counts[CORTEX_LOG_PROGRESS], 25);
    ck_assert(seen.calls >= 248 && seen.calls <= 252);
    ck_assert_int_eq(cortex_undumpi_read_stream_full(profile, &sends, nullptr, &seen, false, -1),
                     1);
    ck_assert_int_eq(captured.counts[CORTEX_LOG_PROGRESS], 25);
    ck_assert_int_eq(seen.calls, 1000);
    cortex_undumpi_close(profile);
}
END_TEST

START_TEST(the_trace_wins_over_the_caller_with_one_notice)
{
    write_trace(3, thousand_sends);
    for (int i = 0; i < 2; i++) {
        cortex_dumpi_profile *profile = cortex_undumpi_open("t-0002.bin", 9, 1, 0);
        ck_assert(profile && profile->nprocs == 3 && profile->rank == 2 && profile->job_id == 9);
        cortex_undumpi_close(profile);
    }
    ck_assert_int_eq(captured.counts[CORTEX_LOG_NOTICE], 1);
}
END_TEST

START_TEST(failures_are_errors_and_not_crashes)
{
    struct seen seen = {};

    ck_assert_ptr_null(cortex_undumpi_open("absent.bin", 0, 1, 0));
    ck_assert_ptr_nonnull(strstr(captured.last, "absent.bin"));
    ck_assert_int_eq(cortex_placement_set(nullptr, 0, 0), -1);
    ck_assert_int_eq(cortex_topology_set(nullptr, &(cortex_topology){}), -1);
    cortex_undumpi_close(nullptr);

    write_trace(1, thousand_sends);
    ck_assert_int_eq(truncate("t-0000.bin", 0), 0);
    cortex_dumpi_profile *profile = open_rank(1, 0);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &sends, nullptr, &seen), 0);
    ck_assert_ptr_nonnull(strstr(cortex_error(profile), "empty"));
    cortex_undumpi_close(profile);
}
END_TEST

static void more_than_a_buffer(struct rank *r)
{
    for (int i = 0; i < 10; i++)
        thousand_sends(r);
}

START_TEST(a_file_that_shrinks_is_an_error)
{
    struct seen seen = {};

    write_trace(1, more_than_a_buffer);
    cortex_dumpi_profile *profile = open_rank(1, 0);
    ck_assert_int_eq(truncate("t-0000.bin", 100), 0);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &sends, nullptr, &seen), 0);
    ck_assert_ptr_nonnull(strstr(cortex_error(profile), "shrank"));
    cortex_undumpi_close(profile);
}
END_TEST

START_TEST(the_other_sections_can_be_read)
{
    write_trace(1, thousand_sends);
    cortex_dumpi_profile *profile = open_rank(1, 0);
    dumpi_header *header = cortex_undumpi_read_header(profile);
    dumpi_footer *footer = cortex_undumpi_read_footer(profile);
    dumpi_keyval_record *keyvals = cortex_undumpi_read_keyval_record(profile);
    dumpi_sizeof sizes = cortex_undumpi_read_datatype_sizes(profile);

    ck_assert_str_eq(header->hostname, "host");
    ck_assert_int_eq(footer->call_count[DUMPI_Send], 1000);
    ck_assert_int_eq(keyvals->count, 0);
    ck_assert_int_eq(sizes.size[DUMPI_DOUBLE_INT], 12);
    dumpi_free_header(header);
    dumpi_free_footer(footer);
    dumpi_free_keyval_record(keyvals);
    free(sizes.size);
    cortex_undumpi_close(profile);
}
END_TEST

enum { MANY = 300 };

static int order = 1;

static void send_to_first_of_split(struct rank *r)
{
    CALL(r, Comm_split, comm_split, WORLD, 0, order * r->rank, 4);
    CALL(r, Send, send, 0, DUMPI_INT, 0, 0, 4);
}

static void *read_last_peer(void *profile)
{
    struct seen seen = {};

    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &sends, CORTEX_MPICH_TRANSLATION, &seen),
                     1);
    ck_assert_int_eq(seen.peer, order > 0 ? 0 : MANY - 1);
    cortex_undumpi_close(profile);
    return nullptr;
}

START_TEST(a_job_is_worked_out_once)
{
    write_trace(MANY, send_to_first_of_split);
    read_last_peer(open_rank(MANY, 0));
    ck_assert_int_eq(remove("t-0002.bin"), 0);
    read_last_peer(open_rank(MANY, 1));
}
END_TEST

START_TEST(a_trace_that_is_written_anew_is_a_new_job)
{
    for (order = 1; order >= -1; order -= 2) {
        write_trace(MANY, send_to_first_of_split);
        read_last_peer(open_rank(MANY, 5));
    }
}
END_TEST

START_TEST(many_handles_stay_open_across_threads_and_folders)
{
    cortex_dumpi_profile *profiles[MANY];
    pthread_t threads[MANY];

    write_trace(MANY, send_to_first_of_split);
    for (int rank = 0; rank < MANY; rank++)
        profiles[rank] = open_rank(MANY, rank);
    ck_assert_int_eq(chdir("/"), 0);
    for (int rank = 0; rank < MANY; rank++)
        ck_assert_int_eq(pthread_create(&threads[rank], nullptr, read_last_peer, profiles[rank]),
                         0);
    for (int rank = 0; rank < MANY; rank++)
        pthread_join(threads[rank], nullptr);
}
END_TEST

static int stop_reading(PARAMETERS(dumpi_send))
{
    ck_assert_int_eq(call->tag, 0);
    cortex_stop(user);
    return 0;
}

START_TEST(a_callback_can_stop_a_reading)
{
    write_trace(2, thousand_sends);
    cortex_source *source = cortex_open(".");
    ck_assert_int_eq(cortex_world_size(source), 2);
    ck_assert_int_eq(
        cortex_read(source, &(cortex_callbacks){.mpi.on_send = stop_reading}, nullptr, source), 0);
    ck_assert_ptr_null(cortex_open_rank(source, 2));
    cortex_close(source);
}
END_TEST

void add_handle_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "handles");

    tcase_add_loop_test(tests, callbacks_get_the_users_pointer_and_the_thread, 0, 4);
    tcase_add_test(tests, a_read_reports_progress_and_stops_early);
    tcase_add_test(tests, the_trace_wins_over_the_caller_with_one_notice);
    tcase_add_test(tests, failures_are_errors_and_not_crashes);
    tcase_add_test(tests, a_file_that_shrinks_is_an_error);
    tcase_add_test(tests, the_other_sections_can_be_read);
    tcase_add_test(tests, a_job_is_worked_out_once);
    tcase_add_test(tests, a_trace_that_is_written_anew_is_a_new_job);
    tcase_add_test(tests, many_handles_stay_open_across_threads_and_folders);
    tcase_add_test(tests, a_callback_can_stop_a_reading);
}
