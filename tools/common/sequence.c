/* The thread with the earliest turn writes straight out. The others hold their blocks back: first
 * in memory, then in a temporary file, and when both have reached their limit they wait. Whoever
 * ends the earliest turn writes what the next one has held back, while that one goes on. */
#include "tools/common/sequence.h"

#include "tools/common/command.h"

#include <cortex/parallel.h>

#include <errno.h>
#include <pthread.h>
#include <unistd.h>
#include <utlist.h>

/* For each thread. */
enum {
    BLOCKS_IN_MEMORY = (8 << 20) / OUTPUT_BUFFER,
    BLOCKS_IN_FILE = (256 << 20) / OUTPUT_BUFFER,
    TURNS_AHEAD = 256
};

enum { BLOCK_BYTES = OUTPUT_BUFFER + OUTPUT_ROOM, NOT_IN_FILE = -1, SEVERAL = -1 };

struct block {
    struct block *prev, *next;
    size_t size;
    off_t offset;
    int thread;  /* that has used it since it was last taken back, or SEVERAL */
    char text[]; /* unless it is in the file */
};

struct store {
    struct block *spare;
    int made, most;
};

struct turn {
    struct block *held;
    bool ended;
};

struct sequence {
    struct output *out; /* belongs to the thread with the earliest turn */
    turn_taker *take;
    turn_leader *lead; /* NULL once no more turns will be offered */
    void *user;

    pthread_mutex_t lock;
    pthread_cond_t moved_on, has_room;
    int earliest, next, count;
    bool is_handed_over; /* `out`, by the thread that has ended the turn before */
    struct turn *turns;  /* a ring */
    int ring;
    struct store memory, file;
    int descriptor;
    int error; /* of `out` */
};

struct lane {
    struct output out;
    struct sequence *sequence;
    struct block *block; /* whose text is the buffer */
    int thread, turn;
};

static struct turn *turn_at(const struct sequence *sequence, int turn)
{
    return &sequence->turns[turn % sequence->ring];
}

static void claim_block(const struct lane *lane)
{
    if (lane->block->thread != lane->thread)
        take_back(lane->block->text, OUTPUT_BUFFER);
    lane->block->thread = lane->thread;
}

/* ---- Called under the lock, which they may let go of meanwhile ---- */

static struct block *take_block(struct sequence *sequence, struct store *store)
{
    struct block *block = store->spare;
    bool in_file = store == &sequence->file;

    if (block) {
        LL_DELETE(store->spare, block);
    } else if (store->made < store->most) {
        block = allocate(1, sizeof *block + (in_file ? 0 : BLOCK_BYTES));
        block->offset = in_file ? (off_t)store->made * BLOCK_BYTES : NOT_IN_FILE;
        store->made++;
    }
    return block;
}

static void write_block(struct sequence *sequence, const struct block *block)
{
    struct output *out = sequence->out;

    if (block->offset == NOT_IN_FILE)
        write_bytes(out, block->text, block->size);
    else
        write_from_file(out, sequence->descriptor, block->offset, block->size);
}

static void write_unlocked(struct sequence *sequence, const struct block *block)
{
    pthread_mutex_unlock(&sequence->lock);
    write_block(sequence, block);
    pthread_mutex_lock(&sequence->lock);
    sequence->error = sequence->out->error;
}

/* Writes what the earliest turn has held back. */
static void write_earliest(const struct lane *lane)
{
    struct sequence *sequence = lane->sequence;
    struct block **held = &turn_at(sequence, sequence->earliest)->held;

    for (struct block *block; (block = *held);) {
        struct store *store = block->offset == NOT_IN_FILE ? &sequence->memory : &sequence->file;
        DL_DELETE(*held, block);
        write_unlocked(sequence, block);
        block->thread = block->thread == lane->thread ? block->thread : SEVERAL;
        LL_PREPEND(store->spare, block);
        pthread_cond_signal(&sequence->has_room);
    }
}

/* A copy in the file, or NULL. After a failure the file takes no more. */
static struct block *spill(struct sequence *sequence, const struct block *block)
{
    if (sequence->file.most > 0 && sequence->descriptor < 0 &&
        (sequence->descriptor = cortex_temporary_file()) < 0)
        sequence->file.most = 0;
    struct block *copy = sequence->file.most > 0 ? take_block(sequence, &sequence->file) : nullptr;
    if (!copy)
        return nullptr;
    copy->size = block->size;
    pthread_mutex_unlock(&sequence->lock);
    ssize_t written = pwrite(sequence->descriptor, block->text, block->size, copy->offset);
    pthread_mutex_lock(&sequence->lock);
    if (written == (ssize_t)block->size)
        return copy;
    sequence->file.most = 0;
    free(copy);
    return nullptr;
}

static bool hold_back(struct lane *lane)
{
    struct sequence *sequence = lane->sequence;
    struct block *fresh = take_block(sequence, &sequence->memory);
    struct block *held = fresh ? lane->block : spill(sequence, lane->block);

    if (held)
        DL_APPEND(turn_at(sequence, lane->turn)->held, held);
    if (fresh)
        lane->block = fresh;
    return held != nullptr;
}

static bool has_output(const struct lane *lane)
{
    return lane->turn == lane->sequence->earliest && lane->sequence->is_handed_over;
}

