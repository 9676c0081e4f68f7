/* What a location is called in output for people. */
#ifndef CX_TOOLS_COMMON_LOCATIONS_H
#define CX_TOOLS_COMMON_LOCATIONS_H

#include <cortex/events.h>

#include <stdio.h>
#include <string.h>

enum { LONGEST_LOCATION = 256 };

/* A name such as "Master thread" says little without its rank. */
static inline const char *name_location(const cortex_location *location,
                                        char room[LONGEST_LOCATION])
{
    if (location->rank < 0 || strncasecmp(location->name, "rank ", strlen("rank ")) == 0)
        return location->name;
    snprintf(room, LONGEST_LOCATION, "rank %d, %s", location->rank, location->name);
    return room;
}

#endif
