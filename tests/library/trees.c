/* The profile in the stream, and the tree that is built from it. */
#include "tests/library/fixture.h"

#include <cortex/parallel.h>
#include <cortex/tree.h>

#include <math.h>

/* Each record takes one second. Rank r sends r + 1 times from inside a function. */
static void sender(struct rank *r)
{
    CALL(r, Function_enter, func_call, 0xa);
    for (int i = 0; i <= r->rank; i++)
        CALL(r, Send, send, 10, DUMPI_INT, 0, 0, WORLD);
    CALL(r, Function_exit, func_call, 0xa);
}

static char story[4096];
static int told;

#define TELL(...) (told++, snprintf(story + strlen(story), 64, __VA_ARGS__))

static void on_node(const cortex_node *node, void *)
{
    TELL("node %d in %d;", node->id, node->parent);
}

static bool on_metric(const cortex_metric *metric, void *)
{
    TELL("%s;", metric->name);
    return strcmp(metric->name, "visits") == 0;
}

static void on_values(const cortex_values *values, void *)
{
    TELL("%d x %d;", (int)values->words->integer, values->node);
}

static void on_enter(const cortex_event *event, void *source)
{
    TELL("enter %d;", event->node);
    if (source)
        cortex_stop(source);
}

static const cortex_callbacks telling = {
    .on_node = on_node, .on_metric = on_metric, .on_values = on_values, .on_enter = on_enter};

static const char second_rank[] =
    "time;visits;bytes;node 0 in -1;enter 0;node 1 in -1;enter 1;node 2 in 1;enter 2;enter 2;"
    "node 3 in -1;enter 3;1 x 0;2 x 2;1 x 1;1 x 3;";

START_TEST(steps_give_the_events_of_a_reading_one_at_a_time)
{
    write_trace(2, sender);
    cortex_source *source = cortex_open("t");
    int result, before = 0;

    ck_assert_int_eq(cortex_select_ranks(source, "1"), 0);
    ck_assert_int_eq(cortex_read(source, &telling, nullptr, nullptr), 0);
    ck_assert_str_eq(story, second_rank);
    *story = '\0';
    for (told = 0; (result = cortex_step(source, &telling, nullptr, nullptr)) > 0; before = told)
        ck_assert_int_le(told, before + 1);
    ck_assert_int_eq(result, 0);
    ck_assert_str_eq(story, second_rank);

    for (int step = 0; step < 5; step++) /* closing halfway must free all */
        ck_assert_int_eq(cortex_step(source, &telling, nullptr, nullptr), 1);
    cortex_close(source);
}
END_TEST

START_TEST(a_rank_by_itself_is_the_source_with_that_rank_selected)
{
    write_trace(3, sender);
    cortex_source *source = cortex_open("t");

    *story = '\0';
    ck_assert(cortex_has_rank_profiles(source));
    ck_assert_int_eq(cortex_read_rank_profile(source, 1, &telling, nullptr), 0);
    ck_assert_str_eq(story, second_rank);
    ck_assert_int_eq(cortex_read_rank_profile(source, 3, &telling, nullptr), -1);
    cortex_close(source);
}
END_TEST

static void check_sends(const cortex_tally *tally, void *ranks_done)
{
    if (tally->node != 2)
        return;
    ck_assert_int_eq(tally->location, (*(int *)ranks_done)++);
    ck_assert_int_eq(tally->calls, tally->location + 1);
}

START_TEST(threads_keep_the_order_of_steps)
{
    static const cortex_callbacks callbacks = {.on_tally = check_sends};
    int ranks_done = 0;

    write_trace(60, sender);
    cortex_source *source = cortex_open("t");
    cortex_set_threads(source, 3);
    while (ranks_done < 55)
        ck_assert_int_eq(cortex_step(source, &callbacks, nullptr, &ranks_done), 1);
    cortex_close(source); /* while they hold the last ranks */
}
END_TEST

