/* What a script may ask about communicators, datatypes, placement and the network.
 * What nobody has told Cortex is -1, or an empty list. */
#include "libcortex-python/module.h"
#include "libcortex-python/turn.h"

enum { MOST_COORDINATES = 16 };

/* A question about the current rank, with up to two integers. */
struct question {
    cortex_dumpi_profile *profile;
    const cortex_topology *network;
    int first, second;
};

struct query {
    const char *signature; /* for PyArg_ParseTuple, ending in the name */
    PyObject *(*answer)(const struct question *);
};

static PyObject *list_of(const int *numbers, int count)
{
    CX_OWNED *list = PyList_New(0);

    for (int i = 0; list && i < count; i++) {
        CX_OWNED *number = PyLong_FromLong(numbers[i]);
        if (!number || PyList_Append(list, number) != 0)
            return nullptr;
    }
    return Py_XNewRef(list);
}

/* ---- Communicators and requests ---- */

static bool is_handle(int number)
{
    return number == (int16_t)number;
}

static const cortex_comm *find_comm(const struct question *q)
{
    const cortex_comm *comm =
        is_handle(q->first) ? cortex_comm_find(q->profile, (dumpi_comm)q->first) : nullptr;

    if (comm && comm->members)
        return comm;
    PyErr_Format(PyExc_ValueError,
                 comm ? "the members of communicator %d cannot be told from the trace's files"
                      : "there is no communicator %d",
                 q->first);
    return nullptr;
}

static PyObject *comm_world_size(const struct question *q)
{
    return PyLong_FromSize_t(q->profile->nprocs);
}

#define COMM_QUERY(name, answer)                    \
    static PyObject *name(const struct question *q) \
    {                                               \
        const cortex_comm *comm = find_comm(q);     \
        return comm ? (answer) : nullptr;           \
    }

COMM_QUERY(comm_rank, PyLong_FromLong(comm->rank))
COMM_QUERY(comm_size, PyLong_FromLong(comm->size))
COMM_QUERY(comm_remote_size, PyLong_FromLong(comm->remote_size))
COMM_QUERY(comm_members, list_of(comm->members, comm->size))

/* A tracer counts its requests up from 2, so these stay clear of the program's. */
static PyObject *new_request(const struct question *)
{
    enum { FIRST_REQUEST = 1 << 30 };
    static unsigned made;

    return PyLong_FromUnsignedLong(FIRST_REQUEST + made++ % FIRST_REQUEST);
}

/* ---- Datatypes ---- */

static PyObject *datatype_size(const struct question *q)
{
    const cortex_datatype *type =
        is_handle(q->first) ? cortex_datatype_find(q->profile, (dumpi_datatype)q->first) : nullptr;
    return PyLong_FromLongLong(type ? type->size : CORTEX_UNKNOWN);
}

static PyObject *datatype_is_basic(const struct question *q)
{
    return PyBool_FromLong(q->first > DUMPI_DATATYPE_ERROR && q->first < DUMPI_FIRST_USER_DATATYPE);
}

static PyObject *datatype_register(const struct question *q)
{
    return PyLong_FromLong(
        is_handle(q->first) ? cortex_datatype_add(q->profile, (dumpi_datatype)q->first, q->second)
                            : -1);
}

/* ---- Placement ---- */

static PyObject *get_compute_node_id_from_rank(const struct question *q)
{
    uint32_t node;
    bool placed = cortex_placement_get(q->profile, (uint32_t)q->first, &node) == 0;

    return PyLong_FromLong(placed ? (cn_id_t)node : CORTEX_UNKNOWN);
}

static PyObject *get_full_allocation(const struct question *q)
{
    return list_of((const cn_id_t *)q->profile->placement, (int)q->profile->nprocs);
}

/* ---- The network ---- */

/* Each is named as its member of cortex_topology. */
#define NETWORK_QUERY(name, convert, ...)                                                          \
    static PyObject *name(const struct question *q)                                                \
    {                                                                                              \
        const cortex_topology *network = q->network;                                               \
        return convert(network->name ? network->name(network->internal __VA_OPT__(, ) __VA_ARGS__) \
                                     : -1);                                                        \
    }

