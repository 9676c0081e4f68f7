/* Each part runs a share of the ranks until none can go on. Then the parts tell each other what was
 * posted across their borders, and both sides match it alike. Which messages meet does not depend
 * on the order in which ranks run, so this ends where one runner would. */
#include "plain/proof.h"

#include "job/team.h"
#include "plain/runner.h"
#include "support/text.h"
#include "support/threads.h"

/* Each member of a collective sends its terms to the next one, under this tag. */
enum { TERMS_TAG = -1 };

/* Threads end a round early, so that one need not wait for all that another can do alone. Those
 * whose rounds stay shorter than the last number would wait more than they work. */
enum { TURNS_PER_PART = 16, ROUNDS_ON_TRIAL = 512, POSTS_PER_PART_AND_ROUND = 16 };

struct crossing {
    enum cx_op_kind kind;
    int rank, peer, tag, comm;
    int64_t bytes;
    struct cx_terms terms;
};

/* It heads each parcel. */
struct standing {
    int64_t messages, posts;
    bool in_doubt, has_more, is_done;
};

struct proof {
    cortex_source *source;
    const libundumpi_callbacks *translation;
    struct cx_journal journal;
    struct standing total;
};

struct part {
    struct cx_runner runner;
    struct proof *proof;
    cortex_team *team;
    struct standing standing;
    struct cx_bytes *outboxes; /* by member */
};

static bool shares_memory(const struct part *part)
{
    return !part->proof->source->job->team;
}

static void tell_owner_of_peer(struct part *part, const struct cx_op *op)
{
    int owner = cx_owner_of(op->peer, part->team->size, part->runner.rank_count);
    struct crossing crossing = {op->kind, op->rank,  op->peer, op->tag,
                                op->comm, op->bytes, op->terms};

    cx_put(&part->outboxes[owner], &crossing, sizeof crossing);
    part->standing.has_more = true;
}

static void post(struct cx_runner *runner, struct cx_op *op)
{
    struct part *part = (struct part *)runner;

    part->standing.posts += cx_runs_here(runner, op->rank);
    if (!cx_runs_here(runner, op->peer))
        tell_owner_of_peer(part, op);
    struct cx_op *other = cx_match_in_order(runner, op);
    if (!other)
        return;
    const struct cx_op *send = op->kind == CX_OP_SEND ? op : other, *recv = send == op ? other : op;
    if (op->tag == TERMS_TAG) {
        part->standing.in_doubt |= !cx_agree(&send->terms, &recv->terms);
    } else {
        part->standing.in_doubt |= send->bytes > recv->bytes;
        part->standing.messages += cx_runs_here(runner, recv->rank);
    }
    cx_settle(runner, other);
    cx_settle(runner, op);
}

/* An operation that no rank here waits for. */
static void post_aside(struct cx_runner *runner, const struct crossing *crossing)
{
    struct cx_op *op = cx_new_op(runner, crossing->kind, crossing->rank);

    if (!op)
        return;
    op->peer = crossing->peer;
    op->tag = crossing->tag;
    op->comm = crossing->comm;
    op->bytes = crossing->bytes;
    op->terms = crossing->terms;
    op->dropped = true;
    post(runner, op);
}

/* The two groups of an intercommunicator stand in one line, the low one first. */
static int member_at(const cortex_comm *comm, int place)
{
    if (comm->low)
        return place < comm->size ? comm->members[place] : comm->remote_members[place - comm->size];
    return place < comm->remote_size ? comm->remote_members[place]
                                     : comm->members[place - comm->remote_size];
}

static void enter(struct cx_runner *runner, struct cx_handle *handle, struct cx_comm *own)
{
    const cortex_comm *comm = &own->facts.public;
    int place = comm->rank + (comm->low ? 0 : comm->remote_size);
    struct crossing terms = {.rank = handle->public.rank,
                             .tag = TERMS_TAG,
                             .comm = comm->number,
                             .terms = cx_terms_of(handle)};

    for (int side = -1; side <= 1; side += 2) {
        if (place + side < 0 || place + side >= comm->size + comm->remote_size)
            continue;
        terms.kind = side < 0 ? CX_OP_RECV : CX_OP_SEND;
        terms.peer = member_at(comm, place + side);
        post_aside(runner, &terms);
    }
}

static struct cx_handle *open_rank(struct cx_runner *runner, int rank)
{
    struct proof *proof = ((struct part *)runner)->proof;
    return cx_open_for_check(proof->source, rank, &proof->journal, &runner->failure);
}

