// Reads rank files as SST/macro does: all at once on one thread, each in a fiber with a small stack
// that yields inside the callbacks. Those overwrite their arrays, and MPI_Barrier's throws.
// Prints a line per file, with what two readings of it delivered.
#include <dumpi/libundumpi/libundumpi.h>

#include <algorithm>
#include <stdexcept>
#include <string>
#include <ucontext.h>
#include <vector>

namespace
{

struct Rank {
    dumpi_profile *file = nullptr;
    ucontext_t context;
    std::vector<char> stack = std::vector<char>(32 << 10);
    std::string seen;
    bool finished = false;
};

ucontext_t scheduler;
Rank *running;

// The other ranks run between the overwriting and the check, and before the first look.
template <typename Element> int overwrite(void *uarg, Element *array, int count)
{
    Rank &rank = *static_cast<Rank *>(uarg);
    Element mark = static_cast<Element>(-array[0]);

    swapcontext(&rank.context, &scheduler);
    for (int i = 0; i < count; i++)
        rank.seen += std::to_string(array[i]) + " ";
    std::fill_n(array, count, mark);
    swapcontext(&rank.context, &scheduler);
    if (std::count(array, array + count, mark) != count)
        rank.seen += "changed ";
    return 1;
}

void read_twice()
{
    Rank &rank = *running;
    libundumpi_callbacks callbacks;

    libundumpi_clear_callbacks(&callbacks);
    callbacks.on_waitall = [](auto call, auto, auto, auto, auto, void *uarg) {
        return overwrite(uarg, call->requests, call->count);
    };
    callbacks.on_type_struct = [](auto call, auto, auto, auto, auto, void *uarg) {
        return overwrite(uarg, call->oldtypes, call->count);
    };
    callbacks.on_barrier = [](auto...) -> int { throw std::runtime_error("thrown"); };
    for (int reading = 0; reading < 2; reading++) {
        try {
            int result = undumpi_read_stream_full("", rank.file, &callbacks, &rank, false);
            rank.seen += "returned " + std::to_string(result) + ";";
        } catch (const std::runtime_error &) {
            rank.seen += "caught;";
        }
    }
    rank.finished = true;
}

void prepare(Rank &rank)
{
    getcontext(&rank.context);
    rank.context.uc_stack = {rank.stack.data(), 0, rank.stack.size()};
    rank.context.uc_link = &scheduler;
    makecontext(&rank.context, read_twice, 0);
}

bool resume(Rank &rank)
{
    if (rank.finished)
        return false;
    running = &rank;
    swapcontext(&scheduler, &rank.context);
    return true;
}

} // namespace

int main(int argc, char **argv)
{
    std::vector<Rank> ranks(argc - 1);

    for (Rank &rank : ranks) {
        rank.file = undumpi_open(*++argv);
        if (!rank.file)
            return 1;
        prepare(rank);
    }
    while (std::count_if(ranks.begin(), ranks.end(), resume) > 0)
        continue;
    for (Rank &rank : ranks) {
        puts(rank.seen.c_str());
        undumpi_close(rank.file);
    }
    return 0;
}
