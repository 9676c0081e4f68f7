/* Gathers the records of one MPI call: its begin, its messages and its end. */
#ifndef CX_CALIPER_OPERATIONS_H
#define CX_CALIPER_OPERATIONS_H

#include "readers/caliper/file.h"
#include "readers/caliper/run.h"

enum cx_cali_way { CX_CALI_SENT, CX_CALI_RECEIVED, CX_CALI_JOINED /* a collective */ };

struct cx_cali_message {
    enum cx_cali_way way;
    int peer; /* or root; a rank in the communicator, and negative for MPI_PROC_NULL */
    int tag, bytes;
    struct cx_cali_node *members; /* the list of them; NULL for the world */
    int64_t index;
};

struct cx_cali_operations {
    struct cx_cali_file file;
    int64_t now;

    /* The current call. */
    dumpi_function function; /* DUMPI_END_OF_STREAM if it is newer than MPI-2, or has no name */
    int64_t start, stop, last_index;
    CX_VECTOR(struct cx_cali_message) messages;
};

void cx_cali_operations_open(struct cx_cali_operations *operations,
                             const struct cx_cali_part *part);
void cx_cali_operations_close(struct cx_cali_operations *operations);

/* False at the end, and on failure, which is then the file's. */
bool cx_cali_next_operation(struct cx_cali_operations *operations);

#endif
