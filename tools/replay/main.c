/* cortex-replay: the messages that MPICH would send for a trace. */
#include "tools/common/option-values.h"
#include "tools/replay/python.h"
#include "tools/replay/run.h"

int main(int argc, char **argv)
{
    hand_over_for_python(argv);
    struct options options = parse_options(argc, argv, available_threads(1));
    return run_replay(&options, nullptr);
}
