/* A check of a sound stream reads each rank once, or not at all after another reading. */
#include "tests/library/fixture.h"

#include <cortex/parallel.h>

#include <stdatomic.h>
#include <stdlib.h>

enum { RANKS = 5, EVENTS = 20000, SLOTS = 200, EARLY_TAG = 1000, ROOM = 9 };

/* All ranks follow one list of events, so no rank waits for a later one. */
static struct event {
    enum { MESSAGE, EARLY_RECEIVE, LATE_SEND, WAIT, END_OF_SCENE } kind;
    int from, to, tag, bytes, slot;
} events[EVENTS];

static int64_t messages;
static atomic_int readings;

/* A slot goes through an early receive, its send, and the wait. */
static void plan_events(bool receives_early)
{
    struct event slots[SLOTS] = {};

    messages = 0;
    for (int i = 0; i < EVENTS; i++) {
        bool winding_up = i >= EVENTS - 2 * SLOTS;
        int slot = winding_up ? i % SLOTS : random_below(SLOTS), from = random_below(RANKS);
        struct event event = {MESSAGE,
                              from,
                              (from + 1 + random_below(RANKS - 1)) % RANKS,
                              random_below(3),
                              random_below(ROOM),
                              slot};
        if (!winding_up && random_below(10) == 0) {
            event.kind = END_OF_SCENE;
        } else if (slots[slot].kind == EARLY_RECEIVE || slots[slot].kind == LATE_SEND) {
            slots[slot].kind++;
            event = slots[slot];
        } else if (!winding_up && receives_early && random_below(2) == 0) {
            event.kind = EARLY_RECEIVE;
            event.tag = EARLY_TAG + slot;
            slots[slot] = event;
        }
        messages += event.kind == MESSAGE || event.kind == LATE_SEND;
        events[i] = event;
    }
}

static void follow_events(struct rank *r)
{
    for (const struct event *e = events; e < events + EVENTS; e++) {
        dumpi_request request = DUMPI_FIRST_USER_REQUEST + e->slot;
        if (e->kind == END_OF_SCENE)
            CALL(r, Bcast, bcast, 0, DUMPI_BYTE, 0, WORLD);
        else if ((e->kind == MESSAGE || e->kind == LATE_SEND) && e->from == r->rank)
            CALL(r, Send, send, e->bytes, DUMPI_BYTE, e->to, e->tag, WORLD);
        else if (e->kind == MESSAGE && e->to == r->rank)
            CALL(r, Recv, recv, ROOM, DUMPI_BYTE, e->from, e->tag, WORLD, nullptr);
        else if (e->kind == EARLY_RECEIVE && e->to == r->rank)
            CALL(r, Irecv, irecv, ROOM, DUMPI_BYTE, e->from, e->tag, WORLD, request);
        else if (e->kind == WAIT && e->to == r->rank)
            CALL(r, Wait, wait, request, nullptr);
    }
}

static int count_reading(PARAMETERS(dumpi_init))
{
    readings++;
    return 0;
}

static cortex_source *open_events(int variant, libundumpi_callbacks *translation)
{
    plan_events(variant % 2);
    write_trace(RANKS, follow_events);
    *translation = *CORTEX_MPICH_TRANSLATION;
    translation->on_init = count_reading;
    readings = 0;
    cortex_source *source = cortex_open("t.meta");
    ck_assert_ptr_nonnull(source);
    cortex_set_threads(source, 1 + variant / 2 * 3);
    return source;
}

static void assert_sound(cortex_source *source, const libundumpi_callbacks *translation)
{
    cortex_verdict verdict;

    ck_assert_int_eq(cortex_check(source, translation, &verdict), 0);
    ck_assert_int_eq(verdict.messages, messages);
    ck_assert_int_eq(verdict.buffered, 0);
}

START_TEST(a_sound_stream_is_read_once_and_its_sizes_are_known)
{
    libundumpi_callbacks translation;
    cortex_source *source = open_events(_i, &translation);
    int64_t receives[RANKS] = {};

    cortex_keep_sent_sizes(source);
    assert_sound(source, &translation);
    ck_assert_int_eq(readings, RANKS);
    for (const struct event *e = events; e < events + EVENTS; e++) {
        int64_t bytes = ROOM;
        if ((e->kind == MESSAGE || e->kind == EARLY_RECEIVE) &&
            (cortex_sent_size(source, e->to, receives[e->to]++, &bytes) != 0 || bytes != e->bytes))
            ck_abort_msg("event %td has %d bytes, not %d", e - events, e->bytes, (int)bytes);
    }
    cortex_close(source);
}
END_TEST

static void end_early(cortex_dumpi_profile *profile, void *)
{
    profile->active = 0;
}

START_TEST(a_prepared_check_reads_only_what_is_left)
{
    libundumpi_callbacks translation;
    cortex_source *source = open_events(_i, &translation);

    cortex_prepare_check(source, &translation);
    cortex_read_rank(source, 0, &(cortex_callbacks){}, &translation, nullptr);
    cortex_read_rank(source, 3, &(cortex_callbacks){}, &translation, nullptr);
    cortex_read_rank(source, 1, &(cortex_callbacks){.on_rank_begin = end_early}, &translation,
                     nullptr);
    cortex_read_rank(source, 2, &(cortex_callbacks){}, CORTEX_MPICH_TRANSLATION, nullptr);
    ck_assert_int_eq(cortex_end_ranks(source, false), 0);
    readings = 0;
    assert_sound(source, &translation);
    ck_assert_int_eq(readings, RANKS - 2);
    assert_sound(source, &translation);
    ck_assert_int_eq(readings, 2 * RANKS - 2);
    cortex_close(source);
}
END_TEST

START_TEST(a_check_needs_no_temporary_file)
{
    libundumpi_callbacks translation;
    cortex_source *source = open_events(1, &translation);

    setenv("TMPDIR", "missing", 1);
    assert_sound(source, &translation);
    ck_assert_int_gt(readings, RANKS);
    cortex_close(source);
}
END_TEST

void add_check_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "checks");

    tcase_add_loop_test(tests, a_sound_stream_is_read_once_and_its_sizes_are_known, 0, 4);
    tcase_add_loop_test(tests, a_prepared_check_reads_only_what_is_left, 0, 4);
    tcase_add_test(tests, a_check_needs_no_temporary_file);
}