NETWORK_QUERY(get_number_of_routers, PyLong_FromLong)
NETWORK_QUERY(get_number_of_compute_nodes, PyLong_FromLong)
NETWORK_QUERY(get_router_link_bandwidth, PyFloat_FromDouble, q->first, q->second)
NETWORK_QUERY(get_compute_node_bandwidth, PyFloat_FromDouble, q->first)
NETWORK_QUERY(get_router_from_compute_node, PyLong_FromLong, q->first)

static PyObject *attached(const struct question *q, int (*count_them)(void *, router_id_t),
                          void (*list_them)(void *, router_id_t, int *))
{
    int count = count_them && list_them ? count_them(q->network->internal, q->first) : 0;

    if (count <= 0)
        return PyList_New(0);
    int *numbers = calloc((size_t)count, sizeof *numbers);
    if (!numbers)
        return PyErr_NoMemory();
    list_them(q->network->internal, q->first, numbers);
    PyObject *list = list_of(numbers, count);
    free(numbers);
    return list;
}

static PyObject *get_router_neighbors(const struct question *q)
{
    return attached(q, q->network->get_router_neighbor_count, q->network->get_router_neighbor_list);
}

static PyObject *get_router_compute_nodes(const struct question *q)
{
    return attached(q, q->network->get_router_compute_node_count,
                    q->network->get_router_compute_node_list);
}

static PyObject *location(const struct question *q, int (*locate)(void *, int, int32_t *, int))
{
    int32_t coordinates[MOST_COORDINATES] = {};
    int count = locate ? locate(q->network->internal, q->first, coordinates, MOST_COORDINATES) : 0;

    if (count > MOST_COORDINATES)
        return PyErr_Format(PyExc_ValueError, "the network has more than %d coordinates",
                            MOST_COORDINATES);
    return list_of(coordinates, count);
}

static PyObject *get_router_location(const struct question *q)
{
    return location(q, q->network->get_router_location);
}

static PyObject *get_compute_node_location(const struct question *q)
{
    return location(q, q->network->get_compute_node_location);
}

/* ---- As Python functions ---- */

#define QUERY(name, integers) {integers ":" #name, name}

static const struct query queries[] = {
    QUERY(comm_world_size, ""),
    QUERY(comm_rank, "i"),
    QUERY(comm_size, "i"),
    QUERY(comm_remote_size, "i"),
    QUERY(comm_members, "i"),
    QUERY(new_request, ""),
    QUERY(datatype_size, "i"),
    QUERY(datatype_is_basic, "i"),
    QUERY(datatype_register, "ii"),
    QUERY(get_compute_node_id_from_rank, "i"),
    QUERY(get_full_allocation, ""),
    QUERY(get_number_of_routers, ""),
    QUERY(get_number_of_compute_nodes, ""),
    QUERY(get_router_link_bandwidth, "ii"),
    QUERY(get_compute_node_bandwidth, "i"),
    QUERY(get_router_from_compute_node, "i"),
    QUERY(get_router_neighbors, "i"),
    QUERY(get_router_compute_nodes, "i"),
    QUERY(get_router_location, "i"),
    QUERY(get_compute_node_location, "i"),
};

enum { QUERY_COUNT = sizeof queries / sizeof *queries };

static PyObject *ask(PyObject *index, PyObject *arguments)
{
    const struct query *query = &queries[PyLong_AsLong(index)];
    struct question question = {.profile = cx_python_profile()};

    if (!question.profile ||
        !PyArg_ParseTuple(arguments, query->signature, &question.first, &question.second))
        return nullptr;
    question.network = &question.profile->topology;
    return query->answer(&question);
}

bool cx_python_add_queries(PyObject *module)
{
    static PyMethodDef methods[QUERY_COUNT];

    for (int i = 0; i < QUERY_COUNT; i++) {
        methods[i] =
            (PyMethodDef){strchr(queries[i].signature, ':') + 1, ask, METH_VARARGS, nullptr};
        if (!cx_python_add_function(module, &methods[i], i))
            return false;
    }
    return true;
}
