/* Every kind of call, with random arguments, comes through the writer, the reader and the queue of
 * posted calls unchanged. */
#include "tests/library/fixture.h"

#include <cortex/calls.h>

enum { ROUNDS = 8, MOST_ELEMENTS = 3, CALLS = ROUNDS * DUMPI_END_OF_STREAM };

static struct {
    dumpi_function function;
    cortex_arguments arguments;
} written[CALLS];
static int written_count, delivered_count;

static void *allocate(size_t size)
{
    static int64_t pool[1 << 18];
    static size_t used;

    used += size / sizeof *pool + 1;
    ck_assert_uint_le(used, sizeof pool / sizeof *pool);
    return &pool[used - size / sizeof *pool - 1];
}

static char *random_string(void)
{
    char *text = allocate(8);

    snprintf(text, 8, "%.*d", random_below(6), random_below(2) * random_below(100000));
    return text;
}

static char **random_list(void)
{
    char **list = allocate((MOST_ELEMENTS + 1) * sizeof *list);

    for (int i = random_below(MOST_ELEMENTS + 1) - 1; i >= 0; i--)
        list[i] = random_string();
    return list;
}

/* Small enough for the types that are stored in one byte. */
static void fill_element(const cortex_field *field, void *element)
{
    if (field->shape == CORTEX_SHAPE_LISTS) {
        *(char ***)element = random_list();
    } else if (field->type == CORTEX_TYPE_STRING) {
        *(char **)element = random_string();
    } else if (field->type == CORTEX_TYPE_RANGE) {
        *(int **)element =
            memcpy(allocate(3 * sizeof(int)), (int[]){random_below(9), 5, -1}, 3 * sizeof(int));
    } else if (field->type == CORTEX_TYPE_STATUS) {
        *(dumpi_status *)element =
            (dumpi_status){random_below(INT32_MAX), -2, 3, 1, (int8_t)random_below(99)};
    } else {
        for (size_t i = 0; i < field->element_size; i++)
            ((uint8_t *)element)[i] = field->element_size > 2 ? (uint8_t)random_below(256) : 0;
        if (field->element_size == 2)
            *(int16_t *)element = (int16_t)random_below(256);
        else if (field->element_size == 1)
            *(int8_t *)element = (int8_t)random_below(128);
    }
}

static void fill_pointer(const cortex_field *field, char *arguments, int length)
{
    int count = field->shape == CORTEX_SHAPE_OPTIONAL ? 1 : length;
    char *elements = field->shape == CORTEX_SHAPE_LIST
                         ? (char *)random_list()
                         : allocate((size_t)count * field->element_size);

    for (int i = 0; field->shape != CORTEX_SHAPE_LIST && i < count; i++)
        fill_element(field, elements + (size_t)i * field->element_size);
    memcpy(arguments + field->offset, &elements, sizeof elements);
    if (field->shape == CORTEX_SHAPE_ARRAY || field->shape == CORTEX_SHAPE_LISTS)
        memcpy(arguments + field->length_offset, &length, sizeof length);
}

/* Every rank is the root, so that no field is left out. */
static void fill(const cortex_call_info *info, char *arguments)
{
    int length = random_below(MOST_ELEMENTS + 1);

    for (const cortex_field *field = info->fields; field < info->fields + info->field_count;
         field++)
        if (field->shape == CORTEX_SHAPE_VALUE && strcmp(field->name, "root") != 0 &&
            !strstr(field->name, "commrank"))
            fill_element(field, arguments + field->offset);
    for (int i = 0; i < info->field_count; i++)
        if (info->fields[i].shape != CORTEX_SHAPE_VALUE)
            fill_pointer(&info->fields[i], arguments, length);
}

static void write_all_calls(struct rank *r)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (dumpi_function function = 0; function < DUMPI_END_OF_STREAM; function++) {
            if (!cortex_calls[function].name || function == DUMPI_Finalize)
                continue;
            written[written_count].function = function;
            fill(&cortex_calls[function], (char *)&written[written_count].arguments);
            record(r, function, &written[written_count++].arguments);
        }
    }
}

