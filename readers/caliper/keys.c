#include "readers/caliper/keys.h"

#include "support/vector.h"

enum { SCOPE = 60, THREAD_SCOPE = 20, SKIPS_EVENTS = 64 };

/* A name that ends in # is a prefix. The first match counts. */
static const struct {
    const char *name;
    enum cx_cali_role role;
} roles[] = {
    {"pthread.id", CX_CALI_THREAD},
    {"event.set#pthread.id", CX_CALI_THREAD},
    {"event.begin#pthread.id", CX_CALI_THREAD},
    {"pthread.is_master", CX_CALI_IS_MASTER},
    {"event.begin#", CX_CALI_BEGIN},
    {"event.end#", CX_CALI_FINISH},
    {"event.set#", CX_CALI_SET},
    {"time.offset", CX_CALI_OFFSET},
    {"time.offset.ns", CX_CALI_OFFSET},
    {"time.duration", CX_CALI_DURATION},
    {"time.duration.ns", CX_CALI_DURATION},
    {"cali.sampler.pc", CX_CALI_SAMPLE},
    {"spot.channel", CX_CALI_CHANNEL},
    {"mpi.rank", CX_CALI_RANK},
    {"mpi.world.size", CX_CALI_WORLD_SIZE},
    {"mpi.function", CX_CALI_FUNCTION},
    {"mpi.msg.dst", CX_CALI_DESTINATION},
    {"mpi.msg.src", CX_CALI_SOURCE},
    {"mpi.msg.tag", CX_CALI_TAG},
    {"mpi.msg.size", CX_CALI_BYTES},
    {"mpi.coll.type", CX_CALI_COLLECTIVE},
    {"mpi.coll.root", CX_CALI_ROOT},
    {"mpi.comm.is_world", CX_CALI_IS_WORLD},
    {"mpi.comm.list", CX_CALI_MEMBERS},
};

/* A column is named op#source, and its outermost operation says how it adds up. */
static const struct operation {
    const char *name;
    const cortex_arithmetic *arithmetic; /* NULL for a sum */
    bool inclusive;
} operations[] = {
    {"sum#", nullptr, false},
    {"scale#", nullptr, false},
    {"count", nullptr, false},
    {"scount", nullptr, false},
    {"scount#", nullptr, false},
    {"percent_total#", nullptr, false},
    {"time.duration", nullptr, false},
    {"time.duration.ns", nullptr, false},
    {"inclusive#", nullptr, true},
    {"iscale#", nullptr, true},
    {"ipercent_total#", nullptr, true},
    {"time.inclusive.duration", nullptr, true},
    {"time.inclusive.duration.ns", nullptr, true},
    {"min#", &cortex_real_minimum, false},
    {"imin#", &cortex_real_minimum, true},
    {"max#", &cortex_real_maximum, false},
    {"imax#", &cortex_real_maximum, true},
    {"avg#", &cortex_real_mean, false},
    {"any#", &cortex_real_mean, false},
    {"variance#", &cortex_real_mean, false},
    {"ratio#", &cortex_real_mean, false},
    {"iratio#", &cortex_real_mean, true},
};

static bool equal(const char *maybe, const char *text)
{
    return maybe && strcmp(maybe, text) == 0;
}

static bool matches(const char *name, const char *pattern)
{
    size_t length = strlen(pattern);
    return strncmp(name, pattern, length + (pattern[length - 1] != '#')) == 0;
}

static const struct operation *operation_of(const char *name)
{
    for (size_t i = 0; i < CX_COUNT(operations); i++)
        if (matches(name, operations[i].name))
            return &operations[i];
    return nullptr;
}

static const char *unit_of(const cortex_key *key)
{
    const char *unit = cortex_key_property(key, "attribute.unit");

    unit = unit ? unit : cortex_key_property(key, "time.unit");
    if (unit)
        return equal(unit, "sec") ? "s" : equal(unit, "usec") ? "us" : unit;
    bool as_measured = !strstr(key->name, "scale#") && !strstr(key->name, "percent_total#") &&
                       !strstr(key->name, "variance#") && !strchr(key->name, '/');
    return as_measured && equal(strrchr(key->name, '.'), ".ns") ? "ns" : "";
}

