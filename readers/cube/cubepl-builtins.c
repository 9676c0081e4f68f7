/* The variables through which a program sees the profile. */
#include "readers/cube/cubepl.h"

enum list { METRICS, REGIONS, NODES, LOCATIONS };

enum meaning {
    TEXT,    /* a member of each thing in the list */
    INTEGER, /* the same */
    NODE_ID, /* the same, for a member that is a node */
    COUNT,   /* of the list */
    CURRENT  /* the thing for which the program runs */
};

struct cubepl_builtin {
    const char *name;
    enum list list;
    enum meaning meaning;
    size_t offset;
};

#define METRIC(meaning, member) METRICS, meaning, offsetof(struct cube_metric, member)
#define REGION(meaning, member) REGIONS, meaning, offsetof(struct cube_region, member)
#define NODE(meaning, member) NODES, meaning, offsetof(struct cube_node, member)
#define LOCATION(meaning, member) LOCATIONS, meaning, offsetof(struct cube_place, member)

static const struct cubepl_builtin builtins[] = {
    {"calculation::metric::id", METRICS, CURRENT, 0},
    {"calculation::region::id", REGIONS, CURRENT, 0},
    {"calculation::callpath::id", NODES, CURRENT, 0},
    {"calculation::sysres::id", LOCATIONS, CURRENT, 0},
    {"cube::#metrics", METRICS, COUNT, 0},
    {"cube::#regions", REGIONS, COUNT, 0},
    {"cube::#callpaths", NODES, COUNT, 0},
    {"cube::#locations", LOCATIONS, COUNT, 0},
    {"cube::metric::uniq::name", METRIC(TEXT, name)},
    {"cube::metric::disp::name", METRIC(TEXT, title)},
    {"cube::metric::description", METRIC(TEXT, description)},
    {"cube::metric::url", METRIC(TEXT, url)},
    {"cube::metric::uom", METRIC(TEXT, unit)},
    {"cube::metric::dtype", METRIC(TEXT, dtype)},
    {"cube::metric::expression", METRIC(TEXT, expression)},
    {"cube::metric::initexpression", METRIC(TEXT, initialization)},
    {"cube::metric::parent::id", METRIC(INTEGER, parent)},
    {"cube::region::name", REGION(TEXT, name)},
    {"cube::region::mangled_name", REGION(TEXT, mangled_name)},
    {"cube::region::paradigm", REGION(TEXT, paradigm)},
    {"cube::region::role", REGION(TEXT, role)},
    {"cube::region::url", REGION(TEXT, url)},
    {"cube::region::description", REGION(TEXT, description)},
    {"cube::region::mod", REGION(TEXT, file)},
    {"cube::region::begin::line", REGION(INTEGER, line)},
    {"cube::region::end::line", REGION(INTEGER, last_line)},
    {"cube::callpath::calleeid", NODE(INTEGER, region)},
    {"cube::callpath::parent::id", NODE(NODE_ID, parent)},
    {"cube::callpath::#children", NODE(INTEGER, children)},
    {"cube::callpath::line", NODE(INTEGER, line)},
    {"cube::callpath::mod", NODE(TEXT, file)},
    {"cube::location::name", LOCATION(TEXT, name)},
    {"cube::location::type", LOCATION(TEXT, type)},
    {"cube::location::rank", LOCATION(INTEGER, rank)},
};

struct things {
    const void *items;
    size_t count, size;
};

#define THINGS(vector) ((struct things){(vector).items, (vector).count, sizeof *(vector).items})

static struct things things_in(const struct cube *cube, enum list list)
{
    return list == METRICS   ? THINGS(cube->metrics)
           : list == REGIONS ? THINGS(cube->regions)
           : list == NODES   ? THINGS(cube->nodes)
                             : THINGS(cube->locations);
}

const struct cubepl_builtin *cx_cubepl_find_builtin(const char *name, size_t length)
{
    for (size_t i = 0; i < CX_COUNT(builtins); i++)
        if (strlen(builtins[i].name) == length && memcmp(builtins[i].name, name, length) == 0)
            return &builtins[i];
    return nullptr;
}

size_t cx_cubepl_builtin_size(const struct cubepl_builtin *builtin, const struct cube *cube)
{
    return builtin->meaning >= COUNT ? 1 : things_in(cube, builtin->list).count;
}

static int id_of(const struct cubepl *cubepl, int node)
{
    return node >= 0 && cubepl->node_by_id ? cubepl->cube->nodes.items[node].id : node;
}

static int current(struct cubepl_run *run, enum list list)
{
    int index = list == METRICS ? run->metric : list == LOCATIONS ? run->location : run->node;

    run->varies |= list == LOCATIONS;
    if (index < 0 && !run->failure)
        run->failure =
            "its CubePL program asks for the current node or location, and there is none";
    if (list == NODES)
        return id_of(run->cubepl, index);
    return list == REGIONS && index >= 0 ? run->cubepl->cube->nodes.items[index].region : index;
}

struct cubepl_value cx_cubepl_builtin(const struct cubepl_builtin *builtin, struct cubepl_run *run,
                                      size_t index)
{
    if (builtin->meaning == CURRENT)
        return (struct cubepl_value){current(run, builtin->list), nullptr};

    struct things things = things_in(run->cubepl->cube, builtin->list);
    if (builtin->meaning == COUNT)
        return (struct cubepl_value){(double)things.count, nullptr};
    if (builtin->list == NODES && run->cubepl->node_by_id)
        index = (size_t)run->cubepl->node_by_id[index];

    const void *member = (const char *)things.items + index * things.size + builtin->offset;
    if (builtin->meaning == NODE_ID)
        return (struct cubepl_value){id_of(run->cubepl, *(const int *)member), nullptr};
    return builtin->meaning == TEXT ? (struct cubepl_value){0, *(const char *const *)member}
                                    : (struct cubepl_value){*(const int *)member, nullptr};
}