static void compare_lists(char *const *ours, char *const *theirs)
{
    for (; *theirs; ours++, theirs++)
        ck_assert_pstr_eq(*ours, *theirs);
    ck_assert_ptr_null(*ours);
}

static void compare_element(const cortex_field *field, const void *ours, const void *theirs)
{
    if (field->shape == CORTEX_SHAPE_LISTS)
        compare_lists(*(char **const *)ours, *(char **const *)theirs);
    else if (field->type == CORTEX_TYPE_STRING)
        ck_assert_str_eq(*(char *const *)ours, *(char *const *)theirs);
    else if (field->type == CORTEX_TYPE_RANGE)
        ck_assert_mem_eq(*(int *const *)ours, *(int *const *)theirs, 3 * sizeof(int));
    else
        ck_assert_mem_eq(ours, theirs,
                         field->type == CORTEX_TYPE_STATUS ? offsetof(dumpi_status, error) + 1
                                                           : field->element_size);
}

static int compare(PARAMETERS(void))
{
    const cortex_origin *origin = cortex_origin_of(user);

    if (origin->index == 0 || origin->index > written_count)
        return 0;
    const cortex_call_info *info = &cortex_calls[origin->function];
    ck_assert_int_eq(origin->function, written[origin->index - 1].function);
    ck_assert_int_eq(wall->start.sec, origin->index);
    for (int f = 0; f < info->field_count; f++) {
        const cortex_field *field = &info->fields[f];
        int count, expected_count;
        const char *ours = cortex_field_elements(field, call, &count);
        const char *theirs =
            cortex_field_elements(field, &written[origin->index - 1].arguments, &expected_count);
        ck_assert_msg(count == expected_count, "%s: %s", info->name, field->name);
        for (size_t i = 0; i < (size_t)count; i++)
            compare_element(field, ours + i * field->element_size,
                            theirs + i * field->element_size);
    }
    delivered_count++;
    return 0;
}

/* Posts the call twice, so that the second has to wait. Then it spoils the original's arrays. */
static int post_twice(PARAMETERS(void))
{
    dumpi_function function = cortex_origin_of(user)->function;
    const cortex_call_info *info = &cortex_calls[function];

    for (int i = 0; i < 2; i++)
        cortex_post(user, function, call, thread, cpu, wall, perf);
    for (int f = 0, count; f < info->field_count; f++) {
        const cortex_field *field = &info->fields[f];
        char *elements = (char *)cortex_field_elements(field, call, &count);
        if (field->type == CORTEX_TYPE_STRING && field->shape != CORTEX_SHAPE_LISTS && count > 0)
            **(char **)elements = '!';
        if (count > 0)
            memset(elements, 0, (size_t)count * field->element_size);
    }
    return 0;
}

START_TEST(all_calls_come_back)
{
    libundumpi_cbpair callbacks[DUMPI_END_OF_STREAM], translators[DUMPI_END_OF_STREAM];

    write_trace(1, write_all_calls);
    ck_assert_int_eq(written_count, ROUNDS * 290L);
    for (int function = 0; function < DUMPI_END_OF_STREAM; function++) {
        callbacks[function].callout = compare;
        translators[function].callout = post_twice;
    }
    cortex_dumpi_profile *profile = open_rank(1, 0);
    while (cortex_undumpi_read_single_call(profile, callbacks, translators, profile, nullptr))
        continue;
    ck_assert_pstr_eq(cortex_error(profile), nullptr);
    ck_assert_int_eq(delivered_count, 2L * written_count);
    cortex_undumpi_close(profile);
}
END_TEST

void add_call_tests(Suite *suite)
{
    tcase_add_test(add_case(suite, "calls"), all_calls_come_back);
}
