#include "tools/synth/patterns.h"

#include "tools/common/command.h"

enum { WORLD = DUMPI_COMM_WORLD, CALL_TIME = 2000, STEP_TIME = 100000 };

static dumpi_clock clock_at(int64_t nanoseconds)
{
    return dumpi_clock_init_time(nanoseconds / 1000000000, nanoseconds % 1000000000);
}

static void record(struct program *program, dumpi_function function, const void *arguments)
{
    dumpi_time time = {clock_at(program->now), clock_at(program->now + CALL_TIME)};

    cortex_dumpi_write(program->writer, function, arguments, 0, &time, &time);
    program->now += CALL_TIME;
}

#define CALL(name, type, ...) record(program, DUMPI_##name, &(dumpi_##type){__VA_ARGS__})

static void compute(struct program *program)
{
    program->now += STEP_TIME;
}

/* The largest divisor of `number` whose `root`-th power is not above it. */
static int even_divisor(int number, int root)
{
    int best = 1;

    for (int64_t divisor = 2; divisor * divisor * (root == 3 ? divisor : 1) <= number; divisor++)
        if (number % divisor == 0)
            best = (int)divisor;
    return best;
}

/* MPI_PROC_NULL and MPI_ANY_SOURCE, as a trace of MPICH has them. */
enum { NULL_PEER = -1, ANY_SOURCE = DUMPI_ANY_SOURCE };

enum { FACES = 6 };

struct neighbours {
    int count, ranks[FACES]; /* by face: those of an axis differ in the lowest bit */
};

static struct neighbours neighbours_on_grid(const struct program *program, bool periodic)
{
    int depth = even_divisor(program->size, 3), height = even_divisor(program->size / depth, 2);
    int lengths[] = {program->size / depth / height, height, depth};
    struct neighbours found = {};

    for (int axis = 0, stride = 1; axis < 3 && lengths[axis] > 0; stride *= lengths[axis++]) {
        int length = lengths[axis], place = program->rank / stride % length;
        for (int side = -1; length > 1 && side <= 1; side += 2) {
            int next = (place + side + length) % length;
            found.ranks[found.count++] = periodic || next == place + side
                                             ? program->rank + (next - place) * stride
                                             : NULL_PEER;
        }
    }
    return found;
}

static void sum_residual(struct program *program)
{
    compute(program);
    CALL(Allreduce, allreduce, 1, DUMPI_DOUBLE, DUMPI_SUM, WORLD);
}

static void exchange_halos(struct program *program, struct neighbours neighbours, bool from_anyone)
{
    enum { FIRST = DUMPI_FIRST_USER_REQUEST };
    int faces = neighbours.count;
    dumpi_request requests[2 * FACES];

    for (int i = 0; i < 2 * faces; i++)
        requests[i] = FIRST + i;
    for (int step = 0; step < program->steps; step++) {
        for (int face = 0; face < faces; face++)
            CALL(Irecv, irecv, program->bytes, DUMPI_BYTE,
                 from_anyone ? ANY_SOURCE : neighbours.ranks[face], face ^ 1, WORLD, FIRST + face);
        for (int face = 0; face < faces; face++)
            CALL(Isend, isend, program->bytes, DUMPI_BYTE, neighbours.ranks[face], face, WORLD,
                 FIRST + faces + face);
        CALL(Waitall, waitall, 2 * faces, requests, nullptr);
        sum_residual(program);
    }
}

static void stencil(struct program *program)
{
    exchange_halos(program, neighbours_on_grid(program, true), false);
}

static void box(struct program *program)
{
    exchange_halos(program, neighbours_on_grid(program, false), false);
}

static void anyone(struct program *program)
{
    exchange_halos(program, neighbours_on_grid(program, true), true);
}

static void eager(struct program *program)
{
    struct neighbours neighbours = neighbours_on_grid(program, true);

    for (int step = 0; step < program->steps; step++) {
        for (int face = 0; face < neighbours.count; face++)
            CALL(Send, send, program->bytes, DUMPI_BYTE, neighbours.ranks[face], face, WORLD);
        for (int face = 0; face < neighbours.count; face++)
            CALL(Recv, recv, program->bytes, DUMPI_BYTE, neighbours.ranks[face], face ^ 1, WORLD,
                 nullptr);
        sum_residual(program);
    }
}

/* Rank 0 answers whoever asks, and keeps no status. The others ask in turn. */
static void workers(struct program *program)
{
    enum { QUESTION, ANSWER };

    for (int step = 0; step < program->steps; step++) {
        for (int worker = 1; program->rank == 0 && worker < program->size; worker++) {
            CALL(Recv, recv, 1, DUMPI_INT, ANY_SOURCE, QUESTION, WORLD, nullptr);
            CALL(Send, send, program->bytes, DUMPI_BYTE, 1 + (worker + step) % (program->size - 1),
                 ANSWER, WORLD);
        }
        if (program->rank > 0) {
            CALL(Send, send, 1, DUMPI_INT, 0, QUESTION, WORLD);
            CALL(Recv, recv, program->bytes, DUMPI_BYTE, 0, ANSWER, WORLD, nullptr);
            compute(program);
        }
    }
}

