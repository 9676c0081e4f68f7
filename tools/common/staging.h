/* Output that appears whole or not at all. It is written under a temporary name, which an error or
 * a signal removes. A command stages one thing at a time. */
#ifndef CX_TOOLS_COMMON_STAGING_H
#define CX_TOOLS_COMMON_STAGING_H

/* Gives the path to write to, or complains and gives NULL. A folder is made, and a file is not.
 * For a device or a pipe, which cannot be staged, that is `path` itself. */
const char *stage_file(const char *path);
const char *stage_folder(const char *path);

/* With all that is in it. */
void remove_folder(const char *path);

/* Asked about each file that the output would become. */
typedef bool is_input_test(const char *path, void *context);

/* Such a test, for one input whose path is the context. It may be NULL. */
bool is_same_file(const char *path, void *input);

/* Moves what was staged into place if it is `complete`, or else removes it. Files join those that a
 * folder has already. Returns whether the output is there; `is_input` may be NULL. */
bool finish_staging(bool complete, is_input_test *is_input, void *context);

#endif
