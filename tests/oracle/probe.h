/* The log of what MPICH sends: see probe.c. */
#ifndef TESTS_ORACLE_PROBE_H
#define TESTS_ORACLE_PROBE_H

void probe_start(int rank);
void probe_next_call(void);
void probe_stop(void);

#endif