static void pass_on(struct lane *lane)
{
    struct sequence *sequence = lane->sequence;

    lane->block->size = (size_t)(lane->out.at - lane->out.buffer);
    bool has_text = lane->block->size > 0;
    while (has_text && !has_output(lane)) {
        has_text = !hold_back(lane);
        if (has_text && !has_output(lane)) /* it may have come meanwhile */
            pthread_cond_wait(&sequence->has_room, &sequence->lock);
    }
    if (has_output(lane))
        write_earliest(lane);
    if (has_text)
        write_unlocked(sequence, lane->block);
    lane->out.at = lane->out.buffer = lane->block->text;
    lane->out.error = sequence->error;
}

static void end_turn(struct lane *lane)
{
    struct sequence *sequence = lane->sequence;

    pass_on(lane);
    turn_at(sequence, lane->turn)->ended = true;
    if (!has_output(lane))
        return;
    sequence->is_handed_over = false;
    while (turn_at(sequence, sequence->earliest)->ended) {
        turn_at(sequence, sequence->earliest++)->ended = false;
        write_earliest(lane);
    }
    sequence->is_handed_over = true;
    pthread_cond_broadcast(&sequence->moved_on);
    pthread_cond_broadcast(&sequence->has_room);
}

static bool has_turns_left(const struct sequence *sequence)
{
    return sequence->next < sequence->count && !sequence->error;
}

static void take_turn_or_wait(struct lane *lane)
{
    struct sequence *sequence = lane->sequence;

    if (!has_turns_left(sequence) || sequence->next - sequence->earliest >= sequence->ring) {
        pthread_cond_wait(&sequence->moved_on, &sequence->lock);
        return;
    }
    lane->turn = sequence->next++;
    pthread_mutex_unlock(&sequence->lock);
    claim_block(lane);
    bool goes_on = sequence->take(lane->turn, lane->thread, &lane->out, sequence->user);
    pthread_mutex_lock(&sequence->lock);
    sequence->count = goes_on ? sequence->count : 0;
    end_turn(lane);
}

static void take_the_lead(struct lane *lane)
{
    struct sequence *sequence = lane->sequence;

    pthread_mutex_unlock(&sequence->lock);
    sequence->lead(lane, sequence->user);
    pthread_mutex_lock(&sequence->lock);
    sequence->lead = nullptr;
    pthread_cond_broadcast(&sequence->moved_on);
}

/* ---- Called without it ---- */

void offer_turn(struct lane *lane)
{
    struct sequence *sequence = lane->sequence;

    pthread_mutex_lock(&sequence->lock);
    sequence->count++;
    pthread_cond_signal(&sequence->moved_on);
    pthread_mutex_unlock(&sequence->lock);
}

int catch_up(struct lane *lane, int most)
{
    struct sequence *sequence = lane->sequence;

    pthread_mutex_lock(&sequence->lock);
    while (sequence->error ? sequence->earliest < sequence->next
                           : sequence->count - sequence->earliest > most)
        take_turn_or_wait(lane);
    int written = sequence->error ? -1 : sequence->earliest;
    pthread_mutex_unlock(&sequence->lock);
    return written;
}

static void divert(struct output *out)
{
    struct lane *lane = (struct lane *)out;

    pthread_mutex_lock(&lane->sequence->lock);
    pass_on(lane);
    pthread_mutex_unlock(&lane->sequence->lock);
    claim_block(lane);
}

static void work(int, int thread, void *user)
{
    struct sequence *sequence = user;
    struct lane lane = {.sequence = sequence,
                        .thread = thread,
                        .block = allocate(1, sizeof(struct block) + BLOCK_BYTES)};

    *lane.block = (struct block){.offset = NOT_IN_FILE, .thread = thread};
    divert_output(&lane.out, lane.block->text, divert);
    pthread_mutex_lock(&sequence->lock);
    if (thread == 0 && sequence->lead)
        take_the_lead(&lane);
    while (sequence->lead || has_turns_left(sequence))
        take_turn_or_wait(&lane);
    pthread_mutex_unlock(&sequence->lock);
    free(lane.block);
}

static void free_store(struct store *store)
{
    for (struct block *block = store->spare, *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

static void run_sequence(struct sequence sequence, int threads)
{
    sequence.lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    sequence.moved_on = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sequence.has_room = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    sequence.is_handed_over = true;
    sequence.ring = threads * TURNS_AHEAD;
    sequence.turns = allocate((size_t)sequence.ring, sizeof *sequence.turns);
    sequence.memory.most = threads * BLOCKS_IN_MEMORY;
    sequence.file.most = threads * BLOCKS_IN_FILE;
    sequence.descriptor = -1;
    cortex_in_parallel(threads, threads, work, &sequence);
    free_store(&sequence.memory);
    free_store(&sequence.file);
    free(sequence.turns);
    if (sequence.descriptor >= 0)
        close(sequence.descriptor);
}

void take_turns(struct output *out, int threads, int count, turn_taker *take, void *user)
{
    threads = threads < count ? threads : count;
    if (threads > 1) {
        run_sequence((struct sequence){out, take, nullptr, user, .count = count}, threads);
        return;
    }
    for (int turn = 0; turn < count && !out->error && take(turn, 0, out, user);)
        turn++;
}

void lead_turns(struct output *out, int threads, turn_leader *lead, turn_taker *take, void *user)
{
    run_sequence((struct sequence){out, take, lead, user, .count = 0}, threads);
}
