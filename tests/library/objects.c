/* The functions for communicators, datatypes, placement and topology. */
#include "tests/library/fixture.h"

START_TEST(communicators_can_be_added_and_deleted)
{
    cortex_dumpi_profile *profile = cortex_undumpi_open(nullptr, 0, 8, 2);
    int size = 0;

    ck_assert(cortex_comm_get_size(profile, WORLD, &size) == 0 && size == 8);
    ck_assert(cortex_comm_get_size(profile, DUMPI_COMM_SELF, &size) == 0 && size == 1);
    ck_assert_int_eq(cortex_comm_get_size(profile, 4, &size), -1);
    ck_assert_int_eq(cortex_comm_add(profile, 4, 5), 0);
    ck_assert_int_eq(cortex_comm_add(profile, 4, 6), -1);
    ck_assert_int_eq(cortex_comm_dup(profile, 4, 5), 0);
    cortex_comm_delete(profile, 4);
    ck_assert_ptr_null(cortex_comm_find(profile, 4));
    ck_assert(cortex_comm_get_size(profile, 5, &size) == 0 && size == 5);
    cortex_comm_delete_all(profile);
    ck_assert_ptr_null(cortex_comm_find(profile, 5));
    cortex_undumpi_close(profile);
}
END_TEST

START_TEST(datatypes_can_be_added_and_deleted)
{
    cortex_dumpi_profile *profile = cortex_undumpi_open(nullptr, 0, 1, 0);

    ck_assert_int_eq(cortex_datatype_get_size(profile, DUMPI_DOUBLE_INT), 12);
    ck_assert_int_eq(cortex_datatype_get_size(profile, DUMPI_DATATYPE_NULL), -1);
    ck_assert_int_eq(cortex_datatype_add(profile, DUMPI_INT, 5), -1);
    ck_assert_int_eq(cortex_datatype_add(profile, 40, 5), 0);
    ck_assert_int_eq(cortex_datatype_dup(profile, 40, 41), 0);
    cortex_datatype_delete(profile, 40);
    ck_assert_ptr_null(cortex_datatype_find(profile, 40));
    ck_assert_int_eq(cortex_datatype_get_size(profile, 41), 5);
    cortex_datatype_delete_all(profile);
    ck_assert_int_eq(cortex_datatype_get_size(profile, 41), -1);
    ck_assert_int_eq(cortex_datatype_get_size(profile, DUMPI_INT), 4);
    cortex_undumpi_close(profile);
}
END_TEST

static void make_and_free(struct rank *r)
{
    CALL(r, Type_contiguous, type_contiguous, 3, DUMPI_INT, 28);
    CALL(r, Type_free, type_free, 28);
    CALL(r, Comm_split, comm_split, WORLD, r->rank % 2, 0, 4);
    CALL(r, Comm_free, comm_free, 4);
}

static int sizes_seen;

static int on_type_free(PARAMETERS(dumpi_type_free))
{
    sizes_seen += cortex_datatype_get_size(user, call->datatype);
    return 0;
}

static int on_comm_free(PARAMETERS(dumpi_comm_free))
{
    int size = 0;

    cortex_comm_get_size(user, call->comm, &size);
    sizes_seen += 100 * size;
    return 0;
}

START_TEST(an_object_lasts_through_the_call_that_frees_it)
{
    libundumpi_callbacks callbacks = {.on_type_free = on_type_free, .on_comm_free = on_comm_free};

    write_trace(5, make_and_free);
    cortex_dumpi_profile *profile = open_rank(5, 0);
    ck_assert_int_eq(cortex_undumpi_read_stream(profile, &callbacks, nullptr, profile), 1);
    ck_assert_int_eq(sizes_seen, 312);
    ck_assert_ptr_null(cortex_comm_find(profile, 4));
    ck_assert_ptr_null(cortex_datatype_find(profile, 28));
    cortex_undumpi_close(profile);
}
END_TEST

START_TEST(a_rank_that_is_not_placed_has_a_node_to_itself)
{
    cortex_dumpi_profile *profile = cortex_undumpi_open(nullptr, 0, 4, 0);
    const cortex_comm *world = cortex_comm_find(profile, WORLD);
    uint32_t node;

    ck_assert_ptr_null(cortex_comm_layout(profile, world));
    ck_assert_int_eq(cortex_placement_set(profile, 0, 1), 0);
    ck_assert_ptr_null(cortex_comm_layout(profile, world));
    ck_assert_int_eq(cortex_placement_set(profile, 2, 1), 0);
    ck_assert_int_eq(cortex_placement_set(profile, 4, 1), -1);
    ck_assert(cortex_placement_get(profile, 2, &node) == 0 && node == 1 &&
              profile->placement[2] == 1);

    const cortex_layout *layout = cortex_comm_layout(profile, world);
    ck_assert(layout->node_count == 3 && !layout->consecutive);
    ck_assert(memcmp(layout->ranks, (int[]){0, 2, 1, 3}, sizeof(int[4])) == 0);
    cortex_undumpi_close(profile);
}
END_TEST

static void do_nothing(struct rank *)
{
}

START_TEST(handles_that_are_told_alike_share_a_placement_until_one_changes)
{
    cortex_dumpi_profile *profiles[2];

    write_trace(4, do_nothing);
    for (int i = 0; i < 2; i++) {
        profiles[i] = open_rank(4, i);
        for (uint32_t rank = 0; rank < 4; rank++)
            ck_assert_int_eq(cortex_placement_set(profiles[i], rank, 7 + rank / 2), 0);
    }
    ck_assert_ptr_eq(profiles[0]->placement, profiles[1]->placement);
    ck_assert_int_eq(cortex_placement_set(profiles[0], 3, 9), 0);
    for (int i = 0; i < 2; i++) {
        const cortex_comm *world = cortex_comm_find(profiles[i], WORLD);
        ck_assert_int_eq(profiles[i]->placement[3], 9 - i);
        ck_assert_int_eq(cortex_comm_layout(profiles[i], world)->node_count, 3 - i);
        cortex_undumpi_close(profiles[i]);
    }
}
END_TEST

START_TEST(the_topology_is_copied)
{
    cortex_dumpi_profile *profile = cortex_undumpi_open(nullptr, 0, 1, 0);
    cortex_topology topology = {.internal = profile};

    ck_assert_int_eq(cortex_topology_set(profile, &topology), 0);
    topology.internal = nullptr;
    ck_assert_ptr_eq(profile->topology.internal, profile);
    cortex_undumpi_close(profile);
}
END_TEST

void add_object_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "objects");

    tcase_add_test(tests, communicators_can_be_added_and_deleted);
    tcase_add_test(tests, datatypes_can_be_added_and_deleted);
    tcase_add_test(tests, an_object_lasts_through_the_call_that_frees_it);
    tcase_add_test(tests, a_rank_that_is_not_placed_has_a_node_to_itself);
    tcase_add_test(tests, handles_that_are_told_alike_share_a_placement_until_one_changes);
    tcase_add_test(tests, the_topology_is_copied);
}
