#include "job/survey.h"

#include "job/arguments.h"
#include "job/meeting.h"
#include "job/team.h"
#include "stream/errors.h"
#include "support/text.h"

/* Keeps a message from cx_text for as long as the survey. */
static const char *keep(struct cx_survey *survey, char *message)
{
    const char *kept = cx_arena_copy(&survey->reasons, message, strlen(message) + 1);

    cx_text_free(message);
    return kept ? kept : "out of memory";
}

/* A handle for each rank would take most of the survey's memory. */
static struct cx_handle *stand_in(struct cx_surveyor *surveyor, const struct cx_guest *guest)
{
    struct cx_handle *scout = surveyor->scout;

    scout->public.rank = guest->rank;
    scout->call = &guest->extract.call;
    scout->comms = guest->comms;
    return scout;
}

static void step_down(struct cx_surveyor *surveyor, struct cx_guest *guest)
{
    guest->comms = surveyor->scout->comms;
    surveyor->scout->comms = (struct cx_comms){};
    surveyor->survey->exhausted |= surveyor->scout->error != nullptr;
}

struct cx_comm *cx_guest_comm(struct cx_surveyor *surveyor, struct cx_guest *guest,
                              dumpi_comm number)
{
    struct cx_comm *comm = cx_comm_resolve(stand_in(surveyor, guest), number);

    step_down(surveyor, guest);
    return comm;
}

static void leave(struct cx_surveyor *surveyor, struct cx_guest *guest, char *error)
{
    struct cx_survey *survey = surveyor->survey;

    if (error)
        guest->failure = survey->answers[guest->rank].failure = keep(survey, error);
    if (!survey->first_failure)
        survey->first_failure = guest->failure;
    cx_comms_free(&guest->comms);
    cx_excerpt_free(&surveyor->excerpts[guest->rank]);
    free(guest->groups.items); /* NOLINT(clang-analyzer-unix.Malloc): the next line forgets it */
    *guest = (struct cx_guest){.rank = guest->rank, .gone = true, .failure = guest->failure};
}

static void answer_comm(struct cx_surveyor *surveyor, struct cx_guest *guest)
{
    struct cx_comm_answer answer = {(uint64_t)guest->extract.call.index, guest->made};

    if (!cx_spool_append(&surveyor->survey->answers[guest->rank].comms, &answer))
        return;
    cx_comm_learn(stand_in(surveyor, guest), guest->child, &guest->made);
    step_down(surveyor, guest);
}

static struct cx_recorded recorded_by(const struct cx_guest *guest)
{
    return cx_recorded_collective(guest->extract.call.function, guest->extract.call.arguments);
}

/* What `remote` recorded for the block that goes to `guest`, or comes from it. */
static struct cx_block_answer remote_block(const struct cx_guest *guest,
                                           const struct cx_guest *remote, bool sending)
{
    struct cx_recorded call = recorded_by(remote);
    const struct cx_recorded_side *side = sending ? &call.recv : &call.send;
    const int64_t *sizes = sending ? remote->extract.recv_sizes : remote->extract.send_sizes;
    int rank = guest->comm->facts.public.rank;
    struct cx_block_answer block = {
        cx_block_key(guest->extract.call.index, sending, remote->comm->facts.public.rank),
        side->count, 0};

    if (side->varies)
        block.count = side->counts && rank < call.length ? side->counts[rank] : CORTEX_UNKNOWN;
    if (block.count > 0)
        block.size = sizes[side->types ? rank : 0];
    return block;
}

static unsigned lost_sides(const struct cx_guest *guest)
{
    struct cx_recorded recorded = recorded_by(guest);
    return cx_lost_sides(guest->extract.call.function, &recorded, &guest->comm->facts.public);
}

static void answer_blocks(struct cx_surveyor *surveyor, const struct cx_guest *guest, bool sending)
{
    const cortex_comm *comm = &guest->comm->facts.public;

    for (int i = 0; i < comm->remote_size; i++) {
        const struct cx_guest *remote = &surveyor->guests[comm->remote_members[i]];
        if (remote->meeting == guest->meeting) {
            struct cx_block_answer block = remote_block(guest, remote, sending);
            cx_spool_append(&surveyor->survey->answers[guest->rank].blocks, &block);
        }
    }
}

static void dissolve(struct cx_surveyor *surveyor, struct cx_meeting *meeting)
{
    CX_EACH (guest, meeting->guests) {
        if (cortex_calls[(*guest)->extract.call.function].role == CORTEX_ROLE_CONSTRUCTOR)
            answer_comm(surveyor, *guest);
        (*guest)->meeting = nullptr;
        surveyor->runnable.items[surveyor->runnable.count++] = *guest;
    }
    surveyor->last_joined = nullptr;
    cx_table_remove(&surveyor->meetings, meeting);
    free(meeting->guests.items);
    free(meeting);
}

