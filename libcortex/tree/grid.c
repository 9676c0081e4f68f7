#include "tree/grid.h"

#include <cortex/parallel.h>

#include <stdatomic.h>
#include <sys/param.h>

enum { PAGE_WORDS = 510, LONGEST_RUN = UINT16_MAX };
enum { VALUES_PER_THREAD = 1 << 15, DOUBTFUL_VALUES = 1 << 16, CACHE_LINE = 128 };

struct cx_grid_page {
    struct cx_grid_page *next;
    cortex_word *end; /* of its runs, once there is a next page */
    cortex_word words[];
};

/* ---- Making rows on threads ---- */

struct worker {
    alignas(CACHE_LINE) struct cx_merger merger;
};

struct making {
    struct cx_grid_work work;
    struct worker *workers;
    atomic_bool exhausted;
};

static void make_block(int block, int thread, void *user)
{
    struct making *making = user;

    if (!making->exhausted &&
        !making->work.make((size_t)block, &making->workers[thread].merger, making->work.user))
        making->exhausted = true;
}

static void free_rows(struct cx_grid *grid)
{
    CX_EACH (arena, grid->arenas)
        cx_arena_free(arena);
    grid->arenas.count = 0;
    grid->lent = grid->end_of_lent = nullptr;
}

bool cx_grid_make(struct cx_grid *grid, int threads, struct cx_grid_work work)
{
    size_t count = MIN((size_t)threads, 1 + work.values / VALUES_PER_THREAD);
    struct making making = {work, aligned_alloc(CACHE_LINE, count * sizeof(struct worker)), false};

    if (!making.workers || !CX_RESERVE(grid->arenas, count) ||
        !CX_RESERVE(grid->rows, work.nodes)) {
        free(making.workers);
        return false;
    }
    grid->rows.count = MAX(grid->rows.count, work.nodes);
    for (size_t i = 0; i < count; i++)
        making.workers[i].merger = (struct cx_merger){.arithmetic = work.arithmetic};
    cortex_in_parallel((int)count, (int)howmany(work.nodes, CX_BLOCK_NODES), make_block, &making);
    free_rows(grid);
    for (size_t i = 0; i < count; i++) {
        struct cx_merger *merger = &making.workers[i].merger;
        grid->arenas.items[grid->arenas.count++] = merger->rows;
        merger->rows = (struct cx_arena){};
        cx_merger_free(merger);
    }
    free(making.workers);
    if (making.exhausted)
        cx_grid_clear(grid);
    return !making.exhausted;
}

/* ---- Settling ---- */

/* Counts the runs of each node in `ends`. With `pieces`, it puts each run where the count is. */
static inline void sort_runs(const struct cx_backlog *backlog, size_t words, size_t *ends,
                             struct cx_row *pieces)
{
    for (const struct cx_grid_page *page = backlog->first; page; page = page->next) {
        const cortex_word *end = page->next ? page->end : backlog->free;
        struct cx_grid_run run;

        for (const cortex_word *at = page->words; at < end; at += 1 + run.count * words) {
            memcpy(&run, at, sizeof run);
            if (pieces)
                pieces[ends[run.node]] = (struct cx_row){at + 1, run.count, run.first_location};
            ends[run.node]++;
        }
    }
}

/* A node's pieces are the row that it had, and then its runs. */
static bool settle_block(size_t block, struct cx_merger *merger, void *user)
{
    struct cx_grid *grid = user;
    const struct cx_backlog *backlog = &grid->backlogs.items[block];
    struct cx_row *rows = grid->rows.items + block * CX_BLOCK_NODES;
    size_t ends[CX_BLOCK_NODES] = {}, words = (size_t)merger->arithmetic->words, total = 0;

    sort_runs(backlog, words, ends, nullptr);
    for (int node = 0; node < CX_BLOCK_NODES; node++) {
        size_t runs = ends[node];
        ends[node] = ++total;
        total += runs;
    }
    if (!CX_RESERVE(merger->pieces, total))
        return false;
    struct cx_row *pieces = merger->pieces.items;
    sort_runs(backlog, words, ends, pieces);
    for (size_t node = 0, start = 0; node < CX_BLOCK_NODES; start = ends[node++]) {
        pieces[start] = rows[node];
        if (!cx_merge_rows(merger, pieces + start, ends[node] - start, merger->arithmetic->add,
                           &rows[node]))
            return false;
    }
    return true;
}

