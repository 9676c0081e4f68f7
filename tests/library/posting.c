/* Translators that users write. */
#include "tests/library/fixture.h"

#include <cortex/mpich-callbacks.h>
#include <cortex/mpich-constants.h>

/* What was delivered, such as "send 1 tag 2;". */
static char story[512];

#define TELL(...) snprintf(story + strlen(story), sizeof story - strlen(story), __VA_ARGS__)

static int on_send(PARAMETERS(dumpi_send))
{
    TELL("send %d tag %d;", call->dest, call->tag);
    return 0;
}

static int on_sendrecv(PARAMETERS(dumpi_sendrecv))
{
    ck_assert_ptr_null(call->status);
    TELL("sendrecv %d comm %d tag %d;", call->dest, call->comm, call->sendtag);
    return 0;
}

static int on_comm_split(PARAMETERS(dumpi_comm_split))
{
    TELL("split;");
    return 0;
}

static const libundumpi_callbacks callbacks = {
    .on_send = on_send, .on_sendrecv = on_sendrecv, .on_comm_split = on_comm_split};

static void barrier_on_a_split(struct rank *r)
{
    CALL(r, Comm_split, comm_split, WORLD, r->rank % 2, 0, 4);
    CALL(r, Barrier, barrier, 4);
    CALL(r, Send, send, 0, DUMPI_INT, 0, 9, WORLD);
}

static int barrier_as_two_sends(PARAMETERS(dumpi_barrier))
{
    for (int tag = 1; tag <= 2; tag++)
        cortex_post_MPI_Send(&(dumpi_send){0, DUMPI_INT, 1, tag, call->comm}, thread, nullptr, wall,
                             nullptr, user);
    return 1;
}

static void read_with(const libundumpi_callbacks *translation)
{
    write_trace(4, barrier_on_a_split);
    cortex_dumpi_profile *profile = open_rank(4, 1);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &callbacks, translation, nullptr), 1);
    cortex_undumpi_close(profile);
}

START_TEST(posts_arrive_in_order_and_an_unset_translator_does_nothing)
{
    libundumpi_callbacks translation = *CORTEX_NO_TRANSLATION;

    translation.on_barrier = barrier_as_two_sends;
    translation.on_comm_split = nullptr;
    read_with(&translation);
    ck_assert_str_eq(story, "send 1 tag 1;send 1 tag 2;send 0 tag 9;");
}
END_TEST

START_TEST(mpichs_translators_mix_with_others)
{
    libundumpi_callbacks translation = *CORTEX_NO_TRANSLATION;

    translation.on_barrier = cortex_mpich_translate_MPI_Barrier;
    translation.on_comm_split = cortex_mpich_translate_MPI_Comm_split;
    read_with(&translation);
    ck_assert_int_eq(CORTEX_BARRIER_TAG, -1004);
    ck_assert_str_eq(story, "split;sendrecv 1 comm 4 tag -1004;send 0 tag 9;");
}
END_TEST

START_TEST(posts_into_the_plain_stream_get_world_ranks)
{
    libundumpi_callbacks translation = *CORTEX_PLAIN_TRANSLATION;

    translation.on_barrier = barrier_as_two_sends;
    read_with(&translation);
    /* The odd ranks' communicator is the second that is made, so its tags start 3 * 2^19 on. */
    ck_assert_str_eq(story, "send 3 tag 1075314689;send 3 tag 1075314690;send 0 tag 9;");
}
END_TEST

START_TEST(a_single_call_delivers_at_most_one)
{
    libundumpi_cbpair pairs[DUMPI_END_OF_STREAM], translators[DUMPI_END_OF_STREAM];
    libundumpi_callbacks translation = *CORTEX_NO_TRANSLATION;
    const char *const expected[] = {"", "split;", "send 1 tag 1;", "send 1 tag 2;", "send 0 tag 9;",
                                    ""};
    int finalized = 0;

    translation.on_barrier = barrier_as_two_sends;
    libundumpi_populate_callbacks(&callbacks, pairs);
    libundumpi_populate_callbacks(&translation, translators);
    write_trace(4, barrier_on_a_split);
    cortex_dumpi_profile *profile = open_rank(4, 1);
    for (int i = 0; i < 6; i++) {
        *story = '\0';
        ck_assert_int_eq(
            cortex_undumpi_read_single_call(profile, pairs, translators, nullptr, &finalized), 1);
        ck_assert_str_eq(story, expected[i]);
        ck_assert_int_eq(cortex_has_operation(profile), i == 2);
        ck_assert_int_eq(finalized, i == 5);
    }
    ck_assert_int_eq(
        cortex_undumpi_read_single_call(profile, pairs, translators, nullptr, &finalized), 0);
    cortex_undumpi_close(profile);
}
END_TEST

