#include "job/groups.h"

static struct cx_group *intern(struct cx_groups *groups, struct cx_table *table, const int *numbers,
                               size_t count)
{
    static const int none[1];
    size_t length = count * sizeof *numbers;

    if (count == 0)
        numbers = none;
    struct cx_group *group = cx_table_find(table, numbers, length);
    if (group)
        return group;
    group = calloc(1, sizeof *group + length + sizeof none);
    if (group && cx_table_add(table, group, memcpy(group->members, numbers, length), length)) {
        group->serial = groups->serials++;
        group->size = (int)count;
        return group;
    }
    free(group);
    groups->exhausted = true;
    return nullptr;
}

const struct cx_group *cx_group_of(struct cx_groups *groups, const int *members, int size)
{
    return intern(groups, &groups->groups, members, (size_t)size);
}

/* Groups and recipes are put together in `scratch`. */

static void add(struct cx_groups *groups, int number)
{
    groups->exhausted |= !CX_APPEND(groups->scratch, number);
}

static struct cx_group *take(struct cx_groups *groups, struct cx_table *table)
{
    size_t count = groups->scratch.count;

    groups->scratch.count = 0;
    return groups->exhausted ? nullptr : intern(groups, table, groups->scratch.items, count);
}

static void begin_recipe(struct cx_groups *groups, dumpi_function how, const struct cx_group *input)
{
    add(groups, (int)how);
    add(groups, input->serial);
}

static const struct cx_group *finish(struct cx_groups *groups, struct cx_group *recipe)
{
    recipe->result = take(groups, &groups->groups);
    return recipe->result;
}

const struct cx_group *cx_group_of_range(struct cx_groups *groups, int first, int size)
{
    for (int i = 0; i < size; i++)
        add(groups, first + i);
    return take(groups, &groups->groups);
}

const struct cx_group *cx_group_prefix(struct cx_groups *groups, const struct cx_group *group,
                                       int size)
{
    int range[] = {0, size - 1, 1}, *ranges = range;
    return cx_group_select(groups, group, true, size > 0, nullptr, &ranges);
}

/* The number of the cell at `rank` among the cells of the dimensions that do or do not remain. */
static int project(const struct cx_group *grid, const int *remain, bool remaining, int rank)
{
    int cell = 0, stride = 1;

    for (int i = grid->size - 1; i >= 0; rank /= grid->members[i--]) {
        if ((remain[i] != 0) == remaining) {
            cell += rank % grid->members[i] * stride;
            stride *= grid->members[i];
        }
    }
    return cell;
}

/* The rank of the cell that has number `inner` in the slice, and lies where `rank` does otherwise.
 */
static int locate(const struct cx_group *grid, const int *remain, int rank, int inner)
{
    int cell = 0, stride = 1;

    for (int i = grid->size - 1; i >= 0; stride *= grid->members[i--]) {
        int length = grid->members[i];
        cell += (remain[i] ? inner % length : rank / stride % length) * stride;
        inner /= remain[i] ? length : 1;
    }
    return cell;
}

const struct cx_group *cx_group_slice(struct cx_groups *groups, const struct cx_group *group,
                                      const struct cx_group *grid, const int *remain, int rank)
{
    begin_recipe(groups, DUMPI_Cart_sub, group);
    add(groups, grid->serial);
    add(groups, project(grid, remain, false, rank));
    for (int i = 0; i < grid->size; i++)
        add(groups, remain[i] != 0);
    struct cx_group *recipe = take(groups, &groups->recipes);
    if (!recipe || recipe->result)
        return recipe ? recipe->result : nullptr;

    int size = project(grid, remain, true, group->size - 1) + 1;
    for (int inner = 0; inner < size; inner++)
        add(groups, group->members[locate(grid, remain, rank, inner)]);
    return finish(groups, recipe);
}

/* Adds the positions that a triple names. False if one is outside the group. */
static bool add_range(struct cx_groups *groups, const int *range, int size)
{
    int64_t last = range[1], stride = range[2];

    if (stride == 0)
        return false;
    for (int64_t at = range[0]; stride > 0 ? at <= last : at >= last; at += stride) {
        if (at < 0 || at >= size || groups->scratch.count >= (size_t)size)
            return false;
        add(groups, (int)at);
    }
    return true;
}

