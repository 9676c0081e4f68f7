#include "support/threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { STACK_BYTES = 2 << 20, MOST_SPINS = 2000000, ROUNDS_BETWEEN_TRIALS = 256 };

struct crew {
    void (*work)(cortex_team *team, void *user);
    void *user;
    struct member *members;
    int size; /* final once round 0 has ended */

    pthread_mutex_t lock;
    pthread_cond_t next_round;
    atomic_int arrived;
    atomic_uint round;
};

struct member {
    cortex_team team;
    struct crew *crew;
    pthread_t thread;
    unsigned round;
    int spins;
    cortex_parcel *parcels; /* `out` of even rounds, `out` of odd rounds, and `in` */
};

/* Linux may leave a new thread waiting behind its creator for milliseconds, while other cores are
 * idle. So it is moved off this core, and then allowed on all again. */
static void move_elsewhere(pthread_t thread)
{
    cpu_set_t allowed, others;
    int here = sched_getcpu();

    if (here < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    others = allowed;
    CPU_CLR((size_t)here, &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}

bool cx_start_thread(pthread_t *thread, void *(*work)(void *argument), void *argument)
{
    pthread_attr_t attributes;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    bool started = pthread_create(thread, &attributes, work, argument) == 0;
    pthread_attr_destroy(&attributes);
    if (started)
        move_elsewhere(*thread);
    return started;
}

static void end_round(struct crew *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->arrived = 0;
    crew->round++;
    pthread_cond_broadcast(&crew->next_round);
    pthread_mutex_unlock(&crew->lock);
}

/* A round may last less than it takes to wake a thread, so this spins before it sleeps. Where that
 * is in vain, as when threads share a core, it spins less and less. */
static void await_end_of_round(struct member *member)
{
    struct crew *crew = member->crew;
    unsigned round = member->round++;

    if (round % ROUNDS_BETWEEN_TRIALS == 0)
        member->spins = MOST_SPINS;
    for (int spin = 0; spin <= member->spins; spin++) {
        if (crew->round != round) {
            member->spins = spin > 0 ? MOST_SPINS : member->spins;
            return;
        }
    }
    member->spins /= 2;
    pthread_mutex_lock(&crew->lock);
    while (crew->round == round)
        pthread_cond_wait(&crew->next_round, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
}

static cortex_parcel *outbox(const struct member *member, unsigned round, int size)
{
    return member->parcels + (size_t)(round % 2) * (size_t)size;
}

static void exchange(cortex_team *team)
{
    struct member *member = (struct member *)team;
    struct crew *crew = member->crew;
    unsigned round = member->round;

    if (++crew->arrived == team->size)
        end_round(crew);
    await_end_of_round(member);
    for (int i = 0; i < team->size; i++)
        team->in[i] = outbox(&crew->members[i], round, team->size)[team->member];
    team->out = outbox(member, member->round, team->size);
}

static void *join_in(void *argument)
{
    struct member *member = argument;
    struct crew *crew = member->crew;

    await_end_of_round(member);
    member->team = (cortex_team){.size = crew->size,
                                 .member = (int)(member - crew->members),
                                 .out = outbox(member, member->round, crew->size),
                                 .in = member->parcels + 2 * (size_t)crew->size,
                                 .exchange = exchange};
    crew->work(&member->team, crew->user);
    return nullptr;
}

/* Where threads or memory are short, the team is smaller. */
void cx_as_team(int threads, void (*work)(cortex_team *team, void *user), void *user)
{
    struct crew crew = {work, user, .size = 1, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .next_round = PTHREAD_COND_INITIALIZER};
    size_t most = threads > 1 ? (size_t)threads : 1;
    struct member lone, *members = calloc(most, sizeof *members);
    cortex_parcel few[3], *parcels = calloc(3 * most, most * sizeof *parcels);
    bool has_room = members && parcels;

    crew.members = has_room ? members : &lone;
    crew.members[0] = (struct member){.crew = &crew, .parcels = has_room ? parcels : few};
    for (size_t i = 1; has_room && i < most; i++, crew.size++) {
        members[i] = (struct member){.crew = &crew, .parcels = parcels + 3 * most * i};
        if (!cx_start_thread(&members[i].thread, join_in, &members[i]))
            break;
    }
    end_round(&crew);
    join_in(crew.members);
    for (int i = 1; i < crew.size; i++)
        pthread_join(crew.members[i].thread, nullptr);
    free(parcels);
    free(members);
}

struct tasks {
    cortex_task *task;
    void *user;
    int count;
    atomic_int next;
};

static void take_tasks(cortex_team *team, void *user)
{
    struct tasks *tasks = user;

    for (int index; (index = tasks->next++) < tasks->count;)
        tasks->task(index, team->member, tasks->user);
}

void cortex_in_parallel(int threads, int count, cortex_task *task, void *user)
{
    cx_as_team(threads < count ? threads : count, take_tasks,
               &(struct tasks){task, user, count, 0});
}