/* A pencil decomposition: each step transposes within rows and then within columns. */
static void fft(struct program *program)
{
    enum { ROW = DUMPI_FIRST_USER_COMM, COLUMN };
    int columns = program->size / even_divisor(program->size, 2);

    CALL(Comm_split, comm_split, WORLD, program->rank / columns, program->rank, ROW);
    CALL(Comm_split, comm_split, WORLD, program->rank % columns, program->rank, COLUMN);
    for (int step = 0; step < program->steps; step++) {
        for (int comm = ROW; comm <= COLUMN; comm++) {
            compute(program);
            CALL(Alltoall, alltoall, program->bytes, DUMPI_BYTE, program->bytes, DUMPI_BYTE, comm);
        }
        CALL(Reduce, reduce, 2, DUMPI_DOUBLE, DUMPI_SUM, 0, WORLD);
    }
    CALL(Comm_free, comm_free, ROW);
    CALL(Comm_free, comm_free, COLUMN);
}

/* The groups move on by one rank from step to step. */
static void splits(struct program *program)
{
    enum { GROUP = DUMPI_FIRST_USER_COMM, GROUP_SIZE = 16 };

    for (int step = 0; step < program->steps; step++) {
        int place = (int)(((int64_t)program->rank + step) % program->size);
        compute(program);
        CALL(Comm_split, comm_split, WORLD, place / GROUP_SIZE, place, GROUP);
        CALL(Allreduce, allreduce, program->bytes, DUMPI_BYTE, DUMPI_BOR, GROUP);
        CALL(Comm_free, comm_free, GROUP);
    }
}

/* Ranks a and b swap a + b modulo 4 quarters of the typical size, so some swap nothing. */
static void shuffle(struct program *program)
{
    int size = program->size, *counts = allocate((size_t)size, 2 * sizeof *counts),
        *offsets = counts + size;

    for (int i = 0; i < size; i++) {
        counts[i] = (program->rank + i) % 4 * (program->bytes / 4);
        offsets[i] = (int)((unsigned)i * (unsigned)program->bytes);
    }
    for (int step = 0; step < program->steps; step++) {
        compute(program);
        CALL(Alltoallv, alltoallv, size, counts, offsets, DUMPI_BYTE, counts, offsets, DUMPI_BYTE,
             WORLD);
    }
    free(counts);
}

static void sweep_even_blocks(struct program *program, int n, int root)
{
    const dumpi_datatype byte = DUMPI_BYTE;

    CALL(Barrier, barrier, WORLD);
    CALL(Bcast, bcast, n, byte, root, WORLD);
    CALL(Gather, gather, program->rank, n, byte, n, byte, root, WORLD);
    CALL(Scatter, scatter, program->rank, n, byte, n, byte, root, WORLD);
    CALL(Allgather, allgather, n, byte, n, byte, WORLD);
    CALL(Alltoall, alltoall, n, byte, n, byte, WORLD);
    CALL(Reduce, reduce, n, byte, DUMPI_BOR, root, WORLD);
    CALL(Allreduce, allreduce, n, byte, DUMPI_BOR, WORLD);
    CALL(Scan, scan, n, byte, DUMPI_BOR, WORLD);
    CALL(Exscan, exscan, n, byte, DUMPI_BOR, WORLD);
}

/* Rank r's block has n, n / 2 or n / 3 bytes, by r modulo 3. */
static void sweep_uneven_blocks(struct program *program, int n, int root)
{
    const dumpi_datatype byte = DUMPI_BYTE;
    int size = program->size, rank = program->rank, mine = n / (1 + rank % 3);
    int *blocks = allocate((size_t)size, 4 * sizeof *blocks), *copies = blocks + size,
        *offsets = copies + size;
    dumpi_datatype *types = (dumpi_datatype *)(offsets + size);

    for (int i = 0; i < size; i++) {
        blocks[i] = n / (1 + i % 3);
        copies[i] = mine;
        offsets[i] = (int)((unsigned)i * (unsigned)n);
        types[i] = byte;
    }
    CALL(Gatherv, gatherv, rank, size, mine, byte, blocks, offsets, byte, root, WORLD);
    CALL(Scatterv, scatterv, rank, size, blocks, offsets, byte, mine, byte, root, WORLD);
    CALL(Allgatherv, allgatherv, size, mine, byte, blocks, offsets, byte, WORLD);
    CALL(Alltoallv, alltoallv, size, copies, offsets, byte, blocks, offsets, byte, WORLD);
    CALL(Alltoallw, alltoallw, size, copies, offsets, types, blocks, offsets, types, WORLD);
    CALL(Reduce_scatter, reduce_scatter, size, blocks, byte, DUMPI_BOR, WORLD);
    free(blocks);
}

/* All 16 collectives. From step to step the root moves on, and the size goes through an eighth of
 * the typical one, all of it, and eight times as much. */
static void sweep(struct program *program)
{
    for (int step = 0; step < program->steps; step++) {
        int bytes = (int)(((int64_t)program->bytes << 3 * (step % 3)) / 8);
        compute(program);
        sweep_even_blocks(program, bytes, step % program->size);
        sweep_uneven_blocks(program, bytes, step % program->size);
    }
}

const struct pattern patterns[] = {{"stencil", stencil}, {"box", box},
                                   {"anyone", anyone},   {"eager", eager},
                                   {"fft", fft},         {"splits", splits},
                                   {"shuffle", shuffle}, {"sweep", sweep},
                                   {"workers", workers}, {}};

void run_pattern(const struct pattern *pattern, struct program *program)
{
    program->now = 0;
    CALL(Init, init, 1, (char *[]){(char *)pattern->name});
    CALL(Comm_rank, comm_rank, WORLD, program->rank);
    CALL(Comm_size, comm_size, WORLD, program->size);
    pattern->run(program);
    CALL(Finalize, finalize, 0);
}