static void settle(struct cx_surveyor *surveyor, struct cx_meeting *meeting,
                   struct cx_meeting *partner, const char *absence)
{
    if (meeting->confused) {
        CX_EACH (guest, meeting->guests)
            (*guest)->made.unknown = "the other members made different calls at this point";
    } else if (cortex_calls[meeting->function].role == CORTEX_ROLE_CONSTRUCTOR) {
        cx_settle_constructor(surveyor, meeting, partner, absence);
    } else {
        CX_EACH (guest, meeting->guests) {
            unsigned lost = lost_sides(*guest);
            if (lost & CX_LOST_RECV)
                answer_blocks(surveyor, *guest, false);
            if (lost & CX_LOST_SEND)
                answer_blocks(surveyor, *guest, true);
        }
    }
    dissolve(surveyor, meeting);
    if (partner)
        dissolve(surveyor, partner);
}

static bool is_complete(const struct cx_meeting *meeting)
{
    return meeting->guests.count == (size_t)meeting->expected;
}

/* The two halves of an MPI_Intercomm_create find each other through their leaders. */
static void settle_if_complete(struct cx_surveyor *surveyor, struct cx_meeting *meeting)
{
    if (!is_complete(meeting))
        return;
    if (meeting->function != DUMPI_Intercomm_create || meeting->confused) {
        settle(surveyor, meeting, nullptr, nullptr);
    } else if (meeting->leader) {
        struct cx_meeting *partner = surveyor->guests[meeting->remote_leader].meeting;
        if (partner && partner != meeting && is_complete(partner) && !partner->confused &&
            partner->leader && partner->remote_leader == meeting->leader->rank)
            settle(surveyor, meeting, partner, nullptr);
    }
}

static void note_leader(struct cx_surveyor *surveyor, struct cx_meeting *meeting,
                        struct cx_guest *guest)
{
    const dumpi_intercomm_create *call = guest->extract.call.arguments;

    if (guest->comm->facts.public.rank != call->localleader)
        return;
    const struct cx_comm *bridge = cx_guest_comm(surveyor, guest, call->remotecomm);
    const struct cx_group *peers = !bridge                ? nullptr
                                   : bridge->facts.remote ? bridge->facts.remote
                                                          : bridge->facts.group;
    if (peers && call->remoteleader >= 0 && call->remoteleader < peers->size) {
        meeting->leader = guest;
        meeting->remote_leader = peers->members[call->remoteleader];
    }
}

static void arrive(struct cx_surveyor *surveyor, struct cx_guest *guest, struct cx_comm *comm)
{
    const cortex_comm *facts = &comm->facts.public;
    dumpi_function function = guest->extract.call.function;
    /* All ranks' MPI_COMM_SELF have one number. */
    struct cx_meeting_key key = {facts->number, comm->collectives++,
                                 facts->number == 1 ? guest->rank : 0};
    struct cx_meeting *meeting = surveyor->last_joined;

    if (!meeting || meeting->key.comm != key.comm || meeting->key.ordinal != key.ordinal ||
        meeting->key.first_member != key.first_member)
        meeting = surveyor->last_joined =
            cx_table_obtain(&surveyor->meetings, &key, sizeof key, sizeof *meeting);
    if (!meeting || !CX_APPEND(meeting->guests, guest)) {
        surveyor->survey->exhausted = true;
        return;
    }
    if (meeting->guests.count == 1) {
        meeting->function = function;
        meeting->expected = facts->size + facts->remote_size;
    }
    meeting->confused |= function != meeting->function;
    guest->meeting = meeting;
    guest->comm = comm;
    if (function == DUMPI_Intercomm_create)
        note_leader(surveyor, meeting, guest);
    settle_if_complete(surveyor, meeting);
}

/* Whether the guest has come to a call that needs others, and now waits or has been queued. */
static bool meets_others(struct cx_surveyor *surveyor, struct cx_guest *guest,
                         const struct cx_call *call)
{
    bool constructs = cortex_calls[call->function].role == CORTEX_ROLE_CONSTRUCTOR;
    struct cx_comm *comm = cx_guest_comm(surveyor, guest, recorded_by(guest).comm);

    guest->made = cx_unknown_comm;
    if (constructs)
        guest->child = cx_lineage_of(call->function, call->arguments).child;
    if (comm && comm->facts.group && (constructs || comm->facts.remote)) {
        arrive(surveyor, guest, comm);
        return true;
    }
    if (comm && constructs) {
        guest->made.unknown = comm->facts.unknown;
        answer_comm(surveyor, guest);
    }
    return false;
}