/* Without a unit, old writers count microseconds in integers and seconds in doubles. */
static int64_t tick_of(const struct cx_cali_key *key)
{
    const char *unit = unit_of(&key->public);

    if (equal(unit, "ns") || equal(unit, "nsec"))
        return 1;
    return equal(unit, "s") || (key->is_real && !equal(unit, "us")) ? 1000000000 : 1000;
}

static bool is_metric(const struct cx_cali_key *key)
{
    const cortex_key *public = &key->public;
    bool numeric = key->is_real || equal(public->type, "int") || equal(public->type, "uint");

    if (!numeric || public->flags & (CORTEX_KEY_HIDDEN | CORTEX_KEY_NESTED) ||
        strstr(public->name, "aggregate.slot"))
        return false;
    if (key->role && key->role != CX_CALI_DURATION && key->role != CX_CALI_BYTES)
        return false;
    return operation_of(public->name) || public->flags & CORTEX_KEY_AGGREGATABLE ||
           equal(cortex_key_property(public, "class.aggregatable"), "true");
}

static enum cx_cali_stack stack_of(const cortex_key *key, bool early)
{
    if (key->flags & CORTEX_KEY_HIDDEN)
        return CX_CALI_STACKS;
    if (key->flags & CORTEX_KEY_NESTED)
        return CX_CALI_REGIONS;
    if (equal(key->name, "source.function#callpath.address"))
        return CX_CALI_FUNCTIONS;
    if (equal(key->name, "callpath.address"))
        return CX_CALI_ADDRESSES;
    bool annotates = (key->flags & (SCOPE | SKIPS_EVENTS)) == THREAD_SCOPE &&
                     equal(key->type, "string") && !equal(key->name, "time.unit");
    return early && annotates ? CX_CALI_REGIONS : CX_CALI_STACKS;
}

void cx_cali_classify(struct cx_cali_key *key, bool early)
{
    const char *name = key->public.name;

    for (size_t i = 0; i < CX_COUNT(roles) && !key->role; i++)
        if (matches(name, roles[i].name))
            key->role = roles[i].role;
    if (key->role == CX_CALI_BEGIN || key->role == CX_CALI_FINISH || key->role == CX_CALI_SET)
        key->subject_name = strchr(name, '#') + 1;

    /* Caliper 1.5 hides a time stamp that it keeps only to work out durations. */
    if (key->public.flags & CORTEX_KEY_HIDDEN && key->role != CX_CALI_OFFSET)
        key->role = CX_CALI_NO_ROLE;
    key->is_real = equal(key->public.type, "double");
    key->is_metric = is_metric(key);
    key->stack = stack_of(&key->public, early);
    key->tick = tick_of(key);
}

cortex_metric cx_cali_metric(const struct cx_cali_key *key)
{
    const char *name = key->public.name;
    const struct operation *outermost = operation_of(name);
    cortex_metric metric = {.parent = CORTEX_NONE,
                            .name = name,
                            .title = cortex_key_property(&key->public, "attribute.alias"),
                            .unit = unit_of(&key->public),
                            .arithmetic = outermost ? outermost->arithmetic : nullptr};

    for (const char *part = name; *part; part = strchrnul(part, '#')) {
        part += *part == '#';
        const struct operation *operation = operation_of(part);
        if (operation && operation->inclusive)
            metric.stored = CORTEX_INCLUSIVE;
    }
    metric.only_as_stored = metric.arithmetic || (outermost && strchr(name, '/'));
    if (!metric.arithmetic)
        metric.arithmetic = key->is_real ? &cortex_real_sum : &cortex_integer_sum;
    metric.preferred = !metric.only_as_stored && !key->role &&
                       (strstr(name, ".duration") || equal(metric.unit, "s")) &&
                       !matches(name, "time.inclusive.duration") &&
                       !matches(name, "time.inclusive.duration.ns");
    return metric;
}
