/* What Caliper's attributes mean. Mostly, only their names tell. */
#ifndef CX_CALIPER_KEYS_H
#define CX_CALIPER_KEYS_H

#include <cortex/records.h>

/* The attributes whose values are looked at. */
enum cx_cali_role {
    CX_CALI_NO_ROLE,
    CX_CALI_BEGIN,
    CX_CALI_FINISH,
    CX_CALI_SET,
    CX_CALI_OFFSET,
    CX_CALI_DURATION,
    CX_CALI_SAMPLE,
    CX_CALI_CHANNEL,
    CX_CALI_THREAD,
    CX_CALI_IS_MASTER,
    CX_CALI_RANK,
    CX_CALI_WORLD_SIZE,
    CX_CALI_FUNCTION,
    CX_CALI_DESTINATION,
    CX_CALI_SOURCE,
    CX_CALI_TAG,
    CX_CALI_BYTES,
    CX_CALI_COLLECTIVE,
    CX_CALI_ROOT,
    CX_CALI_IS_WORLD,
    CX_CALI_MEMBERS,
    CX_CALI_ROLES
};

/* The stacks that a chain of nodes interleaves. */
enum cx_cali_stack { CX_CALI_REGIONS, CX_CALI_FUNCTIONS, CX_CALI_ADDRESSES, CX_CALI_STACKS };

struct cx_cali_key {
    cortex_key public;
    uint64_t id; /* of its node */
    enum cx_cali_role role;
    enum cx_cali_stack stack; /* CX_CALI_STACKS if it is on none */
    bool is_real, is_metric;
    int64_t tick; /* of a time, in nanoseconds */

    /* Of an event: the name of the attribute that changes, and that one once the file has it. */
    const char *subject_name;
    const struct cx_cali_key *subject;

    /* For those who read the file. Zero at first. */
    struct cx_cali_column *column;
    size_t entry;
    int64_t last_line; /* on which it had an immediate value */
};

/* Fills in a key from its public part. `early` is for files from before the nested flag. */
void cx_cali_classify(struct cx_cali_key *key, bool early);

/* Its texts are the key's. */
cortex_metric cx_cali_metric(const struct cx_cali_key *key);

#endif
