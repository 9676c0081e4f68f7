/* Each process has a share of the ranks, and its threads take them in turn. What the writer has
 * found is merged at the end: first within each process, and then up a tree to the leader. */
#include "tools/replay/crew.h"

#include "tools/common/command.h"
#include "tools/common/sequence.h"
#include "tools/replay/gathered.h"
#include "tools/replay/relay.h"

#include <stdatomic.h>
#include <unistd.h>

/* What threads write to must not share a cache line, or the pair that is fetched together. */
enum { APART = 128 };

struct worker {
    struct replay replay;
    struct output file; /* for a writer of a folder */
};

struct crew {
    struct feeding feeding;
    struct worker **workers;
    int threads;
    int *ranks, rank_count;
    atomic_bool failed;
};

static bool selects_all(const cortex_source *source)
{
    for (int rank = 0; rank < cortex_world_size(source); rank++)
        if (!cortex_is_selected(source, rank))
            return false;
    return true;
}

/* A source without calls gets one turn, to say so. */
static void list_own_ranks(struct crew *crew, const cortex_source *source)
{
    bool takes_all = crew->feeding.leaves_ranks_out;
    size_t room = 0;

    for (int rank = takes_all ? 0 : cortex_next_selected(source, 0); rank >= 0;) {
        if (cortex_is_own(source, rank)) {
            crew->ranks = reach(crew->ranks, &room, (size_t)crew->rank_count, sizeof rank);
            crew->ranks[crew->rank_count++] = rank;
        }
        rank = takes_all ? rank + 1 : cortex_next_selected(source, rank + 1);
        if (!cortex_has_calls(source) || (takes_all && rank == cortex_world_size(source)))
            break;
    }
}

static void hire(struct crew *crew, const struct replay *model)
{
    const struct writer *writer = crew->feeding.writer;

    crew->threads = cortex_threads(model->source);
    if (crew->threads > crew->rank_count)
        crew->threads = crew->rank_count > 0 ? crew->rank_count : 1;
    crew->workers = allocate((size_t)crew->threads, sizeof(struct worker *));
    for (int thread = 0; thread < crew->threads; thread++) {
        struct worker *worker = crew->workers[thread] = allocate(1, sizeof *worker + APART);
        worker->replay = *model;
        worker->replay.state = allocate(1, writer->state_size + APART);
        worker->replay.is_first = thread == 0 && is_leader(model->team);
        if (writer->writes_folder)
            worker->replay.out = &worker->file;
        if (writer->start)
            writer->start(&worker->replay);
    }
}

static void dismiss(struct crew *crew)
{
    for (int thread = 0; thread < crew->threads; thread++) {
        if (crew->feeding.writer->stop)
            crew->feeding.writer->stop(&crew->workers[thread]->replay);
        free(crew->workers[thread]->replay.state);
        free(crew->workers[thread]);
    }
    free(crew->workers);
    free(crew->ranks);
}

static bool all_is_well(const struct crew *crew)
{
    bool well = true;

    for (int thread = 0; thread < crew->threads; thread++)
        well &= !crew->workers[thread]->replay.failed;
    return cortex_all_agree(crew->workers[0]->replay.team, well);
}

/* ---- Ranks ---- */

static void feed_own_rank(int turn, int thread, void *user)
{
    struct crew *crew = user;
    struct replay *replay = &crew->workers[thread]->replay;

    if (crew->failed)
        return;
    replay->rank = crew->ranks[turn];
    feed_rank(
        &crew->feeding, replay,
        (struct progress){thread == 0 && crew->feeding.shows_progress, turn, crew->rank_count});
    if (replay->failed)
        crew->failed = true;
}

static bool take_turn(int turn, int thread, struct output *out, void *user)
{
    struct crew *crew = user;

    crew->workers[thread]->replay.out = out;
    feed_own_rank(turn, thread, crew);
    return !crew->failed;
}

static void write_own_ranks(struct output *out, void *user)
{
    struct crew *crew = user;
    take_turns(out, crew->threads, crew->rank_count, take_turn, crew);
}

static void write_ranks(struct crew *crew, const struct replay *model)
{
    if (crew->feeding.writer->writes_folder) {
        cortex_in_parallel(crew->threads, crew->rank_count, feed_own_rank, crew);
        return;
    }
    crew->workers[0]->replay.failed |= !relay(model->team, model->out, write_own_ranks, crew);
    for (int thread = 0; thread < crew->threads; thread++)
        crew->workers[thread]->replay.out = model->out;
}

/* ---- Findings ---- */

static cortex_parcel hand_over(const struct writer *writer, struct replay *replay)
{
    struct gathered findings;

    replay->out = gather_output(&findings);
    writer->hand_over(replay);
    return end_gathering(&findings);
}

static void merge(struct crew *crew)
{
    const struct writer *writer = crew->feeding.writer;
    struct replay *own = &crew->workers[0]->replay;
    cortex_team *team = own->team;

    for (int thread = 1; thread < crew->threads; thread++) {
        cortex_parcel findings = hand_over(writer, &crew->workers[thread]->replay);
        writer->take_over(own, findings);
        free((void *)findings.data);
    }
    for (int distance = 1; team && distance < team->size; distance *= 2) {
        int place = team->member % (2 * distance), other = team->member + distance;
        cortex_parcel findings = place == distance ? hand_over(writer, own) : (cortex_parcel){};
        cortex_tell(team, place == distance ? team->member - distance : CORTEX_NOBODY,
                    findings.data, findings.size);
        if (place == 0 && other < team->size)
            writer->take_over(own, team->in[other]);
        free((void *)findings.data);
    }
}

/* ---- The whole ---- */

bool run_writer(const struct writer *writer, const struct replay *model, const struct diet *diet)
{
    struct crew crew = {};

    prepare_feeding(&crew.feeding, writer, diet, writer->runs && !selects_all(model->source));
    /* Rows that scroll by on the terminal are progress enough. */
    crew.feeding.shows_progress = writer->end || !model->out || !isatty(model->out->descriptor);
    if (crew.feeding.leaves_ranks_out)
        cortex_log(CORTEX_LOG_NOTICE, "the ranks that were not selected are written empty, and "
                                      "messages to and from them are left out");
    cortex_fold_repeats(model->source, writer->only_counts && !has_window(diet));
    list_own_ranks(&crew, model->source);
    hire(&crew, model);

    struct replay *first = &crew.workers[0]->replay;
    if (first->is_first && writer->begin)
        writer->begin(first);
    if (all_is_well(&crew))
        write_ranks(&crew, model);
    hide_progress();
    bool complete = cortex_end_ranks(model->source, writer->only_peeks) == 0;
    if (writer->hand_over)
        merge(&crew);
    first->failed |= !all_is_well(&crew);
    if (first->is_first && writer->end)
        writer->end(first);
    complete &= all_is_well(&crew);
    dismiss(&crew);
    cortex_fold_repeats(model->source, false);
    return complete;
}

bool take_notes(const struct writer *writer, const struct replay *model, const struct diet *diet,
                cortex_parcel *notes)
{
    struct gathered gathered;
    struct replay replay = *model;

    replay.out = gather_output(&gathered);
    bool complete = run_writer(writer, &replay, diet);
    *notes = end_gathering(&gathered);
    follow_leader(model->team, notes);
    return complete;
}