/* Without outboxes, only the standing goes out. */
static void run_and_send(struct part *part)
{
    cortex_team *team = part->team;
    struct standing *own = &part->standing;

    cx_run_turns(&part->runner,
                 shares_memory(part) ? TURNS_PER_PART * (size_t)team->size : SIZE_MAX);
    own->has_more |= part->runner.runnable.count > 0;
    for (int i = 0; part->outboxes && i < team->size; i++)
        own->in_doubt |= part->outboxes[i].exhausted;
    own->in_doubt |= part->runner.failure != NULL;
    own->is_done = part->runner.ranks_left == 0 && part->runner.channels.count == 0;
    for (int i = 0; i < team->size; i++) {
        struct cx_bytes *box = own->in_doubt ? NULL : &part->outboxes[i];
        team->out[i] = box ? (cortex_parcel){memcpy(box->items, own, sizeof *own), box->count}
                           : (cortex_parcel){own, sizeof *own};
    }
    team->exchange(team);
}

static struct standing add_up(const cortex_team *team)
{
    struct standing total = {.is_done = true};

    for (int i = 0; i < team->size; i++) {
        const struct standing *one = team->in[i].data;
        total.messages += one->messages;
        total.posts += one->posts;
        total.in_doubt |= one->in_doubt;
        total.has_more |= one->has_more;
        total.is_done &= one->is_done;
    }
    return total;
}

static void begin_round(struct part *part, struct cx_bytes *outboxes)
{
    part->outboxes = outboxes;
    part->standing.has_more = false;
    for (int i = 0; outboxes && i < part->team->size; i++) {
        outboxes[i].count = 0;
        cx_put(&outboxes[i], &part->standing, sizeof part->standing);
    }
}

static void post_arrivals(struct part *part)
{
    for (int i = 0; i < part->team->size; i++) {
        cortex_parcel parcel = part->team->in[i];
        for (cx_get(&parcel, sizeof(struct standing)); parcel.size > 0;)
            post_aside(&part->runner, cx_get(&parcel, sizeof(struct crossing)));
    }
}

/* The others may still read one round's outboxes during the next, so two sets take turns. */
static void run_part(cortex_team *team, void *user)
{
    static const struct cx_policy policy = {.open = open_rank, .post = post, .enter = enter};
    struct proof *proof = user;
    int ranks = proof->source->job->size;
    struct part part = {{.policy = &policy,
                         .translation = proof->translation,
                         .rank_count = ranks,
                         .sizes = &proof->source->sent_sizes},
                        proof,
                        .team = team};
    size_t members = (size_t)team->size;
    struct cx_bytes *outboxes = calloc(2 * members, sizeof *outboxes);
    struct standing total;

    if (outboxes)
        cx_runner_start(&part.runner, cx_first_rank_of(team->member, team->size, ranks),
                        cx_first_rank_of(team->member + 1, team->size, ranks));
    else
        cx_runner_out_of_memory(&part.runner);
    begin_round(&part, outboxes);
    for (size_t round = 1;; round++) {
        run_and_send(&part);
        total = add_up(team);
        total.in_doubt |= round == ROUNDS_ON_TRIAL && shares_memory(&part) &&
                          (size_t)total.posts < POSTS_PER_PART_AND_ROUND * members * round;
        if (total.in_doubt || !total.has_more)
            break;
        begin_round(&part, outboxes + round % 2 * members);
        post_arrivals(&part);
    }
    cortex_tell_all(team, NULL, 0); /* nobody reads the last round's any more */
    if (team->member == 0 || !shares_memory(&part))
        proof->total = total;
    for (size_t i = 0; outboxes && i < 2 * members; i++)
        free(outboxes[i].items);
    free(outboxes);
    cx_text_free(part.runner.failure);
    cx_runner_free(&part.runner);
}

bool cx_prove_in_parts(cortex_source *source, const libundumpi_callbacks *translation,
                       int64_t *messages)
{
    struct cx_job *job = source->job;
    struct proof proof = {source, translation, .journal.job = job};
    /* A round costs each thread a parcel for every other, which its ranks have to outweigh. */
    int worthwhile = 1;

    while (worthwhile < job->threads && (worthwhile + 1) * (worthwhile + 1) <= job->size)
        worthwhile++;
    if (job->team)
        run_part(job->team, &proof);
    else if (worthwhile > 1)
        cx_as_team(worthwhile, run_part, &proof);
    bool proved = proof.total.is_done && !proof.total.in_doubt;
    if (proved && job->team)
        cx_journal_gather(&proof.journal);
    cx_journal_close(&proof.journal, !proved);
    *messages = proof.total.messages;
    return proved;
}