/* Turns the positions in `scratch` into members: those, or all others. False if one repeats. */
static bool choose(struct cx_groups *groups, const struct cx_group *group, bool include)
{
    bool *named = calloc((size_t)group->size + 1, sizeof *named), distinct = true;

    if (!named) {
        groups->exhausted = true;
        return false;
    }
    CX_EACH (position, groups->scratch) {
        distinct &= !named[*position];
        named[*position] = true;
        *position = group->members[*position];
    }
    if (!include)
        groups->scratch.count = 0;
    for (int i = 0; !include && i < group->size; i++)
        if (!named[i])
            add(groups, group->members[i]);
    free(named);
    return distinct;
}

const struct cx_group *cx_group_select(struct cx_groups *groups, const struct cx_group *group,
                                       bool include, int count, const int *ranks,
                                       int *const *ranges)
{
    if (!group || (count > 0 && !ranks && !ranges))
        return nullptr;
    begin_recipe(groups, ranks ? DUMPI_Group_incl : DUMPI_Group_range_incl, group);
    add(groups, include);
    for (int i = 0; i < count; i++)
        for (int part = 0; part < (ranks ? 1 : 3); part++)
            add(groups, ranks ? ranks[i] : ranges[i][part]);
    struct cx_group *recipe = take(groups, &groups->recipes);
    if (!recipe || recipe->result)
        return recipe ? recipe->result : nullptr;

    bool valid = true;
    for (int i = 0; valid && i < count; i++)
        valid = add_range(groups, ranks ? (const int[]){ranks[i], ranks[i], 1} : ranges[i],
                          group->size);
    if (valid && choose(groups, group, include))
        return finish(groups, recipe);
    groups->scratch.count = 0;
    return nullptr;
}

/* Adds the members of `from` that are, or are not, in `other`. */
static void add_filtered(struct cx_groups *groups, const struct cx_group *from,
                         const struct cx_group *other, bool inside)
{
    for (int i = 0; i < from->size; i++)
        if ((cx_group_position(groups, other, from->members[i]) >= 0) == inside)
            add(groups, from->members[i]);
}

const struct cx_group *cx_group_combine(struct cx_groups *groups, dumpi_function how,
                                        const struct cx_group *first, const struct cx_group *second)
{
    if (!first || !second)
        return nullptr;
    begin_recipe(groups, how, first);
    add(groups, second->serial);
    struct cx_group *recipe = take(groups, &groups->recipes);
    if (!recipe || recipe->result)
        return recipe ? recipe->result : nullptr;

    if (how == DUMPI_Group_union) {
        add_filtered(groups, first, first, true);
        add_filtered(groups, second, first, false);
    } else {
        add_filtered(groups, first, second, how == DUMPI_Group_intersection);
    }
    return finish(groups, recipe);
}

static int by_member(const void *a, const void *b, void *group)
{
    const int *members = ((const struct cx_group *)group)->members;
    return members[*(const int *)a] - members[*(const int *)b];
}

static const int *sorted_positions(struct cx_group *group)
{
    if (group->by_world_rank)
        return group->by_world_rank;
    group->by_world_rank = calloc((size_t)group->size + 1, sizeof(int));
    if (!group->by_world_rank)
        return nullptr;
    for (int i = 0; i < group->size; i++)
        group->by_world_rank[i] = i;
    qsort_r(group->by_world_rank, (size_t)group->size, sizeof(int), by_member, group);
    return group->by_world_rank;
}

int cx_group_position(struct cx_groups *groups, const struct cx_group *group, int world_rank)
{
    const int *sorted = sorted_positions((struct cx_group *)group);

    groups->exhausted |= !sorted;
    for (int low = 0, high = sorted ? group->size : 0; low < high;) {
        int middle = (low + high) / 2, member = group->members[sorted[middle]];
        if (member == world_rank)
            return sorted[middle];
        if (member < world_rank)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

static void free_group(void *group)
{
    free(((struct cx_group *)group)->by_world_rank);
    free(group);
}

void cx_groups_free(struct cx_groups *groups)
{
    cx_table_clear(&groups->groups, free_group);
    cx_table_clear(&groups->recipes, free_group);
    free(groups->scratch.items);
}