/* Whether the guest has to wait now. */
static bool follow(struct cx_surveyor *surveyor, struct cx_guest *guest)
{
    const struct cx_call *call = &guest->extract.call;
    cortex_role role = cortex_calls[call->function].role;

    if (role == CORTEX_ROLE_GROUP) {
        cx_guest_make_group(surveyor, guest, call);
    } else if (role != CORTEX_ROLE_COLLECTIVE) {
        cx_track_comm(stand_in(surveyor, guest), call);
        step_down(surveyor, guest);
    }
    return (role == CORTEX_ROLE_CONSTRUCTOR || role == CORTEX_ROLE_COLLECTIVE) &&
           meets_others(surveyor, guest, call);
}

static void run(struct cx_surveyor *surveyor, struct cx_guest *guest)
{
    const struct cx_extract *extract = &guest->extract;

    while (cx_next_extract(&surveyor->excerpts[guest->rank], &guest->extract)) {
        if (extract->call.function == DUMPI_END_OF_STREAM) {
            leave(surveyor, guest, extract->failure ? cx_text("%s", extract->failure) : nullptr);
            return;
        }
        if (follow(surveyor, guest))
            return;
    }
    surveyor->dry.items[surveyor->dry.count++] = guest->rank;
}

static void refill(struct cx_surveyor *surveyor)
{
    surveyor->survey->exhausted |= !cx_refill(surveyor->job, surveyor->excerpts,
                                              surveyor->dry.items, (int)surveyor->dry.count);
    while (surveyor->dry.count > 0)
        surveyor->runnable.items[surveyor->runnable.count++] =
            &surveyor->guests[surveyor->dry.items[--surveyor->dry.count]];
}

/* A rank that the meeting waits for in vain, because it has gone; or NULL. */
static const struct cx_guest *lost_member(const struct cx_surveyor *surveyor,
                                          const struct cx_meeting *meeting)
{
    const cortex_comm *comm = &meeting->guests.items[0]->comm->facts.public;

    for (int i = 0; i < comm->size + comm->remote_size; i++) {
        int rank = cx_member_of_both(comm, i);
        if (surveyor->guests[rank].gone)
            return &surveyor->guests[rank];
    }
    if (meeting->leader && surveyor->guests[meeting->remote_leader].gone)
        return &surveyor->guests[meeting->remote_leader];
    return nullptr;
}

/* Nobody can go on. Settles what can be, first where a member is sure never to come. */
static void break_stall(struct cx_surveyor *surveyor)
{
    struct cx_meeting *meeting = (struct cx_meeting *)surveyor->meetings.first, *next;

    for (; meeting; meeting = next) {
        const struct cx_guest *lost = lost_member(surveyor, meeting);
        next = cx_table_next(meeting);
        if (lost)
            settle(surveyor, meeting, nullptr,
                   keep(surveyor->survey,
                        lost->failure
                            ? cx_text("the other ranks' files are needed, but %s", lost->failure)
                            : cx_text("rank %d has no record of that call", lost->rank)));
    }
    if (surveyor->runnable.count == 0 && surveyor->meetings.first)
        settle(surveyor, (struct cx_meeting *)surveyor->meetings.first, nullptr,
               surveyor->survey->first_failure
                   ? surveyor->survey->first_failure
                   : "the other ranks' records do not lead to the same call");
}

static void free_meeting(void *meeting)
{
    free(((struct cx_meeting *)meeting)->guests.items);
    free(meeting);
}

static void visit_all_ranks(struct cx_job *job, struct cx_survey *survey)
{
    struct cx_surveyor surveyor = {
        .job = job, .survey = survey, .last_number = 1, .last_context = CX_SELF_CONTEXT};
    size_t ranks = (size_t)survey->kept.end;

    surveyor.guests = calloc(ranks, sizeof *surveyor.guests);
    surveyor.excerpts = calloc(ranks, sizeof *surveyor.excerpts);
    surveyor.scout = cx_as_scout(cx_handle_new(job, 0, nullptr));
    bool has_room = surveyor.scout && surveyor.guests && surveyor.excerpts;
    for (int rank = survey->kept.first; has_room && rank < survey->kept.end; rank++) {
        surveyor.guests[rank].rank = rank;
        has_room = CX_APPEND(surveyor.dry, rank);
    }
    has_room = has_room && CX_RESERVE(surveyor.runnable, surveyor.dry.count);
    survey->exhausted = !has_room;
    while (!survey->exhausted && !job->spools.error) {
        if (surveyor.runnable.count > 0)
            run(&surveyor, surveyor.runnable.items[--surveyor.runnable.count]);
        else if (surveyor.dry.count > 0)
            refill(&surveyor);
        else if (surveyor.meetings.first)
            break_stall(&surveyor);
        else
            break;
        survey->exhausted |= job->groups.exhausted;
    }
    for (int rank = survey->kept.first; has_room && rank < survey->kept.end; rank++)
        leave(&surveyor, &surveyor.guests[rank], nullptr);
    cx_handle_close(surveyor.scout);
    cx_table_clear(&surveyor.meetings, free_meeting);
    cx_table_clear(&surveyor.children, free);
    free(surveyor.runnable.items);
    free(surveyor.dry.items);
    free(surveyor.excerpts);
    free(surveyor.guests);
}