START_TEST(a_callback_can_stop_a_profile)
{
    write_trace(2, sender);
    cortex_source *source = cortex_open("t");

    *story = '\0';
    ck_assert_int_eq(cortex_read(source, &telling, nullptr, source), 0);
    ck_assert_str_eq(story, "time;visits;bytes;node 0 in -1;enter 0;");
    cortex_close(source);
}
END_TEST

START_TEST(a_metric_has_values_while_it_is_loaded)
{
    write_trace(3, sender);
    cortex_source *source = cortex_open("t");
    cortex_tree *tree = cortex_tree_new(&(cortex_tree_options){.per_location = true});

    ck_assert_int_eq(cortex_tree_add(tree, source), 0);
    int bytes = cortex_tree_find_metric(tree, "BYTES"),
        send = cortex_tree_find_node(tree, "MPI_Send", CORTEX_NONE),
        caller = cortex_tree_definitions(tree)->nodes[send].parent;
    for (int round = 0; round < 2; round++) {
        ck_assert(isnan(cortex_tree_value(tree, bytes, send, CORTEX_ALL, CORTEX_EXCLUSIVE)));
        ck_assert_int_eq(cortex_tree_load(tree, bytes), 0);
        ck_assert_int_eq(cortex_tree_load(tree, bytes), 0);
        ck_assert(cortex_tree_value(tree, bytes, caller, CORTEX_ALL, CORTEX_INCLUSIVE) == 6 * 40);
        ck_assert(cortex_tree_value(tree, bytes, caller, 1, CORTEX_INCLUSIVE) == 2 * 40);
        ck_assert(cortex_tree_value(tree, bytes, caller, 1, CORTEX_EXCLUSIVE) == 0);
        cortex_tree_unload(tree, bytes);
    }

    FILE *file = fmemopen(story, sizeof story, "w");
    ck_assert(cortex_tree_load(tree, bytes) == 0 &&
              cortex_tree_print(tree, caller, bytes, file) == 0);
    fclose(file);
    ck_assert_str_eq(story, "         240            0  0xa\n"
                            "         240          240    MPI_Send\n");
    cortex_tree_free(tree);
    cortex_close(source);
}
END_TEST

START_TEST(sources_merge_by_call_path)
{
    write_trace(2, sender);
    cortex_source *source = cortex_open("t");
    cortex_tree *tree = cortex_tree_new(&(cortex_tree_options){.merging = (cortex_merging)_i});
    bool apart = _i == CORTEX_MERGE_AS_NEW;

    for (int copy = 0; copy < 3; copy++)
        ck_assert_int_eq(cortex_tree_add(tree, source), 0);
    const cortex_definitions *has = cortex_tree_definitions(tree);
    ck_assert(has->node_count == 4 && has->region_count == 4 && has->location_count == 6);
    ck_assert_int_eq(has->metric_count, apart ? 9 : 3);

    int visits = cortex_tree_find_metric(tree, apart ? "visits (3)" : "visits"),
        send = cortex_tree_find_node(tree, "MPI_Send", CORTEX_NONE);
    ck_assert_int_eq(cortex_tree_load(tree, visits), 0);
    ck_assert(cortex_tree_value(tree, visits, send, CORTEX_ALL, CORTEX_EXCLUSIVE) ==
              (apart ? 3 : 9));
    cortex_tree_free(tree);
    cortex_close(source);
}
END_TEST

void add_tree_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "trees");

    tcase_add_test(tests, steps_give_the_events_of_a_reading_one_at_a_time);
    tcase_add_test(tests, a_rank_by_itself_is_the_source_with_that_rank_selected);
    tcase_add_test(tests, threads_keep_the_order_of_steps);
    tcase_add_test(tests, a_callback_can_stop_a_profile);
    tcase_add_test(tests, a_metric_has_values_while_it_is_loaded);
    tcase_add_loop_test(tests, sources_merge_by_call_path, CORTEX_MERGE_BY_NAME,
                        CORTEX_MERGE_AS_NEW + 1);
}
