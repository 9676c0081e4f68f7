/* What some of the locations were doing when. A lane lists the moments at which its innermost
 * region changed. When those get too many, it keeps what was going on at evenly spaced instants. */
#ifndef CX_TOOLS_REPORT_LANES_H
#define CX_TOOLS_REPORT_LANES_H

#include <cortex/tree.h>

enum { MOST_LANES = 64, MOST_CHANGES = 1200, MOST_RANGES = 100 };

enum { NOTHING = -1 }; /* in place of a region */

struct change {
    int64_t time; /* since the lane's first event */
    int region;
};

struct lane {
    const cortex_location *location;
    bool begun;
    int64_t first, grain;
    int count;
    struct change changes[MOST_CHANGES];
    int range_count;
    cortex_range ranges[MOST_RANGES];
    int64_t ranges_left_out;
};

struct timeline {
    const cortex_definitions *has;
    struct lane *lanes;
    int count;
};

/* The lanes have their locations, which ascend and are the source's. False if that has failed. */
bool fill_lanes(const struct timeline *timeline, cortex_source *source);

/* Within about 70 years, so that no sum overflows. */
static inline int64_t since(int64_t time, int64_t start)
{
    static const double farthest = 0x1p61;
    double rough = (double)time - (double)start;

    return rough > farthest || rough < -farthest ? 0 : time - start;
}

#endif