static struct cx_survey *new_survey(struct cx_job *job, struct cx_kept_ranks kept)
{
    struct cx_survey *survey = calloc(1, sizeof *survey);
    struct cx_answers *answers = calloc((size_t)kept.end, sizeof *answers);

    if (!survey || !answers) {
        free(survey);
        free(answers);
        return nullptr;
    }
    struct cx_answers none = {
        .comms = cx_spool_for(&job->spools, sizeof(struct cx_comm_answer), kept.end),
        .blocks = cx_spool_for(&job->spools, sizeof(struct cx_block_answer), kept.end)};
    *survey = (struct cx_survey){kept, .answers = answers};
    for (int rank = kept.first; rank < kept.end; rank++) {
        answers[rank] = none;
        pthread_mutex_init(&answers[rank].lock, nullptr);
    }
    return survey;
}

/* The survey's own scouts come here too, and find what has been settled so far. */
static bool take_survey(struct cx_job *job, int rank)
{
    if (job->surveyed)
        return true;
    pthread_mutex_lock(&job->lock);
    if (!job->survey && (job->survey = new_survey(job, cx_kept_ranks(job, rank)))) {
        visit_all_ranks(job, job->survey);
        job->surveyed = !job->survey->exhausted;
    }
    bool is_well = job->survey && !job->survey->exhausted;
    pthread_mutex_unlock(&job->lock);
    return is_well;
}

void cx_survey_together(struct cx_job *job)
{
    cx_insist(job->team, take_survey(job, 0), "out of memory");
    cx_insist(job->team, !job->spools.error, cx_cannot_keep_notes);
}

/* The caller unlocks them. NULL if the stream has failed. */
static struct cx_answers *lock_answers(struct cx_handle *handle)
{
    struct cx_job *job = handle->job;

    if (!take_survey(job, handle->public.rank)) {
        cx_out_of_memory(handle);
        return nullptr;
    }
    struct cx_answers *answers = &job->survey->answers[handle->public.rank];
    pthread_mutex_lock(&answers->lock);
    return answers;
}

bool cx_survey_comm(struct cx_handle *handle, int64_t index, struct cx_comm_facts *facts)
{
    struct cx_answers *answers = lock_answers(handle);

    *facts = cx_unknown_comm;
    if (!answers)
        return false;
    const struct cx_comm_answer *answer = cx_spool_find(&answers->comms, (uint64_t)index, false);
    if (answer)
        *facts = answer->facts;
    else if (answers->failure)
        facts->unknown = answers->failure;
    else
        facts->unknown = "the file has more constructors than its footer counts, or has changed";
    pthread_mutex_unlock(&answers->lock);
    return cx_job_check_spools(handle);
}

bool cx_survey_blocks(struct cx_handle *handle, bool sending, int ranks, int *counts,
                      int64_t *sizes)
{
    struct cx_answers *answers = lock_answers(handle);
    int rank = 0;

    if (!answers)
        return false;
    for (; rank < ranks; rank++) {
        const struct cx_block_answer *block = cx_spool_find(
            &answers->blocks, cx_block_key(handle->call->index, sending, rank), false);
        if (!block || !cx_fits(block->count, block->size))
            break;
        counts[rank] = (int)block->count;
        sizes[rank] = block->size;
    }
    pthread_mutex_unlock(&answers->lock);
    if (cx_job_check_spools(handle) && rank < ranks) {
        const char *failure = handle->job->survey->first_failure;
        cx_cannot_tell(handle,
                       "the tracer lost its counts, and rank %d of the remote group does not have "
                       "them either%s%s",
                       rank, failure ? ": " : "", failure ? failure : "");
    }
    return rank == ranks;
}

void cx_survey_free(struct cx_survey *survey)
{
    if (!survey)
        return;
    for (int rank = survey->kept.first; rank < survey->kept.end; rank++) {
        pthread_mutex_destroy(&survey->answers[rank].lock);
        cx_spool_free(&survey->answers[rank].comms);
        cx_spool_free(&survey->answers[rank].blocks);
    }
    free(survey->answers);
    cx_arena_free(&survey->reasons);
    free(survey);
}
