/* Reading a whole run, in any format that Cortex knows.
 *
 * Functions that return int give 0 on success. Otherwise they give -1, and say why through
 * <cortex/log.h>. */
#ifndef CORTEX_STREAM_H
#define CORTEX_STREAM_H

#include <cortex/cortex.h>
#include <cortex/events.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cortex_source cortex_source;

/* Zero it, then set the members that you need. A reading delivers the profile if any of its members
 * is set, and then the MPI calls unless only the profile was asked for. */
typedef struct cortex_callbacks {
    libundumpi_callbacks mpi;

    /* Around the calls of each rank. The source owns the handle. */
    void (*on_rank_begin)(cortex_dumpi_profile *rank, void *user);
    void (*on_rank_end)(cortex_dumpi_profile *rank, void *user);

    /* Now and then during cortex_read, with the part that is done, from 0 to 1. */
    void (*on_progress)(double done, void *user);

    /* The profile: see <cortex/events.h>. */
    void (*on_attribute)(const char *name, const char *value, void *user);
    void (*on_module)(const char *path, void *user);
    void (*on_location)(const cortex_location *location, void *user);
    void (*on_region)(const cortex_region *region, void *user);
    void (*on_node)(const cortex_node *node, void *user);

    /* Returns whether its values are wanted. Without this member, all are. */
    bool (*on_metric)(const cortex_metric *metric, void *user);
    void (*on_values)(const cortex_values *values, void *user);

    void (*on_enter)(const cortex_event *event, void *user);
    void (*on_leave)(const cortex_event *event, void *user);
    void (*on_sample)(const cortex_event *event, void *user);
    void (*on_range)(const cortex_range *range, void *user);
    void (*on_record)(const cortex_record *record, void *user);
    void (*on_tally)(const cortex_tally *tally, void *user);
} cortex_callbacks;

/* Recognises the format by content, or returns NULL. A DUMPI trace is named by its .meta file, by
 * the folder that holds it or by its prefix. One rank's file selects that rank alone. */
cortex_source *cortex_open(const char *path);

/* Accepts NULL. */
void cortex_close(cortex_source *source);

/* Such as "DUMPI". */
const char *cortex_format_name(const cortex_source *source);

/* Whether it has MPI calls, and not only a profile. */
bool cortex_has_calls(const cortex_source *source);

/* 0 if nothing tells it. */
int cortex_world_size(const cortex_source *source);

/* Whether `path` is one of the source's files, under whatever name. */
bool cortex_reads_file(const cortex_source *source, const char *path);

/* For a source whose files each have their own metrics, as an hpcrun folder's do: the path of one,
 * counted from 0, which can be opened by itself. Else NULL. The source owns it. */
const char *cortex_part_path(const cortex_source *source, int index);

/* If both are such files of one folder, makes `source`, which has not been read yet, read the other
 * too, and gives true. That is faster than merging them in a tree. */
bool cortex_join(cortex_source *source, const cortex_source *other);

/* Such files share their metrics by name, unless this is called before they are read. Then each
 * defines its own, and a tree merges those as if the file were a source. */
void cortex_keep_parts_apart(cortex_source *source);

/* Limits reading to a list of ranks such as "0-3,7". */
int cortex_select_ranks(cortex_source *source, const char *list);
bool cortex_is_selected(const cortex_source *source, int rank);

/* The lowest selected rank from `rank` on, or -1. */
int cortex_next_selected(const cortex_source *source, int rank);

/* A name is that of a range or, if there is none, that of a function in the timed events. */
typedef struct cortex_region_choice {
    const char **included, **excluded;
    int included_count, excluded_count; /* with none included, all time is */
    const char *file;                   /* more names, as in AMReX's RegionFilters.txt; or NULL */
} cortex_region_choice;

/* From now on `time`, `visits` and tallies count only the calls that start in an included region
 * and in no excluded one, each with all of its exclusive time. Other metrics become unavailable.
 * Events are still all delivered, and cortex_is_time_selected tells which count. This reads the
 * source once. */
int cortex_select_regions(cortex_source *source, const cortex_region_choice *choice);
bool cortex_is_time_selected(const cortex_source *source, int location, int64_t time);

/* Places the ranks on nodes. The arguments are those of cortex_placement_suggest. */
int cortex_place_ranks(cortex_source *source, int ranks_per_node, const char *nodes);

/* Nodes are numbered from 0. Unless the ranks were placed, each has its own. */
int cortex_node_of(const cortex_source *source, int rank);

/* Makes reading go on, with a notice, where the files cannot tell. Unknown peers, tags and byte
 * counts are then CORTEX_UNKNOWN, and collectives of unknown size are left out. A profile ends
 * where it is damaged. */
void cortex_allow_partial(cortex_source *source);

/* For programs that only count. Of the equal steps of a ring, most come as one call, whose origin
 * has `repeats`. MPI_Comm_split of P ranks has such a ring, with P * P messages. */
void cortex_fold_repeats(cortex_source *source, bool fold);

/* Delivers the selected ranks, one after another. A rank that fails does not stop the others. */
int cortex_read(cortex_source *source, const cortex_callbacks *callbacks,
                const libundumpi_callbacks *translation, void *user);

/* Delivers at most one of the same events. Every step of a reading takes the same tables. Returns
 * 1 while there may be more, and then what cortex_read would. */
int cortex_step(cortex_source *source, const cortex_callbacks *callbacks,
                const libundumpi_callbacks *translation, void *user);

/* From a callback: ends the reading after the current record. That is not a failure. */
void cortex_stop(cortex_source *source);

/* A handle on one rank, for programs that take turns between ranks, or NULL. Close it with
 * cortex_undumpi_close. */
cortex_dumpi_profile *cortex_open_rank(cortex_source *source, int rank);

/* The host name in a rank's DUMPI file, for the caller to free. NULL if there is none. */
char *cortex_host_of(cortex_dumpi_profile *profile);

typedef struct cortex_verdict {
    int64_t messages;
    int64_t problems; /* each kind is logged as errors, with the culprits */
    int64_t buffered; /* sends that only finish if MPI buffers them; logged as a notice */
} cortex_verdict;

/* Runs the plain stream of all ranks with every send a rendezvous. Succeeds if it runs to the end
 * with every message received, and the collectives agree between ranks. */
int cortex_check(cortex_source *source, const libundumpi_callbacks *translation,
                 cortex_verdict *verdict);

/* For a program that reads the ranks anyway, and can wait for the verdict until it has. The next
 * check need not read again those that cortex_read or cortex_read_rank take to their end with this
 * translation. Nothing that changes the stream, such as the placement, may change in between. */
void cortex_prepare_check(cortex_source *source, const libundumpi_callbacks *translation);

/* Makes later checks note, in a temporary file, which receives get less than they have room for. */
void cortex_keep_sent_sizes(cortex_source *source);

/* After such a check: `*bytes` is the room of a rank's receive, counted from 0 in the plain stream,
 * and becomes the size of the message that it gets. */
int cortex_sent_size(cortex_source *source, int rank, int64_t receive, int64_t *bytes);

#ifdef __cplusplus
}
#endif

#endif
