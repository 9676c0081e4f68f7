/* Rows travel in crates. The loader writes some itself whenever the belt is full. */
#include "tools/profile/belt.h"

#include "tools/common/command.h"
#include "tools/common/sequence.h"

#include <sys/param.h>

/* One loader cannot keep more threads busy. */
enum { MOST_THREADS = 8 };
enum { ROWS_PER_CRATE = 1024, CRATES_PER_THREAD = 4, MOST_CRATES = 1 << 14 };

struct crate {
    size_t size, room;
    alignas(max_align_t) char rows[];
};

struct belt {
    struct work *work;
    const struct cargo *cargo;
    struct sheet sheet;
    struct crate **crates; /* a ring, by turn */

    /* The loader's alone. */
    struct lane *lane;
    struct crate *open;
    char *at, *end;
    int offered, reused; /* crates */
    int length;          /* how many may be unwritten */
    bool jammed, loaded;
};

static bool write_crate(int turn, int, struct output *out, void *user)
{
    const struct belt *belt = user;
    const struct cargo cargo = *belt->cargo;
    const struct crate *crate = belt->crates[turn % MOST_CRATES];
    struct sheet sheet = belt->sheet;

    sheet.out = out;
    for (const char *row = crate->rows, *end = row + crate->size; row < end;
         row += cargo.size_of ? cargo.size_of(row) : cargo.row_size)
        cargo.write(&sheet, row, cargo.context);
    return true;
}

static void send_crate(struct belt *belt)
{
    if (!belt->open || belt->jammed)
        return;
    if (belt->offered == 0 && belt->cargo->columns)
        belt->sheet =
            begin_sheet(belt->work->out, belt->work->request->style, belt->cargo->columns);
    belt->open->size = (size_t)(belt->at - belt->open->rows);
    belt->crates[belt->offered++ % MOST_CRATES] = belt->open;
    belt->open = nullptr;
    belt->at = belt->end = nullptr;
    offer_turn(belt->lane);
}

[[gnu::noinline]] static void change_crates(struct belt *belt, size_t row_size)
{
    size_t room = MAX(ROWS_PER_CRATE * belt->cargo->row_size, row_size);

    send_crate(belt);
    int written = catch_up(belt->lane, belt->length);
    belt->jammed = written < 0;
    if (belt->reused < written)
        belt->open = belt->crates[belt->reused++ % MOST_CRATES];
    if (belt->open && belt->open->room == room) {
        take_back(belt->open->rows, room);
    } else {
        free(belt->open);
        belt->open = allocate(1, sizeof *belt->open + room);
        belt->open->room = room;
    }
    belt->at = belt->open->rows;
    belt->end = belt->at + room;
}

void *next_row(struct belt *belt, size_t size)
{
    if (size > (uintptr_t)belt->end - (uintptr_t)belt->at)
        change_crates(belt, size);
    belt->at += size;
    return belt->at - size;
}

void lengthen_belt(struct belt *belt, size_t rows)
{
    if (belt->length > 0)
        belt->length = MAX(belt->length, (int)MIN(rows / ROWS_PER_CRATE, MOST_CRATES - 1));
}

void clear_belt(struct belt *belt)
{
    send_crate(belt);
    belt->jammed = catch_up(belt->lane, 0) < 0;
}

bool has_had_rows(const struct belt *belt)
{
    return belt->offered > 0 || belt->open;
}

bool is_jammed(const struct belt *belt)
{
    return belt->jammed;
}

static void load(struct lane *lane, void *user)
{
    struct belt *belt = user;

    belt->lane = lane;
    belt->loaded = belt->cargo->load(belt->work, belt);
    clear_belt(belt);
}

bool run_belt(struct work *work, const struct cargo *cargo)
{
    int threads = MIN(work->request->threads, MOST_THREADS);
    struct belt belt = {work, cargo, .crates = allocate(MOST_CRATES, sizeof(struct crate *)),
                        .length = threads > 1 ? threads * CRATES_PER_THREAD : 0};

    lead_turns(work->out, threads, load, write_crate, &belt);
    for (int turn = belt.reused; turn < belt.offered; turn++)
        free(belt.crates[turn % MOST_CRATES]);
    free(belt.open);
    free(belt.crates);
    return belt.loaded;
}