/* The split is the second record, and the barrier on it the third. */
START_TEST(skipped_records_still_make_communicators)
{
    write_trace(4, barrier_on_a_split);
    cortex_dumpi_profile *profile = open_rank(4, 1);
    int size = 0;

    ck_assert_int_eq(cortex_undumpi_skip(profile, 2), 1);
    ck_assert_int_eq(cortex_origin_of(profile)->index, 1);
    ck_assert_int_eq(cortex_comm_get_size(profile, DUMPI_FIRST_USER_COMM, &size), 0);
    ck_assert_int_eq(size, 2);
    ck_assert_int_eq(cortex_undumpi_skip(profile, 2), 1);
    ck_assert_int_eq(cortex_origin_of(profile)->function, DUMPI_Send);
    ck_assert_int_eq(cortex_undumpi_skip(profile, 100), 0);
    ck_assert_ptr_null(cortex_error(profile));
    cortex_undumpi_close(profile);
}
END_TEST

START_TEST(a_handle_without_a_file_delivers_what_is_posted)
{
    libundumpi_cbpair pairs[DUMPI_END_OF_STREAM];
    cortex_dumpi_profile *profile = cortex_undumpi_open(nullptr, 0, 4, 3);

    libundumpi_populate_callbacks(&callbacks, pairs);
    cortex_post_MPI_Send(&(dumpi_send){0, DUMPI_INT, 2, 5, WORLD}, 0, nullptr, nullptr, nullptr,
                         profile);
    cortex_mpich_translate_MPI_Barrier(&(dumpi_barrier){WORLD}, 0, nullptr, nullptr, nullptr,
                                       profile);
    ck_assert_int_eq(cortex_exec(profile, pairs, nullptr, nullptr), 1);
    ck_assert_str_eq(story, "send 2 tag 5;");
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &callbacks, nullptr, nullptr), 1);
    ck_assert_str_eq(story,
                     "send 2 tag 5;sendrecv 0 comm 2 tag -1004;sendrecv 1 comm 2 tag -1004;");
    ck_assert_int_eq(cortex_exec(profile, pairs, nullptr, nullptr), 0);
    cortex_undumpi_close(profile);
}
END_TEST

static void three_sends(struct rank *r)
{
    for (int tag = 1; tag <= 3; tag++)
        CALL(r, Send, send, 0, DUMPI_INT, 0, tag, WORLD);
}

static int echo_send(PARAMETERS(dumpi_send))
{
    if (call->tag < 10)
        cortex_post_MPI_Send(&(dumpi_send){0, DUMPI_INT, 0, call->tag + 10, WORLD}, thread, nullptr,
                             wall, nullptr, user);
    TELL("%d;", call->tag);
    return 0;
}

START_TEST(what_a_callback_posts_comes_before_the_next_record)
{
    write_trace(2, three_sends);
    cortex_dumpi_profile *profile = open_rank(2, 1);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile,
                                                &(libundumpi_callbacks){.on_send = echo_send},
                                                _i ? CORTEX_PLAIN_TRANSLATION : nullptr, profile),
                     1);
    ck_assert_str_eq(story, "1;11;2;12;3;13;");
    cortex_undumpi_close(profile);
}
END_TEST

static int refuse(PARAMETERS(dumpi_barrier))
{
    cortex_fail(user, "no barriers on %d", call->comm);
    return barrier_as_two_sends(call, thread, cpu, wall, perf, user);
}

START_TEST(a_translator_can_fail_the_stream)
{
    libundumpi_callbacks translation = *CORTEX_NO_TRANSLATION;

    translation.on_barrier = refuse;
    write_trace(4, barrier_on_a_split);
    cortex_dumpi_profile *profile = open_rank(4, 1);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &callbacks, &translation, nullptr), 0);
    ck_assert_str_eq(story, "split;");
    ck_assert_ptr_nonnull(
        strstr(captured.last, "t-0001.bin: rank 1, call 2 (MPI_Barrier): no barriers on 4"));
    cortex_undumpi_close(profile);
}
END_TEST

void add_posting_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "posting");

    tcase_add_test(tests, posts_arrive_in_order_and_an_unset_translator_does_nothing);
    tcase_add_test(tests, mpichs_translators_mix_with_others);
    tcase_add_test(tests, posts_into_the_plain_stream_get_world_ranks);
    tcase_add_test(tests, a_single_call_delivers_at_most_one);
    tcase_add_test(tests, skipped_records_still_make_communicators);
    tcase_add_test(tests, a_handle_without_a_file_delivers_what_is_posted);
    tcase_add_loop_test(tests, what_a_callback_posts_comes_before_the_next_record, 0, 2);
    tcase_add_test(tests, a_translator_can_fail_the_stream);
}
