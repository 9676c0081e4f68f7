/* What a fuzzer does with a source. Each reading touches all that it is given, and insists on what
 * the public headers promise. */
#ifndef CX_TESTS_FUZZ_READINGS_H
#define CX_TESTS_FUZZ_READINGS_H

#include <cortex/stream.h>

void listen_to_log(void);

/* As cortex_open. */
cortex_source *open_source(const char *path);

void read_events(cortex_source *source);
void read_tree(cortex_source *source, bool per_location);
void read_calls(cortex_source *source, const libundumpi_callbacks *translation);
void read_sections(cortex_source *source);
void run_check(cortex_source *source);

#endif
