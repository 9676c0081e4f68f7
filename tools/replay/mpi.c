/* cortex-replay-mpi: cortex-replay with a team of MPI processes. */
#include "tools/common/option-values.h"
#include "tools/replay/run.h"

#include <mpi.h>
#include <unistd.h>

enum { GO_ON = -1, LONGEST_MESSAGE = 1 << 30, POLLS_BEFORE_NAPS = 1000, NAP_MICROSECONDS = 20 };

static struct {
    cortex_team team;
    uint64_t *sizes_out, *sizes_in;
    char *arrived;
    size_t room;
    MPI_Request *requests;
    size_t request_count, request_room;
} world;

/* What a member other than the leader has to say: a level and a text each. Most of it the leader
 * finds too, and says once. */
static struct {
    FILE *stream;
    char *text;
    size_t size;
} held;

static enum { PARSING, RUNNING, ENDED } phase;

/* ---- The team ---- */

/* MPI's own waits spin, which takes the core from a process that shares it and has work to do. */
static void await(MPI_Request *request)
{
    int done = 0;

    for (int polls = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) {
        if (polls < POLLS_BEFORE_NAPS)
            polls++;
        else
            usleep(NAP_MICROSECONDS);
    }
}

/* MPI counts in ints. */
static void start_transfer(bool sends, const char *data, size_t size, int member)
{
    for (size_t done = 0; done < size; done += LONGEST_MESSAGE) {
        int count = size - done < LONGEST_MESSAGE ? (int)(size - done) : LONGEST_MESSAGE;
        world.requests =
            reach(world.requests, &world.request_room, world.request_count, sizeof(MPI_Request));
        MPI_Request *request = &world.requests[world.request_count++];
        if (sends)
            MPI_Isend(data + done, count, MPI_BYTE, member, 0, MPI_COMM_WORLD, request);
        else
            MPI_Irecv((char *)data + done, count, MPI_BYTE, member, 0, MPI_COMM_WORLD, request);
    }
}

static size_t aligned(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

static void exchange(cortex_team *team)
{
    size_t total = 0;
    MPI_Request sizes;

    for (int i = 0; i < team->size; i++)
        world.sizes_out[i] = team->out[i].size;
    MPI_Ialltoall(world.sizes_out, 1, MPI_UINT64_T, world.sizes_in, 1, MPI_UINT64_T, MPI_COMM_WORLD,
                  &sizes);
    await(&sizes);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it takes no MPI_Test for a wait */
    for (int i = 0; i < team->size; i++)
        total += aligned(world.sizes_in[i]);
    world.arrived = reach(world.arrived, &world.room, total, 1);

    const char *place = world.arrived;
    for (int i = 0; i < team->size; place += aligned(world.sizes_in[i++])) {
        team->in[i] = (cortex_parcel){place, world.sizes_in[i]};
        start_transfer(false, place, world.sizes_in[i], i);
    }
    for (int i = 0; i < team->size; i++)
        start_transfer(true, team->out[i].data, team->out[i].size, i);
    for (; world.request_count > 0; world.request_count--)
        await(&world.requests[world.request_count - 1]);
}

static void give_up(cortex_team *)
{
    exit(EXIT_FAILURE);
}

static void form_team(void)
{
    cortex_team *team = &world.team;
    size_t size = (size_t)team->size;

    team->out = allocate(size, sizeof *team->out);
    team->in = allocate(size, sizeof *team->in);
    team->exchange = exchange;
    team->give_up = give_up;
    world.sizes_out = allocate(size, sizeof *world.sizes_out);
    world.sizes_in = allocate(size, sizeof *world.sizes_in);
}

static int processes_on_this_node(void)
{
    MPI_Comm node;
    int count;

    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_size(node, &count);
    MPI_Comm_free(&node);
    return count;
}

/* ---- Messages ---- */

static void hold(cortex_log_level level, const char *message, void *)
{
    fprintf(held.stream, "%c%s%c", '0' + level, message, '\0');
}

static void hold_messages(void)
{
    if (!(held.stream = open_memstream(&held.text, &held.size)))
        run_out_of_memory();
    cortex_set_log_handler(hold, nullptr);
}

static void stop_holding(void)
{
    if (held.stream && fclose(held.stream) != 0)
        held.size = 0;
    held.stream = nullptr;
    print_messages();
}

static void say(cortex_parcel messages)
{
    while (messages.size > 0) {
        const char *message = read_string(&messages);
        cortex_log((cortex_log_level)(*message - '0'), "%s", message + 1);
    }
}

static void let_leader_say_all(cortex_team *team)
{
    stop_holding();
    cortex_tell(team, 0, held.text, held.size);
    for (int member = 0; member < team->size; member++)
        say(team->in[member]);
}

/* ---- The process ---- */

/* The leader ends all by itself for --help or a wrong call. Later, an exit is one member's failure
 * that the others cannot be told of. */
static void on_exiting(int status, void *)
{
    if (phase == PARSING && world.team.member == 0) {
        MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    } else if (phase != ENDED) {
        stop_holding();
        say((cortex_parcel){held.text, held.size});
        MPI_Abort(MPI_COMM_WORLD, status);
    }
    MPI_Finalize();
}

/* The leader goes first, so that a mistake is named once. */
static int parse_together(struct options *options, int argc, char **argv)
{
    int threads = available_threads(processes_on_this_node()), status = GO_ON;

    if (world.team.member == 0)
        *options = parse_options(argc, argv, threads);
    if (world.team.member == 0 && options->script) {
        complain("a script may keep state from rank to rank, so --python needs cortex-replay");
        status = EXIT_USAGE;
    }
    phase = RUNNING;
    MPI_Bcast(&status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (world.team.member != 0 && status == GO_ON)
        *options = parse_options(argc, argv, threads);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_size(MPI_COMM_WORLD, &world.team.size);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.team.member);
    on_exit(on_exiting, nullptr);

    int status = parse_together(&options, argc, argv);
    if (status == GO_ON) {
        form_team();
        if (world.team.member != 0)
            hold_messages();
        status = run_replay(&options, world.team.size > 1 ? &world.team : nullptr);
        let_leader_say_all(&world.team);
    }
    phase = ENDED;
    return status;
}