bool cx_grid_settle(struct cx_grid *grid, const cortex_arithmetic *arithmetic, int threads)
{
    if (grid->waiting == 0)
        return true;
    if (!cx_grid_make(grid, threads,
                      (struct cx_grid_work){arithmetic, grid->backlogs.count * CX_BLOCK_NODES,
                                            grid->size + grid->waiting, settle_block, grid}))
        return false;
    cx_arena_free(&grid->pages);
    memset(grid->backlogs.items, 0, grid->backlogs.count * sizeof *grid->backlogs.items);
    grid->size = grid->waiting = grid->doubtful = 0;
    CX_EACH (row, grid->rows)
        grid->size += (size_t)row->count;
    return true;
}

/* ---- Adding ---- */

static bool turn_page(struct cx_grid *grid, struct cx_backlog *backlog, size_t room)
{
    struct cx_grid_page *page =
        cx_arena_take(&grid->pages, sizeof *page + room * sizeof *page->words);

    if (!page)
        return false;
    page->next = nullptr;
    if (backlog->last)
        *backlog->last = (struct cx_grid_page){page, backlog->free};
    *backlog = (struct cx_backlog){page->words, room, backlog->last ? backlog->first : page, page};
    return true;
}

static inline bool add_run(struct cx_grid *grid, struct cx_backlog *backlog, struct cx_grid_run run,
                           const cortex_word *words, size_t length)
{
    if (length >= backlog->room && !turn_page(grid, backlog, MAX(1 + length, PAGE_WORDS)))
        return false;
    cx_append_run(backlog, run, words, length);
    return true;
}

cortex_word *cx_grid_lend(struct cx_grid *grid, size_t words)
{
    cortex_word *room = CX_REACH(grid->arenas, 0)
                            ? cx_arena_take(grid->arenas.items, words * sizeof *room)
                            : nullptr;

    grid->lent = room;
    grid->end_of_lent = room ? room + words : nullptr;
    return room;
}

static bool is_lent(const struct cx_grid *grid, const cortex_word *words)
{
    return (uintptr_t)grid->lent <= (uintptr_t)words &&
           (uintptr_t)words < (uintptr_t)grid->end_of_lent;
}

static bool begin_row(struct cx_grid *grid, const cortex_arithmetic *arithmetic,
                      cortex_values values)
{
    if (!CX_REACH(grid->rows, (size_t)values.node) || !CX_REACH(grid->arenas, 0))
        return false;
    struct cx_merger merger = {arithmetic, .rows = grid->arenas.items[0]};
    struct cx_row given = {values.words, values.count, values.first_location},
                  *row = &grid->rows.items[values.node];

    *row = is_lent(grid, given.words) ? given : (struct cx_row){};
    bool fits = row->words || cx_merge_rows(&merger, &given, 1, nullptr, row);

    grid->arenas.items[0] = merger.rows;
    grid->size += (size_t)values.count;
    return fits;
}

static bool reach_block(struct cx_grid *grid, size_t block)
{
    if (!CX_RESERVE(grid->backlogs, block + 1))
        return false;
    grid->backlogs.count = block + 1;
    return true;
}

/* Where values keep coming for the same places, they are settled before they outgrow the rows. */
bool cx_grid_add_slowly(struct cx_grid *grid, const cortex_arithmetic *arithmetic,
                        cortex_values values, int end)
{
    size_t block = (size_t)values.node / CX_BLOCK_NODES, words = (size_t)arithmetic->words;

    if (block >= grid->backlogs.count && !reach_block(grid, block))
        return false;
    if (values.count > 1 && end == 0)
        return begin_row(grid, arithmetic, values);
    for (int done = 0, count; done < values.count; done += count) {
        count = MIN(values.count - done, LONGEST_RUN);
        struct cx_grid_run run = {values.first_location + done,
                                  (size_t)values.node % CX_BLOCK_NODES, (uint16_t)count};
        if (!add_run(grid, &grid->backlogs.items[block], run, values.words + (size_t)done * words,
                     (size_t)count * words))
            return false;
    }
    grid->waiting += (size_t)values.count;
    if (values.first_location >= end)
        return true;
    grid->doubtful += (size_t)values.count;
    size_t sure = grid->size + grid->waiting - grid->doubtful;
    return grid->doubtful < DOUBTFUL_VALUES + 2 * sure + grid->backlogs.count * CX_BLOCK_NODES ||
           cx_grid_settle(grid, arithmetic, 1);
}

void cx_grid_clear(struct cx_grid *grid)
{
    free_rows(grid);
    cx_arena_free(&grid->pages);
    free(grid->rows.items);
    free(grid->arenas.items);
    free(grid->backlogs.items);
    *grid = (struct cx_grid){};
}
